"""Tables laid out for the templates: figures as they are printed, with their bars and shades."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from grading.reading.report import counted
from grading.statistics import Metric
from grading.statistics.marked import MARKED
from leaderboard.benchmarks.entry_fields import plain
from leaderboard.boards.analysis.rivals import Rivalry
from leaderboard.boards.cache import whatever_the_entries
from leaderboard.boards.pages.links import link
from leaderboard.boards.pages.scales import Bar, Scale
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.ranges import Ranges, Standings
from leaderboard.boards.ranking.references import Reference, references_of
from leaderboard.boards.ranking.selection import Selection
from leaderboard.web.formatting import brief, interval, score, span_text

MEDALS = {1: "gold", 2: "silver", 3: "bronze"}
_SAMPLED = 10


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    best: bool = False
    shade: str = ""
    exact: str = ""
    span: int = 1


@dataclass(frozen=True)
class Place:
    rank: str
    medal: str
    range: str

    @classmethod
    def of(cls, rank: int | None, span: tuple[int, int] | None = None) -> "Place":
        """Only a place that is certain has a medal."""
        return cls(str(rank or "–"), MEDALS.get(rank or 0, "") * (span == (rank, rank)), span_text(span))


@dataclass(frozen=True)
class Line:
    """An entry's row."""

    entry: BoardEntry
    href: str
    place: Place
    cells: Sequence[Cell] = ()
    bar: Bar | None = None


@dataclass(frozen=True)
class CitedLine:
    reference: Reference
    cells: Sequence[Cell]
    bar: Bar | None = None


@dataclass(frozen=True)
class Heading:
    """`order` is a value of aria-sort, if the table is sorted by this column."""

    label: str
    href: str
    order: str
    detail: str


def line_of(
    board: Board, entry: BoardEntry, rank: int | None, span: tuple[int, int] | None = None, **more: Any
) -> Line:
    return Line(entry, link(board, "entry", entry.submission), Place.of(rank, span), **more)


def rivalry_links(board: Board, rivalry: Rivalry | None) -> dict[str, Any] | None:
    """Each rival leads to its comparison with the subject."""
    if rivalry is None:
        return None
    subject = rivalry.subject.entry.submission
    rivals = [(each, link(board, "compare", entry=[subject, each.entry.submission])) for each in rivalry.rivals]
    return {"subject": rivalry.subject, "rivals": rivals, "others": rivalry.others}


def on_board(board: Board, value: float | None, metric: Metric) -> str:
    """A score as a board prints it: rounded, unless the benchmark's official board gives every digit."""
    return score(value, metric) if board.edition.scorer.publishes_digits else brief(value, metric)


def board_table(
    board: Board,
    entries: Sequence[BoardEntry],
    ranges: Ranges,
    references: Sequence[Reference],
    selection: Selection,
    pickable: bool,
    inert: bool = False,
) -> dict[str, Any]:
    """The parts of `table.html`. An `inert` table cannot be sorted."""
    key, ranked = board.ranked_by.key, board.ranking.ranked_count
    sampled = (
        board.ranking.listed[place].scores[key] for place in sorted({*range(ranked)[:_SAMPLED], *range(ranked)[-1:]})
    )
    published = (each.scores.get(key) for each in references_of(board) if not each.split)
    scale = Scale.of_ranking(list(sampled), published, board.ranked_by)
    contested = isinstance(ranges, Standings) and bool(ranges) and ranges[board.ranking.listed[0]][1] > 1

    def line(entry: BoardEntry) -> str:
        place = Place.of(board.ranking.rank(entry), ranges.get(entry))
        if contested and isinstance(ranges, Standings):
            place = replace(place, medal="contender" * ranges.is_with_leader(entry))
        best = tuple(board.is_best(entry, metric) for metric in board.metrics)
        return f'<tr><td class="rank">{_rank(place)}</td>{_row(board, entry, best, scale, pickable)}</tr>\n'

    chosen = tuple(map(references_of(board).index, references))
    around = _around(board, chosen, selection, scale, pickable, inert, bool(ranges))
    return around | {
        "rows": mark_safe("".join(map(line, entries))),
        "roomy": len(board.metrics) + len(board.entry_fields) == 1,
    }


@whatever_the_entries
def _around(
    board: Board,
    cited: tuple[int, ...],
    selection: Selection,
    scale: Scale,
    pickable: bool,
    inert: bool,
    ranged: bool,
) -> dict[str, str]:
    """The headings, and the published results, which `cited` has the positions of."""

    def heading(name: str, label: str, natural: str, other: str, detail: str = "") -> Heading:
        now = selection.sort or "rank"
        sort = f"-{name}" if now == name else "" if name == "rank" else name
        order = {name: natural, f"-{name}": other}.get(now, "")
        return Heading(label, link(board, "board", **replace(selection, sort=sort).query), order, detail)

    rising, falling = ("ascending", "descending"), ("descending", "ascending")
    lines = cite(board, (references_of(board)[each] for each in cited))
    context = {
        "inert": inert,
        "scale": scale,
        "plotted": board.metrics.index(board.ranked_by) + 1,
        "pickable": pickable,
        "ranged": ranged,
        "columns": 4 + len(board.metrics) + len(board.entry_fields) + pickable,
        "headings": {
            "rank": heading("rank", "Rank", *rising),
            "name": heading("name", "System", *rising),
            "organisation": heading("organisation", "organisation", *rising),
            "fields": [(each.type, heading(each.name, each.label, *rising)) for each in board.entry_fields],
            "date": heading("date", "Date", *falling),
            "metrics": [
                heading(
                    each.key, _label(board, each), *(rising if each.lower_is_better else falling), _detail(board, each)
                )
                for each in board.metrics
            ],
        },
        "cited": [replace(line, bar=scale.bar(line.reference.scores.get(board.ranked_by.key))) for line in lines],
    }
    return {
        "head": render_to_string("boards/table_head.html", context),
        "cited": render_to_string("boards/table_cited.html", context) if lines else "",
    }


def _label(board: Board, metric: Metric) -> str:
    """The page says that scores are in percent only if all are."""
    needs_unit = metric.in_percent and metric in board.edition.shown_scores and not board.edition.in_percent
    return f"{metric.label} (%)" if needs_unit else metric.label


def _detail(board: Board, metric: Metric) -> str:
    if metric.kind == "note":
        return "mean"
    if metric.key == MARKED.key:
        return f"on {counted(board.marked_questions, 'question')}"
    detail = "lower is better" if metric.lower_is_better else "95% interval" * board.edition.scored_by_item(metric)
    return f"macro average, {detail}" if board.is_macro else detail


@lru_cache(1024)
def _rank(place: Place) -> str:
    return render_to_string("boards/rank.html", {"place": place})


@whatever_the_entries
def _row(board: Board, entry: BoardEntry, best: tuple[bool, ...], scale: Scale, pickable: bool) -> str:
    """A row without its rank, so that it can be reused when a new entry moves it down."""

    def cell(metric: Metric, top: bool) -> Cell:
        value, spread = entry.figure(metric.key), interval(entry.scores.get(metric.key), metric)
        return Cell(on_board(board, value, metric), spread, top, exact=score(value, metric))

    printed = list(map(cell, board.metrics, best))
    total, plotted = entry.scores.get(board.ranked_by.key, {}), board.metrics.index(board.ranked_by) + 1
    line = line_of(board, entry, None, cells=printed, bar=scale.bar(entry.value, total.get("low"), total.get("high")))
    answers = [(each.type, plain(each.held(entry.field_values))) for each in board.entry_fields]
    context = {"line": line, "entry": entry, "plotted": plotted, "pickable": pickable, "answers": answers}
    entered = [(name, link(board, "board", sub_track=name)) for name in entry.entered_only]
    return render_to_string("boards/row.html", context | {"entered": entered, "board": board})


def cite(board: Board, references: Iterable[Reference]) -> list[CitedLine]:
    """Published figures are printed with the digits that they were published with."""
    return [
        CitedLine(each, [Cell(_as_published(each.scores.get(metric.key), metric)) for metric in board.metrics])
        for each in references
    ]


def _as_published(value: float | None, metric: Metric) -> str:
    return "–" if value is None else str(round(float(value), max(metric.digits, 3)))
