"""The items that a board is scored on, and an entry's score on each of them."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grading.scorers.base import ItemScores
from grading.statistics import Metric
from leaderboard.benchmarks.datasets import clusters_of
from leaderboard.benchmarks.sub_tracks import averaged, shares_in
from leaderboard.boards import cache
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.files import Damaged
from leaderboard.submissions.results import load_item_scores

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Share:
    """`mask` picks a board's items out of the test set. `clusters` has a code for every item of the set."""

    mask: NDArray[np.bool_]
    clusters: NDArray[np.intp]


@cache.whatever_the_entries
def share_of(board: Board) -> Share:
    """The private share for a final ranking, and otherwise the public one."""
    shares = shares_in(board.edition, board.cohort, board.sub_track)
    mask, clusters = shares.private if board.final else shares.public, clusters_of(board.edition.version.test_digest)
    if board.sub_track:
        # Numbered afresh, since what is kept of an entry for its tests is as long as the highest cluster's number.
        within, clusters = np.unique(clusters[mask], return_inverse=True)[1], np.zeros_like(clusters)
        clusters[mask] = within
    return Share(mask, clusters)


@cache.whatever_the_entries
def on_share(board: Board, metric: Metric) -> Metric:
    """The metric to total the board's items with: a macro average, if the edition has one."""
    return averaged(board.edition, metric, share_of(board).mask)


def item_scores(entry: BoardEntry) -> ItemScores:
    """On every item of the test set, the private share too. A reported entry has none."""
    return {key: np.asarray(values, np.float64) for key, values in readable_scores(entry.items_file, _stored).items()}


def readable_scores(name: str, load: Callable[[str], ItemScores] = load_item_scores) -> ItemScores:
    """Empty if the file is damaged. The entry's totals still stand."""
    try:
        return load(name) if name else {}
    except Damaged as damage:
        log.warning("%s `proctor doctor files` rebuilds it.", damage.particulars)
        return {}


@cache.item_arrays.keeps
def _stored(name: str) -> dict[str, NDArray[Any]]:
    """A result file is named by the lease that wrote it, so it never changes. Zeros and ones take a byte each."""
    scores = load_item_scores(name)
    return {
        key: flags if ((flags := values.astype(bool)) == values).all() else values for key, values in scores.items()
    }
