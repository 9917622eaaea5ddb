"""Which of a file's fields could hold a choice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from grading.datasets import Item
from grading.limits import DEFAULT_LIMITS
from grading.reading.answers import Match
from grading.reading.records import Record, as_number, field_name, is_printed
from grading.reading.report import Fault, Report
from grading.reading.roles import Role, is_nested
from grading.reading.signs import Given, are_codes, is_texts
from grading.scorers.choices import LETTERS, built_in_rule
from grading.scorers.choices.reader import ANSWER_NAMES, SURE_NAMES, ChoiceReader, Listing
from grading.scorers.choices.scores import SCORE_NAMES, are_scores, columns_among, hold_scores, is_by_text, numbers_in


@dataclass(frozen=True)
class ChoiceFields:
    labels_of: Listing
    texts_of: Listing

    def role(self) -> Role:
        unsure = [name for name in ANSWER_NAMES if name not in SURE_NAMES]
        return Role(
            "answer",
            SURE_NAMES,
            unsure,
            self.could_be,
            self.meanings,
            self.columns,
            self.takes,
            scores=SCORE_NAMES,
            is_picked=True,
        )

    def meanings(self, given: Given) -> list[Any]:
        entries = [(item, Record({"prediction": value})) for item, value in given]
        read = ChoiceReader(entries, Report(), self.labels_of, DEFAULT_LIMITS, self.texts_of, built_in_rule)

        def meaning(item: Item, record: Record) -> str | None:
            try:
                return read(item, record)
            except Fault:
                return None

        return [meaning(*entry) for entry in entries]

    def could_be(self, given: Given, beside: Given) -> bool:
        # Most values, not all, must be positions: scripts write -1 or a word for a reply that they could not parse.
        numbers = [
            number for item, value in given if (number := as_number(value)) in range(len(self.labels_of(item)) + 1)
        ]
        if 4 * len(numbers) >= 3 * len(given):
            counts_rows = len(numbers) > 2 and all(b > a for a, b in pairwise(numbers))  # type: ignore[operator]
            are_right_or_wrong = len(numbers) >= 20 and set(numbers) <= {0, 1} and len(self.labels_of(given[0][0])) > 2
            return not beside or (len(set(numbers)) > 1 and not counts_rows and not are_right_or_wrong)
        hits = sum(self._names_a_choice(item, value) for item, value in given if as_number(value) is None)
        return 4 * hits >= len(given) or (bool(beside) and are_codes(given))

    def _names_a_choice(self, item: Item, value: Any) -> bool:
        labels = self.labels_of(item)
        if isinstance(value, str) and len(value) > 2:
            value = numbers_in(value) or value
        if isinstance(value, list) and len(value) != 1:
            scores = [each for each in value if each not in (None, "")]
            return len(scores) in (len(labels), 5) and are_scores(scores)
        text = value[0] if isinstance(value, list) else value
        if not isinstance(text, str):
            return isinstance(text, dict) and self.takes(item, text)
        words = set(re.findall(r"(?<![\w'-])\w+(?![\w'-])", text[-2000:], re.ASCII))
        mentioned = any(len(each) > 2 and each.casefold() in text.casefold() for each in self.texts_of(item))
        named = mentioned or not words.isdisjoint(LETTERS[: len(labels)])
        return named or is_printed(text) or bool(built_in_rule(text.strip(), labels, self.texts_of(item)))

    def columns(self, entries: Sequence[Match]) -> Sequence[str]:
        columns = columns_among(set[str]().union(*(record.fields for _, record in entries)))
        return columns if hold_scores(columns, entries) else ()

    def takes(self, item: Item, value: Any) -> bool:
        if isinstance(value, dict):
            return all(len(field_name(name)) == 1 for name in value) or is_by_text(value, self.texts_of(item))
        return not (is_texts(value) or is_nested(value))
