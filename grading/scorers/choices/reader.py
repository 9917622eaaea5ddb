"""From a file's answers to labels. An answer may be a label, a position, a score for each choice, or free text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from grading.datasets import Item
from grading.limits import Limits
from grading.reading.answers import PREDICTION_NAMES, Match, limited_text
from grading.reading.logs import HARNESS_RESPONSES
from grading.reading.records import Record, as_number, field_name, first_in, is_printed, not_a_number, printed, unpacked
from grading.reading.report import Fault, Report, either, quote
from grading.reading.rules import current_rules
from grading.scorers.choices import BEYOND, LETTERS, NO_CHOICE, Rule, describe_labels, find_label
from grading.scorers.choices.scores import (
    SCORE_COLUMNS,
    SCORE_NAMES,
    are_scores,
    as_scores,
    best_of,
    by_letter,
    columns_among,
    hold_scores,
    is_by_text,
    numbers_in,
)

NUMBER_TYPES = frozenset((float, int))
ANSWER_NAMES = (*PREDICTION_NAMES, "answer", "answer_key", "choice", "letter", "label", "output", *SCORE_NAMES)
COLUMN_NAMES = ("prediction", "answer_key", "probs", *ANSWER_NAMES, *(names[0] for names in SCORE_COLUMNS))
SURE_NAMES = (*PREDICTION_NAMES, HARNESS_RESPONSES, *SCORE_NAMES)
Listing = Callable[[Item], Sequence[str]]


class ChoiceReader:
    """Reads one file's answers as labels. An answer that is no choice becomes `NO_CHOICE`, with a warning.

    `texts_of` gives a question's choices. With a `rule`, a choice is also found in a language model's prose.
    """

    def __init__(
        self,
        entries: Sequence[Match],
        report: Report,
        labels_of: Listing,
        limits: Limits,
        texts_of: Listing = lambda item: (),
        rule: Rule | None = None,
    ) -> None:
        self.texts_of = texts_of
        self.rule = rule
        self.entries = entries
        self.report = report
        self.labels_of = labels_of
        self.limits = limits
        present = set[str]().union(*(record.fields for _, record in entries))
        named = [name for name in (HARNESS_RESPONSES, *ANSWER_NAMES) if field_name(name) in present]
        self.columns = columns_among(present)
        # Beside a model's scores or its prediction, a plain "answer" or "label" may well be the reference.
        sure = [name for name in named if name in SURE_NAMES]
        self.names = sure or ([] if hold_scores(self.columns, entries) else named)
        if not sure and present.issuperset(("question", "answerkey", "info")):
            report.warn("dataset", 'This looks like a dataset. Its "answerKey" is read as the system\'s answer.')

    def __call__(self, item: Item, record: Record) -> str:
        labels = self.labels_of(item)
        value = self._value(item, record)
        if isinstance(value, list):
            return self._largest(value, item, labels, record)
        if "choices" in record.fields and current_rules():
            self._refuse_shuffled(item, record)
        if type(value) is str and value in labels and value.isalpha():
            return value
        text = limited_text(value, "answer", self.limits).strip()
        if self.rule and isinstance(value, str) and self._all_is_text:
            return self._stated(text, item, record)
        # A language model may well write an object, but only a script prints a tensor.
        if is_printed(text) and not text.startswith("{") and text not in self.texts_of(item):
            raise printed(text, "answer")
        number = as_number(value)
        if number != number:
            raise not_a_number("answer")
        if number is not None and number in range(max(len(LETTERS), len(labels)) + 1):
            return self._by_position(int(number), item, labels, record)
        if self.rule and isinstance(value, str):
            return self._stated(text, item, record)
        return find_label(text, labels) or self._no_choice(quote(value), item, labels, record)

    def _stated(self, text: str, item: Item, record: Record) -> str:
        assert self.rule
        labels = self.labels_of(item)
        label = text if text in labels else self.rule(text, labels, self.texts_of(item))
        if label in (None, BEYOND):
            self._no_choice(quote(text), item, labels, record)
        return label or NO_CHOICE

    @cached_property
    def _all_is_text(self) -> bool:
        """Whether the file is mostly prose, so that "4" and "1, 2" in it are words, and not a position and scores."""
        words = figures = 0
        all_choices = True
        for item, record in self.entries if self.rule else ():
            given = self._given(record)
            given = given[0] if isinstance(given, list) and len(given) == 1 else given
            if not isinstance(given, str) or not (text := given.strip()) or text in self.labels_of(item):
                continue
            if as_number(text) is None and not (numbers_in(text) or is_printed(text) or unpacked(text) != text):
                words += 1
            else:
                figures += 1
                all_choices = all_choices and text in map(str.strip, self.texts_of(item))
        return words > figures or (figures > 0 and all_choices)

    def _given(self, record: Record) -> Any:
        return next((record.fields[name] for name in map(field_name, self.names) if name in record.fields), None)

    def _refuse_shuffled(self, item: Item, record: Record) -> None:
        shown, texts = record.fields["choices"], list(self.texts_of(item))
        if isinstance(shown, list) and shown != texts and sorted(map(str, shown)) == sorted(texts):
            message = f"The choices of question {quote(item.id)} were shuffled, so its letters mean other choices here."
            raise Fault("shuffled", f"{message} Run it without shuffling.")

    def _value(self, item: Item, record: Record) -> Any:
        if self.names == ["prediction"] and type(value := record.fields.get("prediction")) is list and len(value) > 1:
            return value
        if record.has(*self.names):
            value = record.get(*self.names)
        elif self.columns and record.has(*self.columns):
            value = [record.get(name) for name in self.columns]
        else:
            raise Fault("no answer", f"The record has no {either(self.names or ['prediction', 'answer_key'])}.")
        if isinstance(value, list) and record.has(HARNESS_RESPONSES):
            choices = len(self.labels_of(item))
            # For mutual information, the harness scores every choice a second time, without the question.
            value = value[:choices] if len(value) == 2 * choices else value
            value = list(map(first_in, value))
        elif isinstance(value, dict):
            value = self._in_order(value, item, record)
        elif isinstance(value, str) and len(value) > 2 and (not value[0].isalpha() or value[0] in "iInN"):
            # It may be scores in one cell, of which only "inf" and "nan" start with a letter.
            value = value if self._all_is_text else numbers_in(value) or unpacked(value)
            if isinstance(value, dict) and are_scores(value.values()):
                value = self._in_order(value, item, record)
        if not isinstance(value, list) or len(value) != 1:
            return value
        # A list of one is a wrapped answer, unless it is the score of a question's only choice.
        return value if type(value[0]) in NUMBER_TYPES and len(self.labels_of(item)) == 1 else value[0]

    def _in_order(self, scores: dict[str, Any], item: Item, record: Record) -> list[Any]:
        if self._keyed_by_text and is_by_text(scores, self.texts_of(item)):
            stripped = {text.strip(): score for text, score in scores.items()}
            return [stripped[text.strip()] for text in self.texts_of(item)]
        return by_letter(record.child(scores, "the scores"))

    @cached_property
    def _keyed_by_text(self) -> bool:
        """Whether objects of scores are keyed by the choices' texts. One object may not tell: texts can be letters."""
        for item, record in self.entries:
            scores = unpacked(self._given(record))
            if isinstance(scores, dict) and any(key[1:] for key in scores) and is_by_text(scores, self.texts_of(item)):
                return True
        return False

    def _largest(self, scores: list[Any], item: Item, labels: Sequence[str], record: Record) -> str:
        if not NUMBER_TYPES.issuperset(map(type, scores)):
            scores = as_scores(scores)
        if not scores:
            return self._no_choice("An empty list of scores", item, labels, record)
        label, warnings = best_of(scores, labels)
        for kind, message in warnings:
            self.report.warn(kind, message, record.where)
        return label

    def _by_position(self, number: int, item: Item, labels: Sequence[str], record: Record) -> str:
        first = self._first_position
        if first != 0 and str(number) in labels:
            return str(number)
        if number > len(labels):
            return self._no_choice(quote(number), item, labels, record)
        if first is None:
            message = f"The answer {number} could count from 0 or from 1, and the file does not settle which."
            raise Fault("bare number", f"{message} Write letters instead.")
        return labels[number - first]

    @cached_property
    def _first_position(self) -> int | None:
        """Where the file's positions count from, if it shows: an answer 0 proves 0, and a 4 of 4 choices proves 1."""
        seen = set()
        for item, record in self.entries:
            choices = len(self.labels_of(item))
            try:
                number = as_number(self._value(item, record))
            except Fault:
                continue
            if number in (0, choices):
                seen.add(0 if number == 0 else 1)
        return seen.pop() if len(seen) == 1 else None

    def _no_choice(self, given: str, item: Item, labels: Sequence[str], record: Record) -> str:
        message = f"{given} is not a choice of question {quote(item.id)}, which has {describe_labels(labels)}."
        if given == quote(""):
            message = f"The answer to question {quote(item.id)} is blank, or states no choice."
        elif not self.rule and " " in given:
            message += " This track takes only letters or scores."
        self.report.warn("no choice", f"{message} It counts as wrong.", record.where)
        return NO_CHOICE


def plain_choice(labels: Sequence[str], scores: Any) -> str | None:
    """For speed: the label of a letter or a list of numbers, if `ChoiceReader` would give it with no warning."""
    if type(scores) is str:
        return scores if scores in labels and scores.isalpha() else None
    if type(scores) is not list or not scores or not NUMBER_TYPES.issuperset(map(type, scores)):
        return None
    try:
        label, warnings = best_of(scores, labels)
    except Fault:
        return None
    return None if warnings else label
