"""An organiser's own rule for the choice in a language model's text: a regular expression."""

import math
import re
import time
from collections.abc import Sequence

import regex

from grading.problems import BadInput
from grading.scorers.choices import BEYOND, LETTERS, find_label, letters

MOST_COPIES = 20_000
# A pattern's time allowance. A sound one needs a hundredth of it.
FIRST_SECONDS, SECONDS_A_CHARACTER = 2, 1e-6
TOO_SLOW = "This track's pattern takes too long on these answers. Its organisers must simplify it."


def check_pattern(pattern: str) -> None:
    # Compiling has no time limit, and makes n copies of what {n} repeats, so nested repeats are bounded first.
    counts = (int(each) + 1 for each in re.findall(r"\{(\d+)", "".join(pattern.split())))
    copies = math.prod(counts) * 2 ** min(pattern.count("+"), pattern.count("(") + 1)
    if copies > MOST_COPIES or "\n" in pattern:
        raise BadInput("The pattern is too involved. Write it on one line, with fewer and smaller repeats.")
    try:
        groups = min(re.compile(pattern).groups, regex.compile(pattern).groups)
    except (re.error, regex.error, OverflowError, RecursionError, ValueError) as problem:
        raise BadInput(f"The pattern is not a regular expression: {problem}.") from None
    if not groups:
        raise BadInput(r"The pattern needs a group around the choice, as in: answer is \(?([A-J])\)?")


class PatternRule:
    """For one file. `regex` can be given a time limit, which `re` cannot."""

    def __init__(self, pattern: str) -> None:
        self.pattern = regex.compile(pattern)
        self.seconds_left: float = FIRST_SECONDS

    def __call__(self, text: str, labels: Sequence[str], texts: Sequence[str]) -> str | None:
        self.seconds_left = min(self.seconds_left + SECONDS_A_CHARACTER * (len(text) + 100), FIRST_SECONDS)
        started = time.thread_time()
        try:
            match = self.pattern.search(text, timeout=max(self.seconds_left, 0), concurrent=True)
        except (TimeoutError, MemoryError):
            raise BadInput(TOO_SLOW) from None
        self.seconds_left -= time.thread_time() - started
        if self.seconds_left < 0:
            raise BadInput(TOO_SLOW)
        return _label(match[1].strip(), labels, texts) if match and match[1] else None


def _label(found: str, labels: Sequence[str], texts: Sequence[str]) -> str | None:
    """A label, a letter where the choices are numbered, or a choice's text."""
    if label := find_label(found, labels):
        return label
    if all(map(str.isdigit, labels)) and (letter := find_label(found, lettered := letters(len(labels)))):
        return labels[lettered.index(letter)]
    same = [label for label, text in zip(labels, texts, strict=True) if text.strip() == found]
    if len(same) == 1:
        return same[0]
    return BEYOND if found in list(LETTERS) else None
