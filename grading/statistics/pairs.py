"""Two systems on the same items: paired tests."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from grading.statistics.clusters import Clusters
from grading.statistics.intervals import ALPHA, ROUNDING, Codes, Floats, exact_mean

_SINGLE_ROUNDING = 1e-5
"""`ROUNDING` for residuals, which may be kept in single precision."""


@dataclass(frozen=True)
class Difference:
    """The first system's score less the second's, in points, with the two-sided p of "they are equal"."""

    value: float
    low: float | None
    high: float | None
    p: float


def compare(a: ArrayLike, b: ArrayLike, clusters: Codes) -> Difference:
    """A paired, cluster-robust t test on two systems' scores for the same items."""
    first, second = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    if not len(first):
        return Difference(0.0, -100.0, 100.0, 1.0)
    gap = exact_mean(first) - exact_mean(second)
    differences, sizes = first - second, Clusters.of(clusters)
    residuals = np.bincount(clusters, weights=differences - gap) * sizes.weights
    if (squares := float(residuals @ residuals)) > ROUNDING * float(np.square(differences).sum()):
        error = math.sqrt(squares) / len(first)
        margin = sizes.critical(ALPHA) * error
        low, high = max(gap - margin, -1.0), min(gap + margin, 1.0)
    else:
        # All clusters show the same gap. Up to this share of the population's may differ, and be missed by chance.
        unseen = 1 - (ALPHA / 2) ** (1 / sizes.count)
        error, low, high = 0.0, gap - unseen * (1 + gap), gap + unseen * (1 - gap)
    return Difference(100 * gap, 100 * low, 100 * high, p_value(gap, error, sizes))


def holm(p: ArrayLike) -> Floats:
    """Holm's adjusted p-values, in the order given. In a table, each row is a family of its own."""
    raw = np.asarray(p, dtype=np.float64)
    order = np.argsort(raw, axis=-1)
    steps = np.take_along_axis(raw, order, axis=-1) * np.arange(raw.shape[-1], 0, -1)
    adjusted = np.empty_like(raw)
    np.put_along_axis(adjusted, order, np.minimum(np.maximum.accumulate(steps, axis=-1), 1.0), axis=-1)
    return adjusted


def paired_error(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The standard error of a difference, from two systems' `Metric.residuals`."""
    differences = first - second
    squares = float(differences @ differences)
    return math.sqrt(squares) if squares > _SINGLE_ROUNDING**2 * float(first @ first) else 0.0


def p_value(gap: float, error: float, clusters: Clusters) -> float:
    """The two-sided p of a gap with this standard error."""
    if abs(gap) <= ROUNDING:
        return 1.0
    return float(2 * scipy.special.stdtr(clusters.freedom, -abs(gap) / error)) if error else clusters.unanimous_p
