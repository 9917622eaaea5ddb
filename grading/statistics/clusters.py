"""What the sizes of a test set's clusters say of any score on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from grading.statistics.intervals import Codes, Floats


@dataclass(frozen=True, eq=False)
class Clusters:
    """`shares` has each code's share of the items, and 0 for a code that no item has."""

    shares: Floats

    @classmethod
    def of(cls, codes: Codes) -> "Clusters":
        return cls(np.bincount(codes) / max(len(codes), 1))

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.shares))

    @cached_property
    def freedom(self) -> float:
        """The degrees of freedom: the effective number of clusters, 1 / Σ share², less one."""
        return max(round(1 / float(self.shares @ self.shares), 9) - 1, 1) if self.count else 1

    @cached_property
    def weights(self) -> Floats:
        """The jackknife's weights. A large cluster pulls the mean towards itself, so its residual understates it."""
        if self.count < 2:
            return np.zeros_like(self.shares)
        return math.sqrt((self.count - 1) / self.count) / (1 - self.shares)

    @cached_property
    def largest_weight(self) -> float:
        return float(self.weights.max(initial=0))

    @property
    def unanimous_p(self) -> float:
        """The sign test's p, used when every cluster shows the same gap, so that t is undefined."""
        return 0.5 ** max(self.count - 1, 0)

    def critical(self, level: float) -> float:
        """How many standard errors make a difference significant."""
        return -float(scipy.special.stdtrit(self.freedom, level / 2))

    def widest(self, means: Floats) -> Floats:
        """The largest standard error that scores from 0 to 1 with each mean can have.

        In that worst case every cluster is wholly right or wrong, and the largest clusters have the rarer outcome.
        """
        rarer, (filled, squares) = np.minimum(means, 1 - means), self._largest_first
        return self.largest_weight * np.sqrt(
            rarer**2 * squares[-1] + (1 - 2 * rarer) * np.interp(rarer, filled, squares)
        )

    @cached_property
    def _largest_first(self) -> tuple[Floats, Floats]:
        sizes, counts = np.unique(self.shares[self.shares > 0], return_counts=True)
        return np.r_[0, np.cumsum((sizes * counts)[::-1])], np.r_[0, np.cumsum((sizes**2 * counts)[::-1])]
