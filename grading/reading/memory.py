"""Whether predictions fit in memory, told from their text as it streams past.

An empty list takes 3 bytes in a file and 70 in memory, so a limit on the file's size alone would not protect a worker.
"""

import sys
from dataclasses import dataclass

from grading.limits import Limits, describe_size
from grading.problems import BadInput
from grading.reading.text import Text

# The bytes of Python objects that each such character costs. Those inside strings count too, which overestimates.
JSON_MARKS = {"{": 200, "[": 90, ",": 60, ":": 50}
TABLE_MARKS = dict.fromkeys(",;\t", 100)
KEY_WHILE_PARSED = 110
MOST_GROWTH = 48
"""The most memory that JSON takes for each of its bytes. The worst case is lists within lists."""


@dataclass
class _Piece:
    """Text that is parsed at once: a line, or a document of many lines."""

    characters: int = 0
    width: int = 1
    keys: int = 0
    commas: int = 0

    def add(self, chunk: str, counts: dict[str, int]) -> None:
        self.characters += len(chunk)
        self.width = max(self.width, _width(chunk))
        self.keys += counts.get(":", 0)
        self.commas += counts[","]

    def refusal(self, values: int, limits: Limits) -> BadInput | None:
        if self.commas > limits.json_containers:
            message = f"The file has over {limits.json_containers:,} values in one piece, which is the limit."
            return BadInput(f"{message} Write JSON Lines instead.")
        if values + self.characters * self.width + self.keys * KEY_WHILE_PARSED > limits.predictions_memory:
            message = f"Reading the file would take over {describe_size(limits.predictions_memory)} of memory"
            return BadInput(f"{message}, which is the limit. Keep only each id and its answer, as JSON Lines.")
        return None


def check_memory(text: Text, is_json: bool, limits: Limits) -> BadInput | None:
    """Raises `BadInput` if the file would not fit even when parsed line by line.

    If it would only fail to fit when parsed as one document, the refusal is returned, for the parser to raise then.
    """
    marks = JSON_MARKS if is_json else TABLE_MARKS
    whole, line, costliest, values = _Piece(), _Piece(), _Piece(), 0
    for chunk in text.chunks():
        counts = {mark: chunk.count(mark) for mark in marks}
        values += _text_bytes(chunk, is_json) + sum(size * counts[mark] for mark, size in marks.items())
        whole.add(chunk, counts)
        if "\n" in chunk or "\r" in chunk:
            line = _Piece()
        else:
            line.add(chunk, counts)
            costliest = max(costliest, line, key=lambda each: each.characters * each.width)
        if refusal := line.refusal(values, limits) or costliest.refusal(values, limits):
            raise refusal
    return whole.refusal(values, limits)


def _text_bytes(chunk: str, is_json: bool) -> int:
    escapes = chunk.count("\\u") if is_json else 0
    escaped_width = (4 if "\\ud" in chunk or "\\uD" in chunk else 2) if escapes else 1
    return max(_width(chunk), escaped_width) * max(len(chunk) - 5 * escapes, len(chunk) // 6)


def _width(text: str) -> int:
    """Python gives every character of a text as many bytes as its widest needs."""
    return min(sys.getsizeof(text) // len(text), 4)
