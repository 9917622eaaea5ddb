"""Where a late entry would have stood in the frozen ranking that it missed."""

from dataclasses import dataclass

from leaderboard.boards.ranking.board import Board, board_of
from leaderboard.boards.ranking.entries import BoardEntry

_COMPARED = (
    "signature",
    "private_percent",
    "chosen_metric",
    "ranks_by_marks",
    "cohort_keys",
    "sub_tracks",
    "macro_average",
)


@dataclass(frozen=True)
class Missed:
    board: Board
    rank: int


def missed_by(board: Board, entry: BoardEntry) -> Missed | None:
    """The rank is on the same share as `board`. None unless both phases score the same items in the same way."""
    ours, phase = board.edition, board.edition.late_for
    if phase is None or (theirs := phase.edition) is None or entry.value is None or ours.ranks_by_marks:
        return None
    theirs.track = phase
    alike = all(getattr(ours, name) == getattr(theirs, name) for name in _COMPARED)
    if not (alike and ours.version.test_digest == theirs.version.test_digest and theirs.disclosure.scores):
        return None
    frozen = board_of(theirs, board.cohort, public=not board.final, sub_track=board.sub_track)
    return Missed(frozen, frozen.ranking.rank_for(entry.order[0])) if frozen.final == board.final else None
