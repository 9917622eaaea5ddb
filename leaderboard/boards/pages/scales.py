"""From scores to positions along a bar or an axis, in percent, so that a drawing stretches and its text does not."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from grading.statistics import SHARE, Metric, Total

_INTERVALS_ACROSS = 16


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, values: Iterable[float | None], ticks: int = 5, metric: Metric = SHARE) -> "Scale":
        """With round numbers at its ends."""
        known = [value for value in values if value is not None] or [0.0]
        low, high = min(known), max(known)
        rough = max(high - low, 0.5 if metric.in_percent else 10**-metric.digits) / ticks
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
        first, last = math.floor(low / step), math.ceil(high / step)
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        return cls(first * step, last * step, step)

    @classmethod
    def of_ranking(cls, best_first: Sequence[Total], cited: Iterable[float | None], metric: Metric) -> "Scale":
        """One scale for all the pages of a ranking, from its first few totals and its last.

        It ends close enough to the leader for intervals to stay visible. Scores beyond its end become arrows.
        """
        ends = [each[end] for each in best_first for end in ("value", "low", "high") if each[end] is not None]
        known = [*ends, *(each for each in cited if each is not None)]
        widths = [each["high"] - each["low"] for each in best_first if each["low"] is not None]
        if reach := _INTERVALS_ACROSS * median(widths or [0]):
            within = [each for each in known if abs(each - ends[0]) <= reach]
            known = within + [ends[0] + math.copysign(reach, each - ends[0]) for each in ends if each not in within]
        return cls.around(known, ticks=20, metric=metric)

    def across(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)

    @property
    def ticks(self) -> list[float]:
        return [round(self.low + n * self.step, 10) for n in range(round((self.high - self.low) / self.step) + 1)]

    @property
    def ends(self) -> tuple[str, str]:
        return f"{self.low:g}".replace("-", "−"), f"{self.high:g}".replace("-", "−")

    def bar(self, value: float | None, low: float | None = None, high: float | None = None) -> "Bar | None":
        if value is None:
            return None
        if not 0 <= self.across(value) <= 100:
            return Bar("", "", "", "below" if value < self.low else "above")
        return Bar(*("" if each is None else f"{min(max(self.across(each), 0), 100)}%" for each in (value, low, high)))


@dataclass(frozen=True)
class Bar:
    """A score with its interval, along a table's cell. One that is off the scale is `beyond` it: "below" or "above"."""

    at: str
    low: str
    high: str
    beyond: str = ""
