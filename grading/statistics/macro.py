"""A macro average: the mean of a metric's totals on slices, however many items each slice has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grading.statistics.clusters import Clusters
from grading.statistics.intervals import ALPHA, ROUNDING, Codes, Estimate, Floats, Z, wilson
from grading.statistics.metric import Metric, around
from grading.statistics.pairs import Difference
from grading.statistics.resampling import resampled_residuals


@dataclass(frozen=True, eq=False)
class _Weighted(Clusters):
    """Clusters by their weight in a macro average, where a small slice's few clusters may hold most of the variance."""

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom."""
        squares = np.square(self.shares)
        return max(round(float(squares.sum() ** 2 / (squares @ squares)), 9) - 1, 1)

    @property
    def unanimous_p(self) -> float:
        return 0.5**self.freedom


@dataclass(frozen=True)
class MacroAverage(Metric):
    """`strata` has the rows of each slice. Its methods take the values of exactly those items."""

    strata: Sequence[NDArray[np.intp]] = field(default=(), compare=False)

    @classmethod
    def of(cls, metric: Metric, slices: Codes) -> Metric:
        """`slices` has a code for each item. On one slice it is the metric itself."""
        strata = [np.flatnonzero(slices == code) for code in np.unique(slices)]
        return cls(**vars(metric), strata=strata) if len(strata) > 1 else metric

    @cached_property
    def _plain(self) -> Metric:
        return Metric(**{name: getattr(self, name) for name in Metric.__dataclass_fields__})

    def value(self, values: Floats) -> float:
        return math.fsum(self._plain.value(values[rows]) for rows in self.strata) / len(self.strata)

    def total(self, values: Floats, clusters: Codes) -> Estimate:
        value, residuals, sizes = self.value(values), self.residuals(values, clusters), self.sizes(clusters)
        error, critical = math.sqrt(residuals @ residuals), sizes.critical(ALPHA)
        error = error if error > ROUNDING * max(abs(value), self.in_percent) else 0.0
        if not self.in_percent:
            return Estimate(value, *around(value, error * critical, *self.bounds), len(values))
        share, size = value / 100, 1 / float(sizes.shares @ sizes.shares)
        if error:
            size = self._effective_size(values, share, (error / 100) ** 2) * (Z / critical) ** 2
        low, high = wilson(share, size)
        return Estimate(value, 100 * low, 100 * high, len(values))

    def compare(self, a: Floats, b: Floats, clusters: Codes) -> Difference:
        return self._compare_residuals(a, b, clusters)

    def residuals(self, values: Floats, clusters: Codes) -> Floats:
        """Each slice's residuals, added up by cluster, so that a question and its translations move together."""
        if self.formula:
            count = self.sizes(clusters).freedom + 1
            parts = [resampled_residuals(self.formula, values, clusters, rows) for rows in self.strata]
            return np.mean(parts, axis=0) * self.scale * math.sqrt(count / (count - 1))
        summed = np.zeros(int(clusters.max()) + 1)
        for rows in self.strata:
            names, within = np.unique(clusters[rows], return_inverse=True)
            summed[names] += self._plain.residuals(values[rows], within)
        return summed / len(self.strata)

    def sizes(self, clusters: Codes) -> Clusters:
        weights = np.empty(len(clusters))
        for rows in self.strata:
            weights[rows] = 1 / (len(rows) * len(self.strata))
        return _Weighted(np.bincount(clusters, weights).astype(np.float64))

    def _effective_size(self, values: Floats, share: float, variance: float) -> float:
        """As for a plain mean, clusters never narrow an interval, and each slice counts one more 0 and one more 1."""
        if self.formula:
            return max(share * (1 - share) / variance, 1)
        counts = np.array([len(rows) for rows in self.strata])
        means, spreads = np.array([(values[rows].mean(), values[rows].var()) for rows in self.strata]).T
        weights = 1 / (counts * len(counts) ** 2)
        extremes = float(weights @ ((means**2 + (1 - means) ** 2) / counts))
        return (share * (1 - share) + extremes / weights.sum()) / (max(variance, weights @ spreads) + extremes)
