"""Which items of a test set a score is taken over."""

import hashlib
import hmac
import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from leaderboard.benchmarks.datasets import load_items, set_facts
from leaderboard.benchmarks.models import Edition


@dataclass(frozen=True)
class Shares:
    """Masks over the test set's items. Those that do not count for the cohort are in neither."""

    public: NDArray[np.bool_]
    private: NDArray[np.bool_]


@dataclass(frozen=True)
class Owed:
    """The ids of the items that an entry should answer: those of both shares."""

    ids: Sequence[str]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.ids).encode()).hexdigest()


def shares_of(edition: Edition, cohort: str) -> Shares:
    counted = _counted(edition, cohort)
    private = private_items(edition)
    return Shares(counted & ~private, counted & private)


def _by_content(argument: Edition | str) -> Hashable:
    if isinstance(argument, str):
        return argument
    return argument.version.test_digest, argument.version.scorer_name, argument.scorer_signature


@partial(set_facts.keeps, key=_by_content)
def _counted(edition: Edition, cohort: str) -> NDArray[np.bool_]:
    return edition.scorer.counted(load_items(edition.version.test_digest), cohort)


@partial(set_facts.keeps, key=_by_content)
def owed_by(edition: Edition, cohort: str) -> Owed:
    return Owed(edition.scorer.owed(load_items(edition.version.test_digest), cohort))


def private_items(edition: Edition) -> NDArray[np.bool_]:
    if not edition.private_percent:
        return np.zeros(edition.version.test_size, dtype=np.bool_)
    return _draws(edition.version.test_digest, edition.track.benchmark.secret) < edition.private_percent


@set_facts.keeps
def _draws(digest: str, secret: str) -> NDArray[np.float64]:
    """A number from 0 to 100 for each item, which depends only on the name of its cluster and the secret."""
    hashes = (hmac.digest(secret.encode(), item.cluster.encode(), "sha256") for item in load_items(digest).items)
    return np.array([int.from_bytes(each[:6]) for each in hashes]) * (100 / 2**48)
