"""The labels of a question's choices, and the label that a text means. `reader` reads a whole file's answers."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, islice, product

from grading.reading.report import quote
from grading.scorers.free_text import stated_choice

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
MOST_CHOICES = 26 + 26 * 26
NO_CHOICE = ""
BEYOND = "(not a choice)"
"""The answer when a rule found a letter beyond the question's last choice."""
WRAPPED_LABEL = re.compile(r"[(\[]?\s*(\w+)\s*[)\].:]?")
Rule = Callable[[str, Sequence[str], Sequence[str]], str | None]
"""From a language model's text, and a question's labels and choices, to the label that the text states."""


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
