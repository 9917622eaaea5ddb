"""What people would give on all items, from their marks on a sample and an automatic score on every item.

This is prediction-powered inference (Angelopoulos et al. 2023). docs/statistics.md has the formulas.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grading.statistics.clusters import Clusters
from grading.statistics.intervals import ALPHA, ROUNDING, Codes, Estimate, Floats, Z, exact_mean, wilson
from grading.statistics.metric import Metric
from grading.statistics.pairs import Difference, p_value

MARKED = Metric("marked", "Marked by people", "graded")
SIMULATED = Metric(MARKED.key, "Simulated marks", "graded")
"""The same score on a sample benchmark, whose marks must not pass for the work of people."""

_UNSEEN = 1.5
"""The variance allows for this many more clusters with a wholly wrong automatic score than the sample shows."""


@dataclass(frozen=True, eq=False)
class Corrected:
    """A system's marked score, and the residuals by which it is compared with others."""

    total: Estimate
    residuals: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """Whole clusters, drawn at random from `among` items. `codes` has the cluster of each item that was drawn."""

    codes: Codes
    among: int

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters.of(self._numbered)

    def correct(self, marks: Floats, automatic: Floats, automatic_mean: float) -> Corrected:
        """`marks` and `automatic` are fractions, for the sample's items. The mean is over all items."""
        of_marks, of_automatic = self._residuals(marks), self._residuals(automatic)
        spread = float(of_automatic @ of_automatic)
        weight = min(max(float(of_marks @ of_automatic) / spread, 0.0), 1.0) if spread > ROUNDING else 0.0
        # When every item is in the sample, the automatic score must not break a tie by its last bits.
        correction = weight * (automatic_mean - exact_mean(automatic)) if self._unmarked else 0.0
        value = min(max(exact_mean(marks) + correction, 0.0), 1.0)
        # The first part is the choice of questions, and the second the choice of the sample among them.
        residuals = np.r_[
            math.sqrt(1 - self._unmarked) * of_marks, math.sqrt(self._unmarked) * (of_marks - weight * of_automatic)
        ]
        low, high = wilson(value, self._effective_size(value, float(residuals @ residuals) + self._unseen))
        return Corrected(Estimate(100 * value, 100 * low, 100 * high, len(marks)), 100 * residuals)

    def paired_errors(self, residuals: Floats) -> Floats:
        """The standard error of each difference, from a table with a row of `residuals` for each system."""
        squares = np.array([np.square(residuals - row).sum(axis=1) for row in residuals])
        return np.sqrt(squares + 100**2 * self._unseen).reshape(len(residuals), len(residuals))

    def compare(self, gap: float, first: Floats, second: Floats) -> Difference:
        """`gap` is the difference of the two systems' totals, and the others are their `residuals`."""
        error = float(self.paired_errors(np.array([first, second]))[0, 1])
        margin = self.clusters.critical(ALPHA) * error
        low, high = (max(gap - margin, -100.0), min(gap + margin, 100.0)) if margin else (None, None)
        return Difference(gap, low, high, p_value(gap, error, self.clusters))

    def margin_to_expect(self, disagreement: float) -> float:
        """The ± in points of a score near 50, if the automatic score differs from that share of the marks."""
        variance = (1 - self._unmarked) / 4 + self._unmarked * min(disagreement * (1 - disagreement), 1 / 4)
        low, high = wilson(0.5, self._effective_size(0.5, variance * self._cluster_share + self._unseen))
        return 50 * (high - low)

    @cached_property
    def _numbered(self) -> Codes:
        return np.unique(self.codes, return_inverse=True)[1]

    @property
    def _unmarked(self) -> float:
        return 1 - len(self.codes) / self.among

    @property
    def _cluster_share(self) -> float:
        return float(self.clusters.shares @ self.clusters.shares)

    @property
    def _unseen(self) -> float:
        """A sample with few disagreements understates how many there may be, and one with none shows no variance."""
        return _UNSEEN * self._unmarked * self._cluster_share**2

    def _residuals(self, values: Floats) -> Floats:
        return np.bincount(self._numbered, weights=values - values.mean()) * self.clusters.weights / len(values)

    def _effective_size(self, value: float, variance: float) -> float:
        if self.clusters.count < 2 or min(value * (1 - value), variance) <= ROUNDING:
            return 1 / self._cluster_share
        return value * (1 - value) / variance * (Z / self.clusters.critical(ALPHA)) ** 2
