"""Whom an entry cannot be told from, by name. The leader's rivals are a board's headline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.text import get_text_list

from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.ranges import ranges_of

_NAMED = 4


@dataclass(frozen=True)
class Mention:
    """`which` tells it from others of its name, where that is needed."""

    entry: BoardEntry
    which: str

    def __str__(self) -> str:
        return self.entry.name + self.which


@dataclass(frozen=True)
class Rivalry:
    """`rivals` are the best of those that cannot be told from the `subject`, and there are `more`."""

    subject: Mention
    rivals: list[Mention]
    more: int

    @property
    def others(self) -> str:
        return f"{self.more:,} other{'s' * (self.more > 1)}" if self.more else ""

    def __str__(self) -> str:
        """As a headline."""
        if not self.rivals:
            return f"{self.subject} leads, and is significantly ahead of every other entry."
        names = get_text_list([*map(str, self.rivals), *filter(None, [self.others])], "and")
        return f"{self.subject} is listed first, but cannot be told from {names}."


def rivalry_of(board: Board, entry: BoardEntry) -> Rivalry | None:
    """None if it has no range, or is alone."""
    standings = ranges_of(board)
    if len(standings) < 2 or entry not in standings:
        return None
    best, worst = standings[entry]
    subject, *rivals = mentions(board, [entry, *standings.rivals(entry, _NAMED)])
    return Rivalry(subject, rivals, worst - best - len(rivals))


def headline_of(board: Board) -> Rivalry | None:
    return rivalry_of(board, board.ranking.listed[0]) if board.ranking.listed else None


def mentions(board: Board, entries: Sequence[BoardEntry]) -> list[Mention]:
    """Names for listed entries. An anonymous or repeated name gets its rank, or its row if the rank is shared too."""
    names, ranks = Counter(entry.name for entry in entries), Counter((e.name, e.order[0]) for e in entries)

    def which(entry: BoardEntry) -> str:
        if ranks[entry.name, entry.order[0]] > 1:
            return f" (row {(board.ranking.place(entry) or 0) + 1})"
        return f" (rank {board.ranking.rank(entry)})" if entry.anonymous or names[entry.name] > 1 else ""

    return [Mention(entry, which(entry)) for entry in entries]
