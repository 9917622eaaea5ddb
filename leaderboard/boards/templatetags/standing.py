"""What a submitter's page says of the board."""

from collections.abc import Sequence
from dataclasses import dataclass

from django import template

from leaderboard.benchmarks.models import Edition
from leaderboard.boards.analysis.mistakes import why_not_browsable
from leaderboard.boards.analysis.sub_tracks import places_missed
from leaderboard.boards.pages.links import link
from leaderboard.boards.pages.tables import Line, line_of
from leaderboard.boards.ranking.board import Board, board_of, rank_of
from leaderboard.boards.ranking.late import Missed
from leaderboard.boards.ranking.ranges import ranges_of
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import current_evaluation

register = template.Library()
register.filter("rank", rank_of)
register.filter("href", lambda board: link(board, "board"))


@dataclass(frozen=True)
class Standing:
    """`line` is None if the entry is not public."""

    board: Board
    board_href: str
    line: Line | None
    ranked: bool
    has_errors_page: bool
    missed: Sequence[Missed] = ()


@register.simple_tag
def standing_of(submission: Submission) -> Standing | None:
    evaluation = current_evaluation(submission)
    if evaluation.edition.state != Edition.State.PUBLISHED:
        return None
    board = board_of(evaluation.edition, submission.cohort)
    if board.final and not board.row_of(submission.pk):
        board = board_of(evaluation.edition, submission.cohort, public=True)
    row = board.row_of(submission.pk)
    line = line_of(board, row.entry, row.rank, ranges_of(board).get(row.entry)) if row else None
    ranked, missed = bool(row and row.rank), places_missed(board, row.entry) if row else ()
    return Standing(board, link(board, "board"), line, ranked, not why_not_browsable(evaluation), missed)
