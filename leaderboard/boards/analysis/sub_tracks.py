"""Where one entry stands in each of a track's sub-tracks."""

from dataclasses import dataclass

from grading.statistics import Total
from leaderboard.boards.ranking.board import Board, Row, board_of
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.late import Missed, missed_by


@dataclass(frozen=True)
class Showing:
    """`row` is None where it has not entered."""

    board: Board
    row: Row | None

    @property
    def total(self) -> Total | None:
        return self.row.scores.get(self.board.ranked_by.key) if self.row else None


def showings_of(board: Board, entry: BoardEntry, *, public: bool = False) -> list[Showing]:
    """Each is on the final ranking if the entry is in that, unless `public`. A reported entry has none."""
    edition = board.edition

    def showing(name: str) -> Showing:
        apart = board_of(edition, board.cohort, public=public, sub_track=name)
        if apart.final and not apart.row_of(entry.submission):
            apart = board_of(edition, board.cohort, public=True, sub_track=name)
        return Showing(apart, apart.row_of(entry.submission))

    return [] if entry.reported else list(map(showing, edition.shown_sub_tracks(board.cohort)))


def places_missed(board: Board, entry: BoardEntry, *, public: bool = False) -> list[Missed]:
    """Where a late entry would have stood: on this board, or in each of its sub-tracks if it has no overall score."""
    places = [(board, entry)]
    if board.late and entry.entered_only:
        places = [(each.board, each.row.entry) for each in showings_of(board, entry, public=public) if each.row]
    return [missed for place in places if (missed := missed_by(*place))]
