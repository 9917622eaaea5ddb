"""The best score over time."""

import numpy as np

from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry


def record_setters(board: Board) -> list[BoardEntry]:
    """The entries that beat all before them, earliest first. Where the last entry or a pick counts, only those do."""
    ranking, entries = board.ranking, board.ranking.counted
    times = np.asarray(ranking.times if entries is ranking.eligible else [each.date.timestamp() for each in entries])
    # Entries come best first, so a record is earlier than everything above it.
    earliest = np.diff(np.minimum.accumulate(times), prepend=np.inf) < 0
    found = (entries[place] for place in np.flatnonzero(earliest)[::-1])
    return [entry for entry in found if entry.value is not None]
