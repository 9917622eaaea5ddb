"""One entry in detail: its slices, its grid of two dimensions, and whether it agrees with itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grading.scorers.base import Dimension
from grading.statistics import Estimate, estimate
from leaderboard.boards.analysis.slices import Cells, dimensions_within, shown_slices
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.item_scores import item_scores, share_of
from leaderboard.submissions.results import slice_rows


@dataclass(frozen=True)
class Grid:
    """`cells` goes by a row's name, then a column's."""

    rows: Dimension
    columns: Dimension
    cells: dict[str, Cells]


@dataclass(frozen=True)
class Agreement:
    """Over the questions that were asked more than once, such as in several languages.

    `same` is how often an item and another version of it are both right or both wrong, in percent. `by_chance` is
    what that would be if the versions had nothing to do with each other.
    """

    same: Estimate
    by_chance: float
    questions: int
    always_right: int
    mixed: int
    always_wrong: int


@dataclass(frozen=True)
class Profile:
    slices: dict[Dimension, Cells]
    grid: Grid | None
    agreement: Agreement | None


def profile_of(board: Board, entry: BoardEntry) -> Profile:
    """Of the ranking metric, on the board's share. It is empty while slices are hidden, and for a partial entry."""
    edition = board.edition
    smallest = edition.disclosure.smallest_slice
    if smallest is None or entry.entered_only or (values := item_scores(entry).get(board.ranked_by.key)) is None:
        return Profile({}, None, None)
    share = share_of(board)

    def cells(slices: dict[str, NDArray[np.intp]]) -> Cells:
        large = {name: rows for name, rows in slices.items() if len(rows) >= smallest}
        return board.ranked_by.by_slice(values, share.clusters, large)

    def within(rows: NDArray[np.intp], dimension: str) -> Cells:
        mask = np.zeros_like(share.mask)
        mask[rows] = True
        return cells(slice_rows(edition.version.test_digest, dimension, mask))

    dimensions = {dimension.key: dimension for dimension in dimensions_within(board)}
    slices = {dimension: cells(shown_slices(board, key)) for key, dimension in dimensions.items()}
    grid = None
    if edition.scorer.grid and dimensions.keys() >= set(edition.scorer.grid):
        down, across = edition.scorer.grid
        lines = {name: line for name, rows in shown_slices(board, down).items() if (line := within(rows, across))}
        grid = Grid(dimensions[down], dimensions[across], lines) if lines else None
    repeats = edition.scorer.versions_label and board.ranked_by.kind == "binary"
    return Profile(
        {dimension: found for dimension, found in slices.items() if found},
        grid,
        agreement(values[share.mask], share.clusters[share.mask], smallest) if repeats else None,
    )


def agreement(right: NDArray[np.float64], clusters: NDArray[np.intp], smallest: int) -> Agreement | None:
    """None if fewer than `smallest` items have another version."""
    sizes, hits = np.bincount(clusters), np.bincount(clusters, weights=right)
    repeated = sizes[clusters] > 1
    if repeated.sum() < smallest:
        return None
    right, clusters = right[repeated], clusters[repeated]
    alike = np.where(right > 0, hits[clusters], sizes[clusters] - hits[clusters]) - 1
    accuracy = float(right.mean())
    sizes, hits = sizes[sizes > 1], hits[sizes > 1]
    always, never = int((hits == sizes).sum()), int((hits == 0).sum())
    return Agreement(
        same=estimate(alike / (np.bincount(clusters)[clusters] - 1), clusters, binary=False),
        by_chance=100 * (accuracy**2 + (1 - accuracy) ** 2),
        questions=len(sizes),
        always_right=always,
        mixed=len(sizes) - always - never,
        always_wrong=never,
    )
