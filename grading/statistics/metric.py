"""A metric: which way is better, how it is printed, and how its items become a total, an interval and a test."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from grading.statistics import intervals, pairs
from grading.statistics.clusters import Clusters
from grading.statistics.decisions import Decisions
from grading.statistics.intervals import ALPHA, ROUNDING, Codes, Estimate, Floats, count_of, t_quantile
from grading.statistics.pairs import Difference
from grading.statistics.resampling import Formula, pooled, resampled_residuals

Slices = Mapping[str, NDArray[np.intp]]
"""The row numbers of each slice."""
Total = Mapping[str, Any]
"""A `value` with its `low` and `high`, as it is stored. Both are None if it has no interval."""


@dataclass(frozen=True)
class Metric:
    """`binary` items score 0 or 1, and `graded` ones from 0 to 1: their totals are in percent. A `number` stays as it
    is, and is never below `least`. A `note` describes answers and is not a score.

    The values of a `judged` metric come from the scorer's judge, and not from `Scorer.score`. A total is the mean of
    the items, unless there is a `formula`: each item then has an array of statistics.
    """

    key: str
    label: str
    kind: Literal["binary", "graded", "number", "note"]
    judged: bool = False
    lower_is_better: bool = False
    digits: int = 3
    least: float | None = None
    formula: Formula | None = field(default=None, compare=False)

    @property
    def in_percent(self) -> bool:
        return self.kind in ("binary", "graded")

    @property
    def scale(self) -> int:
        return 100 if self.in_percent else 1

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest total."""
        return (0, 100) if self.in_percent else (-math.inf if self.least is None else self.least, math.inf)

    @property
    def allowed(self) -> str:
        """The bounds in words."""
        if self.in_percent:
            return "a percentage from 0 to 100"
        return "a number" if self.least is None else f"a number of at least {self.least:g}"

    def allows(self, total: Any) -> Any:
        return np.isfinite(total) & (total >= self.bounds[0] - 1e-9) & (total <= self.bounds[1] + 1e-9)

    def order(self, value: float | None) -> float:
        """Sorts the best first, and None last. It rounds, so that a difference in the last bits breaks no tie."""
        return math.inf if value is None else round(value if self.lower_is_better else -value, 9)

    def best(self, values: Iterable[float]) -> float | None:
        return (min if self.lower_is_better else max)(values, default=None)

    def ranks(self, best_first: Sequence[float]) -> list[int]:
        """Ties share a rank, and the ranks after them are skipped: 1, 2, 2, 4."""
        firsts: dict[float, int] = {}
        return [firsts.setdefault(self.order(value), place) for place, value in enumerate(best_first, 1)]

    def shortfall(self, values: Floats) -> Floats:
        """How far each item is from the best that it could score, or else from the best that any item did."""
        ideal = self.bounds[0 if self.lower_is_better else 1] / self.scale
        return np.abs(values - (ideal if math.isfinite(ideal) else min(values, key=self.order)))

    def text(self, value: float, *, brief: bool = False, sign: str = "") -> str:
        """`brief` is for the ends of an interval, and for a crowded table."""
        digits = min(self.digits, 1) if self.kind == "note" or (brief and self.in_percent) else self.digits
        return f"{value:{sign}z.{digits}{'e' if abs(value) >= 1e12 else 'f'}}"

    def value(self, values: Floats) -> float:
        """The total alone. It is NaN for a note that no item has."""
        if self.formula:
            return self.scale * pooled(self.formula, values)
        known = values[~np.isnan(values)]
        return self.scale * intervals.exact_mean(known) if len(known) else math.nan

    def total(self, values: Floats, clusters: Codes) -> Estimate:
        if self.in_percent and not self.formula:
            return intervals.estimate(values, clusters, binary=self.kind == "binary")
        value, count = self.value(values), count_of(clusters)
        margin = self._error(self._residuals(values, clusters), count, value) * t_quantile(max(count, 2))
        if not self.in_percent:
            return Estimate(value, *around(value, margin, *self.bounds), len(values))
        share = value / 100
        size = share * (1 - share) * (100 * intervals.Z / margin) ** 2 if margin and 0 < share < 1 else count
        low, high = intervals.wilson(share, size)
        return Estimate(value, 100 * low, 100 * high, len(values))

    def by_slice(self, values: Floats, clusters: Codes, slices: Slices) -> dict[str, Estimate]:
        """A slice on which the formula has no value is left out."""
        totals = {name: self.total(values[rows], clusters[rows]) for name, rows in slices.items()}
        return {name: total for name, total in totals.items() if math.isfinite(total.value)}

    def mean_of(self, totals: Sequence[Total]) -> Total:
        """The mean of totals on independent test sets. On each side, their margins add as squares."""
        value = math.fsum(total["value"] for total in totals) / len(totals)
        if any(total["low"] is None for total in totals):
            return {"value": value, "low": None, "high": None}
        below, above = (math.hypot(*(each[end] - each["value"] for each in totals)) for end in ("low", "high"))
        return {"value": value, "low": value - below / len(totals), "high": value + above / len(totals)}

    def compare(self, a: Floats, b: Floats, clusters: Codes) -> Difference:
        if self.in_percent and not self.formula:
            return pairs.compare(a, b, clusters)
        return self._compare_residuals(a, b, clusters)

    def _compare_residuals(self, a: Floats, b: Floats, clusters: Codes) -> Difference:
        gap, sizes = self.value(a) - self.value(b), self.sizes(clusters)
        error = pairs.paired_error(self.residuals(a, clusters), self.residuals(b, clusters))
        error = error if error > ROUNDING * abs(gap) else 0.0
        reach = self.bounds[1] - self.bounds[0]
        ends = around(gap, error * sizes.critical(ALPHA), -reach, reach)
        return Difference(gap, *ends, pairs.p_value(gap, error, sizes))

    def compare_by_slice(self, a: Floats, b: Floats, clusters: Codes, slices: Slices) -> dict[str, Difference]:
        """Each p is adjusted for the number of slices; the intervals are not."""
        raw = {name: self.compare(a[rows], b[rows], clusters[rows]) for name, rows in slices.items()}
        tested = {name: each for name, each in raw.items() if math.isfinite(each.value)}
        adjusted = pairs.holm([each.p for each in tested.values()])
        return {name: replace(tested[name], p=float(p)) for name, p in zip(tested, adjusted, strict=True)}

    def residuals(self, values: Floats, clusters: Codes) -> Floats:
        """A system's deviations by cluster or resample. With its total, they are all that a paired test needs."""
        sizes = Clusters.of(clusters)
        weights = sizes.weights if not self.formula else math.sqrt(sizes.count / max(sizes.count - 1, 1))
        return self._residuals(values, clusters) * weights

    def sizes(self, clusters: Codes) -> Clusters:
        """How much each cluster weighs in a total."""
        return Clusters.of(clusters)

    def error_in(self, total: Total) -> float:
        """The standard error that a stored interval was made from, or a little more. NaN if there is no interval."""
        value, low, high = total["value"], total["low"], total["high"]
        if low is None:
            return math.nan
        end = high if high - value > value - low else low
        # Each end of Wilson's interval is Z standard errors away, as they would be at that end.
        narrowing = value * (100 - value) / (end * (100 - end)) if self.in_percent and 0 < end < 100 else 1
        return abs(end - value) * math.sqrt(max(narrowing, 0)) / intervals.Z

    def decide(
        self, totals: Floats, errors: Floats, tested: NDArray[np.intp], paired: NDArray[Any], clusters: Clusters
    ) -> Decisions:
        """`errors` are from `error_in`. A total that has none is given the largest that it could have."""
        errors = errors * clusters.largest_weight
        if (unknown := np.isnan(errors)).any():
            # A formula's total can vary more than any mean, so it gets at least the largest error seen on the board.
            seen = errors[~unknown].max(initial=0) if self.formula else 0
            errors[unknown] = np.maximum(self._widest(totals[unknown], clusters), seen)
        return Decisions(-totals if self.lower_is_better else totals, errors, tested, paired, clusters, len(totals))

    def rank_ranges(self, systems: Iterable[Floats], clusters: Codes, *, entries: int) -> list[tuple[int, int]]:
        """The best and worst plausible place of each system on a board of `entries`, whose others are unknown."""
        found = [(self.value(values), self.residuals(values, clusters)) for values in systems]
        totals, everyone = np.array([total for total, _ in found]), np.arange(len(found))
        paired = np.array([[pairs.paired_error(a, b) for _, b in found] for _, a in found], ndmin=2)[: len(found)]
        decisions = self.decide(totals, np.ones(len(found)), everyone, paired, self.sizes(clusters))
        return [(best, worst) for best, worst in replace(decisions, entries=entries).ranges.tolist()]

    def _widest(self, totals: Floats, clusters: Clusters) -> Floats:
        if self.in_percent:
            return 100 * clusters.widest(np.clip(totals / 100, 0, 1))
        # In the worst case, one cluster holds all of the total's distance from the least value.
        return (totals - self.bounds[0]) * math.sqrt(2) * (clusters.largest_weight or 1)

    def _residuals(self, values: Floats, clusters: Codes) -> Any:
        if self.formula:
            return self.scale * resampled_residuals(self.formula, values, clusters)
        return np.bincount(clusters, weights=(values - values.mean()) * (self.scale / len(values)))

    def _error(self, residuals: Floats, count: int, value: float) -> float:
        """The standard error, or 0 where nothing shows how the clusters vary."""
        error = math.sqrt(residuals @ residuals * count / max(count - 1, 1))
        return error if count > 1 and error > ROUNDING * abs(value) else 0.0


def around(value: float, margin: float, least: float, most: float) -> tuple[float | None, float | None]:
    return (max(value - margin, least), min(value + margin, most)) if margin else (None, None)
