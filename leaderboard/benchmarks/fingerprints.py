"""Short hashes of each item, so that two sets can be compared without loading either."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grading.datasets import Dataset
from grading.scorers.base import Explanation, Scorer

_CHOICE_LABEL = re.compile(r"^\w+\. ")
# Signs that carry meaning in a formula stay: "2 + 2" and "2 - 2" are different questions.
_IDLE = re.compile(r"""[\s.,;:!?'"“”„‘’«»。、؟،]+""")


@dataclass(frozen=True)
class Fingerprints:
    """`asked` covers an item's id and exact wording.

    `content` leaves out the id, case, spacing, punctuation and the order of the choices.
    """

    ids: NDArray[np.uint64]
    asked: NDArray[np.uint64]
    content: NDArray[np.uint64]

    @property
    def posed(self) -> NDArray[np.uint64]:
        """All that an answer depends on: `asked`, and the passage, which only `content` covers."""
        return self.asked ^ self.content


def take_fingerprints(scorer: Scorer, dataset: Dataset) -> Fingerprints:
    shown = [(item.id, scorer.explain(item, None)) for item in dataset.items]
    return Fingerprints(
        ids=hashes([key] for key, _ in shown),
        asked=hashes([key, each.question, *each.choices] for key, each in shown),
        content=hashes(_content(each) for _, each in shown),
    )


def _content(shown: Explanation) -> list[str]:
    choices = sorted(_plain(_CHOICE_LABEL.sub("", choice)) for choice in shown.choices)
    return [_plain(shown.passage), _plain(shown.question), *choices]


def _plain(text: str) -> str:
    return _IDLE.sub("", unicodedata.normalize("NFKC", text).casefold())


def hashes(records: Iterable[list[str]]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b("\0".join(texts).encode(), digest_size=8).digest() for texts in records)
    return np.frombuffer(b"".join(digests), dtype="<u8")
