"""Which questions are marked. Only organisers and markers may learn that."""

import hmac
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from grading.statistics.marked import Sample
from leaderboard.benchmarks.datasets import clusters_of, load_items, set_facts
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.benchmarks.shares import private_items, shares_of

Mask = NDArray[np.bool_]
FEWEST = 2
"""An interval needs at least this many clusters."""


def keyed_hash(track: Track, text: str) -> str:
    """Keyed for this track's marking alone, so it tells nothing of the private share or of another track."""
    return _hash(_secret(track), text)


def sampled_items(edition: Edition, size: int) -> Mask:
    """Each share gets its part of `size`: its first clusters in the order of a keyed hash, so a sample only grows."""
    digest, private = edition.version.test_digest, private_items(edition)
    order, chosen = _order(digest, _secret(edition.track)), np.zeros_like(private)
    for share in (~private, private):
        if share.any():
            drawn = np.sort(order[share])
            last = drawn[min(max(round(size * share.mean()), 1), len(drawn)) - 1]
            chosen |= share & (order <= max(last, np.unique(drawn)[:FEWEST][-1]))
    return chosen


def masks_of(edition: Edition, cohort: str, size: int) -> Iterator[tuple[bool, Mask, Mask]]:
    """For each share with a sample: whether it is the private one, its items, and those of them that are sampled."""
    shares, chosen = shares_of(edition, cohort), sampled_items(edition, size)
    for private, share in ((False, shares.public), (True, shares.private)):
        if (share & chosen).any():
            yield private, share, share & chosen


def samples_of(edition: Edition, cohort: str, size: int) -> dict[bool, Sample]:
    """By whether the share is the private one."""
    clusters = clusters_of(edition.version.test_digest)
    masks = masks_of(edition, cohort, size)
    return {private: Sample(clusters[sampled], int(share.sum())) for private, share, sampled in masks}


def _secret(track: Track) -> bytes:
    return hmac.digest(track.benchmark.secret.encode(), b"\0marking %d" % track.pk, "sha256")


def _hash(secret: bytes, text: str) -> str:
    return hmac.digest(secret, text.encode(), "sha256").hex()


@set_facts.keeps
def _order(digest: str, secret: bytes) -> NDArray[np.int64]:
    return np.array([int(_hash(secret, item.cluster)[:15], 16) for item in load_items(digest).items], np.int64)
