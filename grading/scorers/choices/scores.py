"""An answer that is a score for each choice: in a list, an object, one cell, or a column for each."""

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from grading.reading.answers import Match
from grading.reading.records import Record, as_number, not_a_number
from grading.reading.report import Fault, quote
from grading.reading.rules import current_rules
from grading.scorers.choices import LETTERS, MOST_CHOICES, NO_CHOICE

SCORE_NAMES = ("probabilities", "probs", "logits", "scores", "logprobs")
SCORE_WORDS = (*SCORE_NAMES, "probability", "prob", "logit", "score", "p")
SCORE_COLUMNS = [
    [f"{word}{position}" for position in positions]
    for word in (*SCORE_WORDS, "", "choice", "option")
    for positions in (LETTERS.lower(), range(26), range(1, 27))
]


def best_of(scores: list[Any], labels: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    """The label of the first largest score, and the kind and message of each warning. Raises `Fault`."""
    if any(map(operator.ne, scores, scores)):
        raise not_a_number("scores")
    warnings = []
    if _is_ranking(scores) and current_rules():
        message = "The list is read as a score for each choice. If it ranks them, give the best one alone."
        warnings.append(("ranking", message))
    if len(scores) < len(labels):
        message = f"There are {len(scores)} scores for the {len(labels)} choices."
        warnings.append(("few scores", f"{message} They are taken to be for the first choices."))
    best = scores.index(max(scores))
    if best < len(labels):
        return labels[best], warnings
    cause = "Give one score for each choice, in order."
    if scores[best] == 0:
        cause = "Negative logits were padded with zeros: leave the padding out, or use probabilities."
    message = f"The largest score lies in the padding after the {len(labels)} choices, so the answer is wrong."
    return NO_CHOICE, [*warnings, (f"padding: {cause}", f"{message} {cause}")]


def _is_ranking(scores: list[Any]) -> bool:
    count = len(scores)
    return scores[0] % 1 == 0 and count > 2 and sorted(scores) in (list(range(count)), list(range(1, count + 1)))


def columns_among(present: set[str]) -> list[str]:
    """The run of score columns, such as p_a, p_b, p_c, among a file's field names."""
    columns = next((names for names in SCORE_COLUMNS if present.issuperset(names[:2])), [])
    # A column for each choice runs without a gap, so "Q#" after A to D is none.
    named = takewhile(present.__contains__, columns) if current_rules() else columns
    return [name for name in named if name in present]


def hold_scores(columns: Sequence[str], entries: Sequence[Match]) -> bool:
    """Columns A, B, C may hold the choices' texts, so they must have only numbers. Under p_a, p_b, most will do."""
    cells = [record.fields.get(name) for _, record in entries for name in columns[:2]]
    if columns and columns[0][:-1] in SCORE_WORDS and current_rules():
        return 2 * sum(as_number(cell, small=True) is not None for cell in cells) > len(cells)
    return bool(columns) and are_scores(cells)


def is_by_text(scores: Mapping[str, Any], texts: Sequence[str]) -> bool:
    return set(map(str.strip, scores)) == set(map(str.strip, texts))


def by_letter(scores: Record) -> list[Any]:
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


def as_scores(values: list[Any]) -> list[float]:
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
