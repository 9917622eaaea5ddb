"""Where things go on a chart. Positions are percentages, so that a chart stretches and its lettering does not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import numpy as np
from django.utils.text import slugify

from grading.scorers.base import Metric
from leaderboard.boards.analysis.history import record_setters
from leaderboard.boards.pages.scales import Scale
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.references import Reference
from leaderboard.web.formatting import score

_MOST_STEPS = 60
_MOST_DOTS = 50
_LABEL_HEIGHT = 8
"""In percent of a chart's height."""
_LETTER_WIDTH = 2.0
"""In percent of a narrow chart's width."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str
    label: str = ""
    reported: bool = False
    label_left: bool = False
    label_below: bool = False


@dataclass(frozen=True)
class Level:
    """A published result, as a line across the chart."""

    y: float
    label: str
    apart: bool


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x_label: str
    y_label: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[Point]
    path: str = ""
    levels: list[Level] = field(default_factory=list)
    key: str = "history"
    """In its address."""

    @property
    def summary(self) -> str:
        """For those who cannot see it."""
        return "; ".join(point.title for point in self.points[:10]) + "; and more" * (len(self.points) > 10)


def charts_of(board: Board, references: Sequence[Reference], fewest: int = 2) -> list[Chart]:
    metrics = {metric.key: metric for metric in board.metrics}
    pairs = [(metrics[x], metrics[y]) for x, y in board.edition.scorer.contrasts if x in metrics and y in metrics]
    charts = [_progress(board, references), *(_contrast(board, x, y) for x, y in pairs)]
    return [chart for chart in charts if chart and len(chart.points) >= fewest]


def _progress(board: Board, references: Sequence[Reference]) -> Chart | None:
    metric, records = board.ranked_by, record_setters(board)
    if not records:
        return None
    records = records[:: -math.ceil(len(records) / _MOST_STEPS)][::-1]
    cited = [each for each in references if metric.key in each.scores]
    y = Scale.around([*(each.value for each in records), *(each.scores[metric.key] for each in cited)], metric=metric)
    start, end = records[0].date.timestamp(), float(np.max(board.ranking.times))
    margin = max((end - start) / 25, 0.01)
    x = Scale(start - margin, end + margin, 0)
    points = [
        Point(
            x.across(each.date.timestamp()),
            y.down(each.value or 0),
            f"{each.name}: {score(each.value, metric)}, {each.date.date()}",
            _shortened(each.name, 22) + "*" * each.trained_on_dev,
            each.reported,
        )
        for each in records
    ]
    steps = "".join(f"H{point.x}V{point.y}" for point in points[1:])
    levels = _levels(cited, metric, y)
    caption = "Each dot is an entry that beat all before it." + " A hollow one was reported." * any(
        point.reported for point in points
    )
    return Chart(
        title="The best score over time" + (board.sub_track and f", in {board.sub_track}"),
        caption=caption
        + " Dashed lines are published results." * bool(levels)
        + " * Trained on the dev set." * any(each.trained_on_dev for each in records),
        x_label="Date of entry (UTC)",
        y_label=metric.label,
        x_ticks=[(at, _moment(x.low + (x.high - x.low) * at / 100, x.high - x.low)) for at in (12, 50, 88)],
        y_ticks=[(y.down(tick), f"{tick:g}") for tick in y.ticks],
        points=_named(points, levels, rising=not metric.lower_is_better),
        path=f"M{points[0].x} {points[0].y}{steps}H100",
        levels=levels,
    )


def _levels(references: Sequence[Reference], metric: Metric, y: Scale) -> list[Level]:
    """In their order of importance, as far as their labels have room."""
    levels: list[Level] = []
    for reference in sorted(references, key=lambda each: bool(each.split)):
        at = y.down(reference.scores[metric.key])
        if all(abs(at - level.y) > _LABEL_HEIGHT for level in levels):
            name = _shortened(reference.system, 30)
            levels.append(Level(at, name + " (other data)" * bool(reference.split), bool(reference.split)))
    return levels


def _named(steps: Sequence[Point], levels: Sequence[Level], *, rising: bool) -> list[Point]:
    """Labels go where the line leaves room, the latest first, and are dropped where another is in the way."""
    taken = [(0.0, _LETTER_WIDTH * len(each.label), each.y - _LABEL_HEIGHT / 2) for each in levels]

    def placed(point: Point, next_step: float) -> Point:
        width = _LETTER_WIDTH * len(point.label)
        sides = [(True, not rising), (False, rising)] + [(False, not rising)] * (point.x + width < next_step)
        for left, below in sides:
            start, y = point.x - width * left, point.y + _LABEL_HEIGHT / 2 * (1 if below else -1)
            inside = 0 <= start <= 100 - width and y < 100
            struck = any(abs(y - each.y) <= _LABEL_HEIGHT / 3 for each in levels)
            covered = any(start < b and a < start + width and abs(y - at) < _LABEL_HEIGHT for a, b, at in taken)
            if inside and not struck and not covered:
                taken.append((start, start + width, y))
                return replace(point, label_left=left, label_below=below)
        return replace(point, label="")

    next_steps = [100, *(each.x for each in steps[:0:-1])]
    return list(map(placed, reversed(steps), next_steps))[::-1]


def _shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def _moment(timestamp: float, span: float) -> str:
    when, days = datetime.fromtimestamp(timestamp, UTC), span / 86_400
    if days > 400:
        return f"{when:%b %Y}"
    if span < 600:
        return f"{when:%H:%M:%S}"
    return f"{when.day} {when:%b %Y}" if days > 3 else f"{when.day} {when:%b, %H:%M}"


def _contrast(board: Board, across: Metric, up: Metric) -> Chart | None:
    leading = ((each, each.figure(across.key), each.figure(up.key)) for each in board.ranking.listed[:_MOST_DOTS])
    placed = [(entry, a, b) for entry, a, b in leading if a is not None and b is not None]
    if not placed:
        return None
    x, y = Scale.around((a for _, a, _ in placed), metric=across), Scale.around((b for _, _, b in placed), metric=up)
    points: list[Point] = []
    for entry, a, b in placed:
        crowded = any(p.label and abs(p.x - x.across(a)) < 6 and abs(p.y - y.down(b)) < _LABEL_HEIGHT for p in points)
        title = f"{entry.name}: {across.label} {score(a, across)}, {up.label} {score(b, up)}"
        label = "" if crowded else str(board.ranking.rank(entry) or "")
        points.append(Point(x.across(a), y.down(b), title, label, entry.reported))
    which = "an entry" if len(board.ranking.listed) <= _MOST_DOTS else f"one of the first {_MOST_DOTS} entries"
    return Chart(
        title=f"{up.label} against {across.label[0].lower()}{across.label[1:]}",
        caption=f"Each dot is {which}, and the number beside it is its rank.",
        x_label=across.label,
        y_label=up.label,
        x_ticks=[(x.across(tick), f"{tick:g}") for tick in x.ticks],
        y_ticks=[(y.down(tick), f"{tick:g}") for tick in y.ticks],
        points=points,
        key=slugify(f"{up.key}-by-{across.key}"),
    )
