"""Heat maps: a colour for each score, and the key to the colours."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from grading.statistics import SHARE, Estimate, Metric
from leaderboard.boards.pages.tables import Cell
from leaderboard.web.formatting import NOT_ENTERED, brief, interval

_SHADES = 9
Scores = Mapping[str, Estimate | float]


@dataclass(frozen=True)
class Shades:
    """`bounds` rise in equal steps. The worst tenth and any outliers share a colour, or the rest would look alike."""

    metric: Metric
    bounds: tuple[float, ...]

    @classmethod
    def of(cls, rows: Iterable[Scores], metric: Metric) -> "Shades":
        values = sorted((_value(each) for row in rows for each in row.values()), key=metric.order) or [0.0]
        best, middle, poor = (values[len(values) * tenths // 10] for tenths in (0, 5, 9))
        fence = best + 4 * (middle - best) if middle != best else poor
        low, high = sorted([best, min(poor, fence, key=metric.order)])
        step = (high - low) / _SHADES
        bounds = (low + step * number for number in range(1, _SHADES) if step)
        return cls(metric, tuple(sorted({round(each) if step > 3 else _printed(each, metric) for each in bounds})))

    def of_score(self, score: Estimate | float) -> str:
        return self._shade(bisect_right(self.bounds, _printed(score, self.metric)))

    @property
    def key(self) -> list[tuple[str, str]]:
        """Each colour's class, and its scores in words."""
        starts = [brief(bound, self.metric).removesuffix(".0") for bound in self.bounds]
        words = [*(f"under {first}" for first in starts[:1]), *(f"from {start}" for start in starts)]
        return [(self._shade(step), text) for step, text in enumerate(words)]

    def _shade(self, step: int) -> str:
        step = len(self.bounds) - step if self.metric.lower_is_better else step
        return f"heat{round(step * (_SHADES - 1) / max(len(self.bounds), 1))}"


def heat_map(
    columns: Sequence[str],
    rows: Sequence[Scores],
    *,
    contenders: int = 0,
    metric: Metric = SHARE,
    best: Mapping[str, float] | None = None,
    shades: Shades | None = None,
) -> list[list[Cell]]:
    """Each column's `best` is marked in the first `contenders` rows. It and the `shades` default to these rows' own."""
    colours = shades or Shades.of(rows, metric)

    def top(name: str) -> float | None:
        return best.get(name) if best else metric.best(_value(row[name]) for row in rows[:contenders] if name in row)

    tops = {name: metric.order(top(name)) for name in columns}

    def cell(number: int, name: str) -> Cell:
        if (score := rows[number].get(name)) is None:
            return Cell("")
        about = f"{interval(score, metric)}, on {score.items:,} questions" if isinstance(score, Estimate) else ""
        marked = number < contenders and metric.order(_value(score)) == tops[name]
        return Cell(brief(_value(score), metric), about, marked, colours.of_score(score))

    return [[cell(number, name) for name in columns] for number in range(len(rows))]


def with_gaps(columns: Sequence[str], cells: Sequence[Cell], entered: Collection[str]) -> list[Cell]:
    """A partial entry's row. Neighbouring slices that it has not entered share one cell, which says so."""
    row: list[Cell] = []
    for inside, run in groupby(zip(columns, cells, strict=True), lambda pair: pair[0] in entered):
        own = [cell for _, cell in run]
        row += own if inside else [Cell(NOT_ENTERED, shade="absent", span=len(own))]
    return row


def _value(score: Estimate | float) -> float:
    return score.value if isinstance(score, Estimate) else score


def _printed(score: Estimate | float, metric: Metric) -> float:
    return float(brief(_value(score), metric))
