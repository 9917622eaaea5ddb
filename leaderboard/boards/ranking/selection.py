"""Searching, filtering and sorting a board. Pages, exports and the API all go through here."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from grading.problems import BadInput
from grading.reading.report import quote
from grading.statistics import Metric
from leaderboard.boards.cache import until_changed
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.declared import Filters, passes, sort_key
from leaderboard.boards.ranking.entries import BoardEntry, best_of_each_team
from leaderboard.boards.ranking.folding import folded
from leaderboard.boards.ranking.references import Reference, references_of
from leaderboard.submissions.models import Submission

LONGEST_SEARCH = 200


@dataclass(frozen=True)
class Selection:
    """`sort` is rank, name, organisation, date or a metric's key. Best, A and newest come first; "-" turns it round.

    With `per` set to "team", a team has one row. `top` keeps only so many rows. An entry field's name
    is a `sort` too, and `declared` filters by such fields.
    """

    search: str = ""
    kind: str = ""
    sort: str = ""
    per: str = ""
    top: int | None = None
    declared: Filters = ()

    @property
    def query(self) -> dict[str, str]:
        fixed = {"q": self.search, "kind": self.kind, "sort": self.sort, "per": self.per, "top": str(self.top or "")}
        return fixed | dict(self.declared)


def select(board: Board, selection: Selection) -> list[BoardEntry]:
    """Entries keep their ranks on the whole board, and stay in that order where the sort leaves a tie."""
    if selection.kind not in ("", *Submission.Kind.values):
        kinds = ", ".join(Submission.Kind.values)
        raise BadInput(f"{quote(selection.kind)} is not a kind of entry. Choose one of: {kinds}.")
    if len(selection.search) > LONGEST_SEARCH:
        raise BadInput(f"A search has at most {LONGEST_SEARCH} characters.")
    if selection.per not in ("", "team"):
        raise BadInput(f'There is no row for each {quote(selection.per)}. Choose "team".')
    listed = board.ranking.listed
    return listed if selection == Selection() else [listed[place] for place in _places(board, selection)]


def select_references(board: Board, selection: Selection) -> list[Reference]:
    """The published results that the search finds, by their system or their source."""
    words = folded(selection.search).split()
    return [
        each for each in references_of(board) if all(word in folded(f"{each.system} {each.source}") for word in words)
    ]


@until_changed
def _places(board: Board, selection: Selection) -> "array[int]":
    """Positions in `listed`, which take less cache than entries. An entry with no value to sort by comes last."""
    listed = board.ranking.listed
    places: Sequence[int] = range(len(listed))
    if selection.kind:
        places = [place for place in places if listed[place].kind == selection.kind]
    for word in folded(selection.search).split():
        places = [place for place in places if word in listed[place].words]
    for name, typed in selection.declared:
        wanted = passes(board.entry_fields, name, typed)
        places = [place for place in places if wanted(listed[place])]
    if selection.per:
        # An anonymous entry keeps a row of its own, or the rows that vanished would say whose it is.
        best = set(
            best_of_each_team([listed[p] for p in places], lambda each: each if each.anonymous else each.team_id)
        )
        places = [place for place in places if listed[place] in best]
    if selection.sort:
        keys = list(map(_sort_key(board, selection.sort.removeprefix("-")), listed))
        known = [place for place in places if keys[place] is not None]
        known.sort(key=keys.__getitem__, reverse=selection.sort.startswith("-"))
        places = known + [place for place in places if keys[place] is None]
    return array("i", places[: selection.top])


def _sort_key(board: Board, name: str) -> Callable[[BoardEntry], Any]:
    def best_first(metric: Metric) -> Callable[[BoardEntry], float | None]:
        return lambda entry: None if (figure := entry.figure(metric.key)) is None else metric.order(figure)

    keys: dict[str, Callable[[BoardEntry], Any]] = {
        "rank": lambda entry: None if entry.value is None else entry.order[0],
        "name": lambda entry: entry.words.partition("\t")[0],
        "organisation": lambda entry: folded(entry.affiliation) or None,
        "date": lambda entry: -entry.date.timestamp(),
        **{metric.key: best_first(metric) for metric in board.metrics},
        **{field.name: sort_key(field) for field in board.entry_fields},
    }
    if name not in keys:
        raise BadInput(f"This board cannot be sorted by {quote(name)}. Choose one of: {', '.join(keys)}.")
    return keys[name]
