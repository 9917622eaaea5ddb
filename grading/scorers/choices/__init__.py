"""An answer to a multiple-choice question: a label, a position, or a score for each choice."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, product, takewhile
from typing import Any

from grading.datasets import Item
from grading.limits import Limits
from grading.reading.answers import HARNESS_RESPONSES, PREDICTION_NAMES, Match, limited_text
from grading.reading.records import Record, as_number, field_name, is_printed, not_a_number, printed, unpacked
from grading.reading.report import Fault, Report, either, quote
from grading.reading.rules import careful
from grading.scorers.free_text import stated_choice

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
MOST_CHOICES = 26 + 26 * 26
NO_CHOICE = ""
BEYOND = "(not a choice)"
"""A rule found a letter, and the question has too few choices for it."""
NUMBER_TYPES = frozenset((float, int))
SCORE_WORDS = ("probabilities", "probs", "logits", "scores", "logprobs", "probability", "prob", "logit", "score", "p")
ANSWER_NAMES = (*PREDICTION_NAMES, "answer", "answer_key", "choice", "letter", "label", "output", *SCORE_WORDS[:5])
SCORE_COLUMNS = [
    [f"{word}{position}" for position in positions]
    for word in (*SCORE_WORDS, "", "choice", "option")
    for positions in (LETTERS.lower(), range(26), range(1, 27))
]
COLUMN_NAMES = ("prediction", "answer_key", "probs", *ANSWER_NAMES, *(names[0] for names in SCORE_COLUMNS))
WRAPPED_LABEL = re.compile(r"[(\[]?\s*(\w+)\s*[)\].:]?")
SURE_NAMES = (*PREDICTION_NAMES, HARNESS_RESPONSES, *SCORE_WORDS[:5])
Listing = Callable[[Item], Sequence[str]]
Rule = Callable[[str, Sequence[str], Sequence[str]], str | None]
"""From a language model's text, and a question's labels and choices, to the label that the text states."""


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
        sure = [name for name in named if name in (HARNESS_RESPONSES, *PREDICTION_NAMES, *SCORE_WORDS)]
        self.names = sure or ([] if hold_scores(self.columns, entries) else named)
        if not sure and present.issuperset(("question", "answerkey", "info")):
            report.warn("dataset", 'This looks like a dataset. Its "answerKey" is read as the system\'s answer.')

    def __call__(self, item: Item, record: Record) -> str:
        labels = self.labels_of(item)
        value = self._value(item, record)
        if isinstance(value, list):
            return self._largest(value, item, labels, record)
        if "choices" in record.fields and careful():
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
            return self._at(int(number), item, labels, record)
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
        """Whether "4" and "1, 2" are a language model's words here, and not a position and scores."""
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
            # With mutual information the harness asks for every choice twice; the second half has no question.
            value = value[:choices] if len(value) == 2 * choices else value
            value = [each[0] if isinstance(each, list) and each else each for each in value]
        elif isinstance(value, dict):
            value = self._in_order(value, item, record)
        elif isinstance(value, str) and len(value) > 2 and not (value[0].isalpha() and value[0] not in "iInN"):
            value = value if self._all_is_text else numbers_in(value) or unpacked(value)
            if isinstance(value, dict) and are_scores(value.values()):
                value = self._in_order(value, item, record)
        return value[0] if isinstance(value, list) and len(value) == 1 else value

    def _in_order(self, scores: dict[str, Any], item: Item, record: Record) -> list[Any]:
        if self._keyed_by_text and is_by_text(scores, self.texts_of(item)):
            stripped = {text.strip(): score for text, score in scores.items()}
            return [stripped[text.strip()] for text in self.texts_of(item)]
        return _by_letter(record.child(scores, "the scores"))

    @cached_property
    def _keyed_by_text(self) -> bool:
        """A question's choices may be letters themselves, so the other questions settle it."""
        for item, record in self.entries:
            scores = self._given(record)
            scores = unpacked(scores) if isinstance(scores, str) else scores
            if isinstance(scores, dict) and any(key[1:] for key in scores) and is_by_text(scores, self.texts_of(item)):
                return True
        return False

    def _largest(self, scores: list[Any], item: Item, labels: Sequence[str], record: Record) -> str:
        if not NUMBER_TYPES.issuperset(map(type, scores)):
            scores = _as_scores(scores)
        if not scores:
            return self._no_choice("An empty list of scores", item, labels, record)
        if any(map(operator.ne, scores, scores)):
            raise not_a_number("scores")
        if careful() and _is_ranking(scores):
            message = f"{quote(scores)} is read as a score for each choice. If it ranks them, give the best one alone."
            self.report.warn("ranking", message, record.where)
        if len(scores) < len(labels):
            message = f"There are {len(scores)} scores for the {len(labels)} choices of question {quote(item.id)}."
            self.report.warn("few scores", f"{message} They are taken to be for its first choices.", record.where)
        best = scores.index(max(scores))
        if best < len(labels):
            return labels[best]
        cause = "Give one score for each choice, in order."
        if scores[best] == 0:
            cause = "Negative logits were padded with zeros: leave the padding out, or use probabilities."
        message = f"The largest score lies in the padding after the {len(labels)} choices, so the answer is wrong."
        self.report.warn(f"padding: {cause}", f"{message} {cause}", record.where)
        return NO_CHOICE

    def _at(self, number: int, item: Item, labels: Sequence[str], record: Record) -> str:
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
        """A 0 can only count from 0, and the number of a question's choices only from 1."""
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
        self.report.warn("no choice", f"{message} It counts as wrong.", record.where)
        return NO_CHOICE


def letters(count: int) -> list[str]:
    """A to Z, and then AA, AB and so on."""
    return list(islice(chain(LETTERS, map("".join, product(LETTERS, repeat=2))), count))


def built_in_rule(text: str, labels: Sequence[str], texts: Sequence[str]) -> str | None:
    if label := find_label(text, labels) or stated_choice(text, labels, texts):
        return label
    # Some sets number the choices of a few questions, and a system answers all with letters.
    lettered = letters(len(labels))
    letter = all(map(str.isdigit, labels)) and stated_choice(text, lettered, texts)
    return labels[lettered.index(letter)] if letter else None


def stated_probabilities(text: str, choices: Sequence[str]) -> list[float]:
    """1 for the choice that a language model's text states and 0 for the others, or an empty list if it states none."""
    labels = letters(len(choices))
    stated = built_in_rule(text, labels, choices)
    return [float(label == stated) for label in labels] if stated else []


def columns_among(present: set[str]) -> list[str]:
    columns = next((names for names in SCORE_COLUMNS if present.issuperset(names[:2])), [])
    # A column for each choice runs without a gap, so "Q#" after A to D is none.
    named = takewhile(present.__contains__, columns) if careful() else columns
    return [name for name in named if name in present]


def hold_scores(columns: Sequence[str], entries: Sequence[Match]) -> bool:
    """Columns A, B, C may instead hold the choices' texts."""
    cells = (record.fields.get(name) for _, record in entries for name in columns[:2])
    return bool(columns) and are_scores(cells)


def plain_choice(labels: Sequence[str], scores: Any) -> str | None:
    """The label that a letter or a sound list of scores picks. None for all that needs `ChoiceReader`'s care."""
    if type(scores) is str:
        return scores if scores in labels and scores.isalpha() else None
    if type(scores) is not list or len(scores) < len(labels) or not NUMBER_TYPES.issuperset(map(type, scores)):
        return None
    if not scores or any(map(operator.ne, scores, scores)) or _is_ranking(scores):
        return None
    best = scores.index(max(scores))
    return labels[best] if best < len(labels) else None


def _is_ranking(scores: list[Any]) -> bool:
    count = len(scores)
    return scores[0] % 1 == 0 and count > 2 and sorted(scores) in (list(range(count)), list(range(1, count + 1)))


def find_label(text: str, labels: Sequence[str]) -> str | None:
    """The label that "B", "b", "(B)" or "B." means."""
    if text in labels:
        return text
    wrapped = WRAPPED_LABEL.fullmatch(text)
    wanted = (wrapped[1] if wrapped else text).casefold()
    return next((label for label in labels if label.casefold() == wanted), None)


def describe_labels(labels: Sequence[str]) -> str:
    if list(labels) == letters(len(labels)):
        return f"A to {labels[-1]}"
    return f"{quote(labels[0])} to {quote(labels[-1])}"


def is_by_text(scores: Mapping[str, Any], texts: Sequence[str]) -> bool:
    return set(map(str.strip, scores)) == set(map(str.strip, texts))


def _by_letter(scores: Record) -> list[Any]:
    if not scores.fields or not set(scores.fields) <= set(LETTERS.lower()):
        raise Fault("scores", "Scores in an object must be keyed by the choices' letters, or by their texts.")
    return [scores.get(letter) for letter in LETTERS]


def are_scores(values: Iterable[Any]) -> bool:
    return all(as_number(each, small=True) is not None for each in values)


def numbers_in(text: str) -> list[Any]:
    """Scores in one cell: "[0.1, 0.9]", "0.1 0.9" or "0,1; 0,9"."""
    inner = text.strip().removeprefix("[").removesuffix("]").strip()
    for separator in (r"\s*;\s*|,?\s+", ","):
        parts = re.split(separator, inner, maxsplit=MOST_CHOICES)
        if len(parts) > 1 and as_number(inner, small=True) is None and are_scores(parts):
            return parts
    return []


def _as_scores(values: list[Any]) -> list[float]:
    """Blank cells and nulls at the end are padding."""
    end = len(values)
    while end and (values[end - 1] is None or (isinstance(values[end - 1], str) and not values[end - 1].strip())):
        end -= 1
    scores = []
    for value in values[:end]:
        number = as_number(value, small=True)
        if number is None:
            raise Fault("scores", f"Each choice's score must be a number, and one is {quote(value)}.")
        scores.append(number)
    return scores
