"""From a system's answer to one of a dataset's classes. A change here changes scores, and needs a new signature."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import Any

from grading.datasets import Item
from grading.limits import Limits
from grading.reading.answers import PREDICTION_NAMES, AnswerFormat, AnswerOf, Match, limited_text
from grading.reading.logs import HARNESS_RESPONSES
from grading.reading.records import (
    Record,
    as_number,
    as_text,
    field_name,
    first_in,
    is_printed,
    not_a_number,
    printed,
    unpacked,
    whole,
)
from grading.reading.report import Fault, Report, examples, quote
from grading.reading.roles import Role, is_nested
from grading.reading.signs import Given, is_texts
from grading.scorers.choices import NO_CHOICE
from grading.scorers.choices.scores import SCORE_NAMES, are_scores, numbers_in
from grading.scorers.free_text import JOINED, statements

SURE_NAMES = (*PREDICTION_NAMES, "predicted_label", "predicted_class", HARNESS_RESPONSES)
UNSURE_NAMES = ("label", "answer", "class", "output", "response", *SCORE_NAMES)
NO, YES = ("false", "no", "0"), ("true", "yes", "1")
CLAUSE = re.compile(r"""[\s"'(\[]*+(.*?)["')\]]*(?:$|[.,;:!](?!\d)|\s[-–—(]|\s(?:because|as|since)\s)""")


def class_name(value: Any) -> str:
    """A label as text, the same whether JSON, Python or a spreadsheet wrote it: "true" for True, and "1" for 1.0."""
    text = as_text(whole(value), "label").strip()
    return text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?\d+)[.,]0$", r"\1", text)


def spelling(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name.casefold()).replace("_", " ").split())


class Classes:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.known = {spelling(name): name for name in names}
        # Yes is true and no is false. 1 and 0 are too, unless there is a third class, such as "maybe".
        sides = [words if len(names) == 2 else words[:2] for words in (NO, YES)]
        pair = [next((self.known[word] for word in words if word in self.known), "") for words in sides]
        if all(pair):
            self.known = {word: name for words, name in zip(sides, pair, strict=True) for word in words} | self.known
        numbered = [self.known.get(str(number), "") for number in range(len(names))]
        self.in_order = numbered if all(numbered) else []
        """The classes in the order of a list of scores. Empty unless they can be numbered from 0."""

    def answer_format(self, limits: Limits) -> AnswerFormat:
        role = Role(
            "answer",
            SURE_NAMES,
            UNSURE_NAMES,
            self._could_be,
            self._meanings,
            takes=self._takes,
            classes=self.names,
            is_picked=True,
        )
        return AnswerFormat(partial(self._reader, limits=limits), role.names, roles=[role])

    def _reader(self, entries: Sequence[Match], report: Report, *, limits: Limits) -> AnswerOf:
        names = list(map(field_name, (*SURE_NAMES, *UNSURE_NAMES)))
        given = (next((each.fields[name] for name in names if name in each.fields), None) for _, each in entries)
        in_prose = 2 * sum(isinstance(each, str) and not _is_figures(each) for each in given) > len(entries)

        def answer_of(item: Item, record: Record) -> str:
            if not record.has(*SURE_NAMES, *UNSURE_NAMES):
                raise Fault("no answer", 'The record has no "prediction".')
            value = record.get(*SURE_NAMES, *UNSURE_NAMES)
            if isinstance(value, str):
                limited_text(value, "answer", limits)
            if found := self.meant_by(value, in_prose):
                return found
            message = f"{quote(value)} is not one of the classes: {examples(self.names)}."
            report.warn("no class", f"{message} It counts as wrong.", record.where)
            return NO_CHOICE

        return answer_of

    def meant_by(self, value: Any, in_prose: bool = False) -> str | None:
        """The class, or None. A number whose meaning would be a guess raises `Fault`, unless the file is `in_prose`."""
        value = value if in_prose else unpacked(value)
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        if isinstance(value, list | dict):
            return self._largest(value) if value else None
        text = class_name(value)
        if found := self.known.get(spelling(text)):
            return found
        if not in_prose and is_printed(text):
            raise printed(text, "answer")
        if not in_prose and (number := as_number(text)) is not None and (number % 1 or not self.in_order):
            raise Fault("number", f"The number {quote(text)} is not a class. Give one of: {examples(self.names)}.")
        return self._stated(text)

    def _stated(self, text: str) -> str | None:
        """The last stated answer, or else the first words, if they are a class and no second one is joined to it."""
        plain, stated = statements(text)
        for rest in (*stated, plain[:1000].partition("\n")[0]):
            clause = CLAUSE.match(rest)
            if clause and (found := self.known.get(spelling(clause[1]))):
                joined = JOINED.match(rest, clause.end(1))
                second = joined and CLAUSE.match(rest, joined.end())
                return None if second and self.known.get(spelling(second[1]), found) != found else found
        return None

    def _largest(self, scores: list[Any] | dict[str, Any]) -> str:
        if isinstance(scores, dict):
            names, values = [self.known.get(spelling(name), "") for name in scores], list(scores.values())
        else:
            # The harness logs each score with a flag beside it.
            names, values = self.in_order, list(map(first_in, scores))
        numbers: list[Any] = [as_number(value, small=True) for value in values]
        if len(names) != len(numbers) or not all(names) or None in numbers:
            raise Fault("scores", f"Scores must be an object with a number for each class: {examples(self.names)}.")
        if any(number != number for number in numbers):
            raise not_a_number("scores")
        return names[numbers.index(max(numbers))]

    def _meanings(self, given: Given) -> list[Any]:
        def meaning(value: Any) -> str | None:
            try:
                return self.meant_by(value)
            except Fault:
                return None

        return [meaning(value) for _, value in given]

    def _could_be(self, given: Given, beside: Given) -> bool:
        found = list(filter(None, self._meanings(given)))
        counts_rows = len(given) > 2 and len({str(value) for _, value in given}) == len(given) > len(found)
        if 4 * len(found) >= len(given) and not (counts_rows and as_number(given[0][1]) is not None):
            return True
        return bool(beside) and self._could_code_classes([value for _, value in given])

    def _could_code_classes(self, values: Sequence[Any]) -> bool:
        """Whether these could be a model's output even though they cannot be read as classes."""
        count = len(self.names)
        values = [numbers_in(each) or unpacked(each) if isinstance(each, str) else each for each in values]
        if 4 * sum(map(self._hints_at_a_class, values)) >= len(values):
            return True
        numbers: list[Any] = [as_number(each, small=True) for each in values]
        if None not in numbers and any(number % 1 for number in numbers):
            return len(set(numbers)) > 1
        distinct = len({field_name(str(each)) for each in values})
        return 1 < distinct <= min(count + 1, len(values) / 2) and not any(map(is_texts, values))

    def _hints_at_a_class(self, value: Any) -> bool:
        if isinstance(value, list) and len(value) == len(self.names):
            return are_scores(value)
        if not isinstance(value, str) or as_number(value) is not None:
            return False
        last_words = " ".join(["", *re.findall(r"[^\W_]+", value[-200:].casefold())[-8:], ""])
        return is_printed(value) or any(f" {name} " in last_words for name in self.known)

    def _takes(self, item: Item, value: Any) -> bool:
        if isinstance(value, dict):
            return all(spelling(name) in self.known for name in value)
        return not (is_texts(value) or is_nested(value))


def _is_figures(text: str) -> bool:
    return not text.strip() or as_number(text) is not None or is_printed(text) or unpacked(text) != text
