"""A language model's reply, read as a verdict with its reason."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from grading.reading.records import as_text

_WRAPPED = re.compile(r"(?:(?:(?!</think>).)*</think>)?\s*(?:```(?:json)?)?(.*?)(?:```)?", re.DOTALL)


@dataclass(frozen=True)
class Ruling:
    correct: bool
    reason: str

    def __str__(self) -> str:
        return json.dumps(vars(self))


def read_ruling(reply: str) -> Ruling | None:
    """The whole reply, after any thinking, must be the object. One that is only quoted may be the answer's own."""
    wrapped = _WRAPPED.fullmatch(reply.strip())
    for text in (reply, wrapped[1] if wrapped else ""):
        with suppress(ValueError, RecursionError):
            pairs = json.loads(text, object_pairs_hook=tuple)
            said = [value for key, value in pairs if key == "correct"] if isinstance(pairs, tuple) else []
            if len(said) == 1 and isinstance(said[0], bool):
                return Ruling(said[0], as_text(str(dict(pairs).get("reason", ""))))
    return None
