"""A board's decision on each pair of entries. Rank ranges, the headline and medals all come from here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grading.statistics import Clusters, Decisions
from leaderboard.boards import cache
from leaderboard.boards.ranking.board import Board, Ranking
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.item_scores import on_share, share_of
from leaderboard.boards.ranking.marked import marked_errors, sample_of
from leaderboard.boards.ranking.paired import leading, paired_errors
from leaderboard.files import Damaged, StorageUnavailable

TESTED = 200
"""So many of the leading entries are tested against each other on their items. Totals decide every other pair."""

Ranges = Mapping[BoardEntry, tuple[int, int]]


@dataclass(frozen=True)
class Decision:
    """`winner` is "first", "second" or blank. A `paired` decision is the paired test's, with p below `level`."""

    winner: str
    level: float
    paired: bool


@dataclass(frozen=True, eq=False)
class Standings(Ranges):
    """The range of each ranked entry."""

    ranking: Ranking
    decisions: Decisions | None = None

    def __len__(self) -> int:
        return self.ranking.ranked_count if self.decisions else 0

    def __iter__(self) -> Iterator[BoardEntry]:
        return iter(self.ranking.listed[: len(self)])

    def __getitem__(self, entry: BoardEntry) -> tuple[int, int]:
        if (place := self._place(entry)) is None or not self.decisions:
            raise KeyError(entry)
        best, worst = self.decisions.ranges[place].tolist()
        return best, worst

    @property
    def nbytes(self) -> int:
        return 64 * len(self) + 6 * TESTED**2

    def rivals(self, entry: BoardEntry, most: int | None = None) -> list[BoardEntry]:
        """The entries that do not differ significantly from this one, best first."""
        if (place := self._place(entry)) is None or not self.decisions:
            return []
        level = np.flatnonzero(self.decisions.against(place) == 0)
        return [self.ranking.listed[each] for each in level[level != place][:most].tolist()]

    def between(self, first: BoardEntry, second: BoardEntry) -> Decision | None:
        ours, theirs = self._place(first), self._place(second)
        if ours is None or theirs is None or not self.decisions:
            return None
        winner = ("", "first", "second")[self.decisions.against(ours)[theirs]]
        return Decision(winner, self.decisions.level, bool(np.isin([ours, theirs], self.decisions.tested).all()))

    def is_with_leader(self, entry: BoardEntry) -> bool:
        """Whether it is the first entry, or cannot be told from that."""
        return (place := self._place(entry)) is not None and not self._against_leader[place]

    @cached_property
    def _against_leader(self) -> NDArray[np.int8]:
        return self.decisions.against(0) if self.decisions else np.empty(0, np.int8)

    def _place(self, entry: BoardEntry) -> int | None:
        place = self.ranking.place(entry)
        return place if place is not None and place < len(self) else None


def ranges_of(board: Board) -> Standings:
    """Empty while storage is down or the test set is damaged, so that the board is still served."""
    try:
        return _standings(board)
    except (StorageUnavailable, Damaged):
        return Standings(board.ranking)


@cache.latest
def _standings(board: Board) -> Standings:
    ranking = board.ranking
    if not ranking.ranked_count or not board.scored_by_item:
        return Standings(ranking)
    totals, errors = ranking.figures.T
    leaders = leading(board, TESTED)
    paired = (marked_errors if board.edition.ranks_by_marks else paired_errors)(board, list(leaders.values()))
    whole = ~np.isnan(paired.diagonal())
    tested, paired = np.fromiter(leaders, np.intp)[whole], paired[whole].compress(whole, axis=1)
    return Standings(ranking, board.ranked_by.decide(totals.round(9), errors, tested, paired, _clusters(board)))


@cache.whatever_the_entries
def _clusters(board: Board) -> Clusters:
    if board.edition.ranks_by_marks:
        return sample_of(board).clusters
    share = share_of(board)
    return on_share(board, board.ranked_by).sizes(share.clusters[share.mask])
