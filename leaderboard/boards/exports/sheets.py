"""A board as rows and columns: all its metrics, its systems by slices, or its ranking on one slice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from grading.scorers.base import Dimension
from grading.statistics import Metric, Total
from grading.statistics.marked import MARKED, SIMULATED
from leaderboard.benchmarks.entry_fields import EntryField, plain
from leaderboard.boards.analysis.rivals import headline_of
from leaderboard.boards.analysis.slices import (
    Cells,
    best_of_slices,
    listing_for,
    ranking_on,
    shown_slices,
    sliced_entries,
    slices_of,
)
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.ranges import ranges_of
from leaderboard.boards.ranking.selection import Selection, select
from leaderboard.web.formatting import NOT_ENTERED, interval, span_text

ALL = ""
"""The key of the column that has the score on all questions, beside those of slices."""


@dataclass(frozen=True)
class Column:
    """`best` is as `Metric.order` gives it. A `brief` column is one of many, with few digits and no intervals."""

    key: str
    label: str
    metric: Metric
    best: float | None
    brief: bool = False


@dataclass(frozen=True)
class SheetRow:
    entry: BoardEntry
    rank: int | None
    span: tuple[int, int] | None
    totals: Mapping[str, Total]

    @property
    def name(self) -> str:
        entry = self.entry
        how = " (reported)" * entry.reported + " (through an API)" * (entry.kind == "api")
        ensemble = " (ensemble)" * (entry.ensemble and "(ensemble" not in entry.name.casefold())
        return entry.name + "*" * entry.trained_on_dev + ensemble + how

    @property
    def range(self) -> str:
        return span_text(self.span)

    def answer(self, field: EntryField) -> str:
        return plain(field.held(self.entry.field_values)) or "–"

    def figure(self, column: Column) -> tuple[str, str, bool]:
        """A score and its interval as they are printed, and whether it is the board's best."""
        if (total := self.totals.get(column.key)) is None:
            entered = self.entry.entered_only
            return NOT_ENTERED if entered and column.key not in entered else "–", "", False
        metric, value = column.metric, total["value"]
        spread = "" if column.brief else interval(total, metric)
        return metric.text(value, brief=column.brief), spread, metric.order(value) == column.best


@dataclass(frozen=True)
class Sheet:
    """With a `dimension`, the columns are its slices. With a `slice` too, the rows are ranked on that one."""

    board: Board
    columns: list[Column]
    rows: list[SheetRow]
    dimension: Dimension | None = None
    slice: str = ""

    @property
    def has_ranges(self) -> bool:
        return any(row.span for row in self.rows)

    @property
    def caption(self) -> str:
        board, edition = self.board, self.board.edition
        cohort = f", {edition.scorer.cohort_label.lower()} {board.cohort_label}" if board.cohort else ""
        share = (", private share" if board.final else ", public share") if edition.private_percent else ""
        metrics = list(dict.fromkeys(each.metric for each in self.columns if each.metric.kind != "note"))
        what = "Scores"
        if self.dimension:
            what = f"{board.ranked_by.label} " + (
                f"on {self.slice}" if self.slice else f"by {self.dimension.label.lower()}"
            )
        units = " in percent" * all(each.in_percent for each in metrics)
        spread = any(row.figure(column)[1] for row in self.rows for column in self.columns[:1])
        from_the_top = [row.entry for row in self.rows] == board.ranking.listed[: len(self.rows)]
        sentences = [
            f"{edition.track}{cohort}{board.sub_track and f', {board.sub_track}'}{share}.",
            f"Late entries, made after {missed.phase_name} closed." if (missed := edition.late_for) else "",
            f"{what}{units}{', with 95% intervals' * spread}.",
            f"Overall scores are macro averages by {edition.division_label.lower()}."
            * (board.is_macro and not self.slice),
            *(f"{each.label}: lower is better." for each in metrics if each.lower_is_better),
            f"Ranked by {board.ranked_by.label} until the judge has loaded." * edition.ranking_awaits_judge,
            f"People marked {board.marked_questions:,} questions, and that corrects an automatic score on all."
            * (MARKED in metrics),
            f"The marks of {board.marked_questions:,} questions are simulated." * (SIMULATED in metrics),
            "The range is the ranks that chance could explain." * self.has_ranges,
            str(headline_of(board) or "") * (self.has_ranges and from_the_top),
            "* Trained on the dev set." * any(row.entry.trained_on_dev for row in self.rows),
            f"Reported scores, measured on {edition.settings['test_set']}; {edition}."
            if edition.is_reported
            else f"Dataset {edition.version}, {edition}, signature {edition.signature}",
        ]
        return " ".join(filter(None, sentences))


def overall_sheet(board: Board, entries: Sequence[BoardEntry]) -> Sheet:
    ranges = ranges_of(board)
    rows = [
        SheetRow(entry, board.ranking.rank(entry), ranges.get(entry), _noted(entry) | dict(entry.scores))
        for entry in entries
    ]
    return Sheet(board, [Column(each.key, each.label, each, board.best(each)) for each in board.metrics], rows)


def sliced_sheet(board: Board, selection: Selection, dimension: Dimension, name: str = "") -> Sheet:
    """`board` is of the public share. Entries that have no slices are left out."""
    metric, entries = board.ranked_by, select(board, replace(selection, top=None))
    if name:
        ranking = {each.entry.submission: each for each in ranking_on(board, dimension, name)}
        entries = select(listing_for(board, dimension, name), replace(selection, top=None))
        chosen = dict.fromkeys(entry.submission for entry in entries)
        rows = [
            SheetRow(each.entry, each.rank, None, {name: vars(each.score)})
            for key in (chosen if selection.sort else ranking)
            if key in chosen and (each := ranking.get(key))
        ]
        best = metric.order(metric.best(each.score.value for each in ranking.values()))
        return Sheet(board, [Column(name, name, metric, best)], rows[: selection.top], dimension, name)
    entries = sliced_entries(board, dimension, entries)[: selection.top]
    cells, bests = slices_of(board.edition, dimension, entries), best_of_slices(board, dimension)
    columns = [Column(ALL, "All", metric, board.best(metric), brief=True)]
    columns += [
        Column(key, key, metric, metric.order(bests.get(key)), True) for key in shown_slices(board, dimension.key)
    ]
    rows = [
        SheetRow(
            each,
            board.ranking.rank(each),
            None,
            ({ALL: each.scores[metric.key]} if each.scores else {}) | _totals(cells[each.evaluation_id]),
        )
        for each in entries
    ]
    return Sheet(board, columns, rows, dimension)


def _noted(entry: BoardEntry) -> dict[str, Any]:
    return {key: {"value": value, "low": None, "high": None} for key, value in entry.notes.items()}


def _totals(cells: Cells) -> dict[str, Total]:
    return {name: vars(each) for name, each in cells.items()}
