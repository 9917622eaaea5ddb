"""How far a total that is no mean would move on other questions, found by resampling whole clusters."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from grading.statistics.intervals import Codes, Floats

Formula = Callable[[Floats], Any]
"""From the items' statistics, summed, to a total. A last axis holds many such sums, and gets a total for each."""

RESAMPLES = 1000
_MOST_BLOCKS = 1000


def pooled(formula: Formula, statistics: Floats) -> float:
    with np.errstate(all="ignore"):
        return float(formula(statistics.sum(axis=0)[..., None])[0])


def resampled_residuals(formula: Formula, statistics: Floats, clusters: Codes, rows: Any = ...) -> Floats:
    """One for each resample. Their squares add up to the variance of the total on `rows`.

    The resamples depend only on `clusters`, so two systems' residuals are paired.
    """
    names, cluster = np.unique(clusters, return_inverse=True)
    # Blocks of independent clusters are independent too, so a large set costs no more than a small one.
    blocks = min(len(names), _MOST_BLOCKS)
    sums = np.zeros((blocks, *statistics.shape[1:]))
    np.add.at(sums, np.random.RandomState(0).permutation(len(names))[cluster[rows]] % blocks, statistics[rows])
    with np.errstate(all="ignore"):
        totals = np.ma.masked_invalid(formula(np.tensordot(sums, _draws(blocks), (0, 1))))
    return np.ma.filled(totals - totals.mean(), 0) / np.sqrt(max(totals.count() - 1, 1))


@lru_cache(maxsize=1)
def _draws(blocks: int) -> Floats:
    """How often each resample holds each block. `RandomState` gives the same numbers in every version of NumPy."""
    drawn = np.random.RandomState(0).randint(blocks, size=(RESAMPLES, blocks))
    return np.stack([np.bincount(row, minlength=blocks) for row in drawn]).astype(np.float64)
