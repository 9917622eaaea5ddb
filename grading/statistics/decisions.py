"""One decision for each pair of a board's entries, and the rank ranges that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grading.statistics.clusters import Clusters
from grading.statistics.intervals import ALPHA, ROUNDING, Floats


@dataclass(frozen=True, eq=False)
class Decisions:
    """Higher `totals` are better, and each one's standard error is at most its value in `errors`.

    `paired` is a square table of the standard errors of differences, among the entries whose positions are `tested`.
    Any other difference is taken to have the sum of the two entries' errors, which it cannot exceed.
    """

    totals: Floats
    errors: Floats
    tested: NDArray[np.intp]
    paired: NDArray[Any]
    clusters: Clusters
    entries: int

    @property
    def level(self) -> float:
        """What a pair's p must be below, so that all of one entry's decisions hold together with 95% confidence."""
        return ALPHA / max(self.entries - 1, 1)

    @cached_property
    def ranges(self) -> NDArray[np.intp]:
        """Each entry's best and worst rank: 1 + how many are better, and last place less how many are worse."""
        low, high = self._ends
        # All pairs are decided by their bounds, and then the tested ones corrected. Negated totals rise, which
        # makes `searchsorted` faster.
        better = np.sort(-low).searchsorted(-high)
        worse = len(low) - np.sort(-high).searchsorted(-low, side="right")
        corrections = self._beats.astype(np.int8) - (low[self.tested, None] > high[self.tested])
        better[self.tested] += corrections.sum(axis=0)
        worse[self.tested] += corrections.sum(axis=1)
        return np.stack([1 + better, self.entries - worse], axis=1)

    def against(self, entry: int) -> NDArray[np.int8]:
        """For each entry: 1 if this one is significantly better, -1 if it is significantly worse, and otherwise 0."""
        low, high = self._ends
        outcomes = (low[entry] > high).astype(np.int8) - (high[entry] < low)
        for row in np.flatnonzero(self.tested == entry):
            outcomes[self.tested] = self._beats[row].astype(np.int8) - self._beats[:, row]
        return outcomes

    @cached_property
    def _ends(self) -> tuple[Floats, Floats]:
        reach = self._reach(self.errors) + ROUNDING * np.abs(self.totals)
        return self.totals - reach, self.totals + reach

    @cached_property
    def _beats(self) -> NDArray[np.bool_]:
        totals = self.totals[self.tested]
        return totals[:, None] - totals > self._reach(self.paired) + ROUNDING * np.abs(totals)

    def _reach(self, errors: NDArray[Any]) -> Floats:
        unanimous = 0.0 if self.clusters.unanimous_p < self.level else np.inf
        return np.where(errors > 0, self.clusters.critical(self.level) * errors, unanimous)
