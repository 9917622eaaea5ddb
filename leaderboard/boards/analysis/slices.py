"""Where systems are ahead: their scores on slices of the public share, such as each language."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from django.db.models import Max, Min
from numpy.typing import NDArray

from grading.problems import BadInput
from grading.reading.report import quote
from grading.scorers.base import Cohort, Dimension
from grading.statistics import Estimate
from leaderboard.benchmarks.models import Edition
from leaderboard.boards.cache import until_changed
from leaderboard.boards.ranking.board import Board, board_of
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.item_scores import share_of
from leaderboard.submissions.models import SliceTotal
from leaderboard.submissions.results import slice_rows

Cells = dict[str, Estimate]


@dataclass(frozen=True)
class SliceRank:
    rank: int
    entry: BoardEntry
    score: Estimate


@dataclass(frozen=True)
class CohortBest:
    cohort: Cohort
    entry: BoardEntry
    slices: Cells


def shown_dimensions(edition: Edition) -> tuple[Dimension, ...]:
    if why_no_slices(edition):
        return tuple(each for each in edition.dimensions if each.key == edition.disclosure.sub_tracks)
    return edition.dimensions


def dimensions_within(board: Board, *entries: BoardEntry) -> tuple[Dimension, ...]:
    """The dimensions to slice these entries by. A partial entry has only its sub-tracks, and a sub-track the rest."""
    apart, partial = board.edition.sub_tracks, any(entry.entered_only for entry in entries)
    shown = shown_dimensions(board.edition)
    return tuple(each for each in shown if (not board.sub_track if each.key == apart else not partial))


def why_no_slices(edition: Edition) -> str:
    """Blank if they are shown."""
    if not edition.dimensions:
        return "This track's questions are not divided into slices."
    if edition.ranks_by_marks:
        return "This board is ranked by the marks of a sample, which is too small to slice."
    hidden = edition.disclosure.smallest_slice is None
    which = "other slices" if edition.sub_tracks else "slices"
    if hidden and edition.track.is_frozen:
        return f"A later phase hides the same labels, so this one's {which} are shown only when that closes."
    return f"This track's labels are hidden, so its {which} are shown only when it closes." * hidden


def find_dimension(edition: Edition, key: str) -> Dimension:
    """With no key, it is the first."""
    dimensions = shown_dimensions(edition)
    for dimension in dimensions:
        if key in ("", dimension.key):
            return dimension
    if reason := why_no_slices(edition):
        raise BadInput(reason)
    raise BadInput(f"There are no slices by {quote(key)}. Choose one of: {', '.join(d.key for d in dimensions)}.")


def shown_slices(board: Board, dimension: str) -> dict[str, NDArray[np.intp]]:
    """The row numbers of each slice of the board's share that is large enough to show."""
    smallest = board.edition.disclosure.smallest_of(dimension)
    if smallest is None:
        return {}
    slices = slice_rows(board.edition.version.test_digest, dimension, share_of(board).mask)
    return {name: rows for name, rows in slices.items() if len(rows) >= smallest}


def sliced_entries(
    board: Board, dimension: Dimension | None = None, among: Iterable[BoardEntry] | None = None
) -> list[BoardEntry]:
    """The ranked entries that were graded here. If the slices are the sub-tracks, partial entries too."""
    partial = dimension is not None and dimension.key == board.edition.sub_tracks
    entries = board.ranking.listed if among is None else among
    return [each for each in entries if each.items_file and (each.value is not None or (partial and each.entered_only))]


def listing_for(board: Board, dimension: Dimension, name: str) -> Board:
    """The board whose entries are ranked on a slice. A sub-track has its own, since it lists a team's best there."""
    if dimension.key != board.edition.sub_tracks:
        return board
    return board_of(board.edition, board.cohort, public=True, sub_track=name)


def slices_of(edition: Edition, dimension: Dimension, entries: Iterable[BoardEntry]) -> defaultdict[int, Cells]:
    """By each entry's `evaluation_id`."""
    found: defaultdict[int, Cells] = defaultdict(dict)
    for evaluation, name, total in _totals(edition, dimension, evaluation__in=[e.evaluation_id for e in entries]):
        found[evaluation][name] = total
    return found


@until_changed
def best_of_slices(board: Board, dimension: Dimension) -> dict[str, float]:
    """Each slice's best score on the whole board."""
    best = Min if board.ranked_by.lower_is_better else Max
    listed = [entry.evaluation_id for entry in sliced_entries(board, dimension)]
    totals = SliceTotal.objects.filter(dimension=dimension.key, evaluation__in=listed)
    return dict(totals.values_list("name").annotate(best("value")))


@until_changed
def ranking_on(board: Board, dimension: Dimension, name: str) -> list[SliceRank]:
    if name not in shown_slices(board, dimension.key):
        raise BadInput(f"This board shows no {dimension.label.lower()} called {quote(name)}.")
    totals = _totals(board.edition, dimension, name=name, evaluation__edition=board.edition.pk)
    scores = {evaluation: total for evaluation, _, total in totals}
    listed = (board.ranking.by_id.get(e.submission.int) for e in sliced_entries(listing_for(board, dimension, name)))
    scored = [(e, scores[e.evaluation_id]) for e in listed if e and e.evaluation_id in scores]
    scored.sort(key=lambda pair: (board.ranked_by.order(pair[1].value), pair[0].order[1:]))
    places = board.ranked_by.ranks([score.value for _, score in scored])
    return [SliceRank(place, *pair) for place, pair in zip(places, scored, strict=True)]


def best_of_cohorts(edition: Edition, dimension: Dimension) -> list[CohortBest]:
    """The leader of each cohort that has one, by slice. In cross-lingual EXAMS that is source by target language."""
    populated = board_of(edition, public=True).populated
    leaders = [
        (cohort, entry)
        for cohort in edition.cohorts
        if cohort.key in populated
        for entry in sliced_entries(board_of(edition, cohort.key, public=True))[:1]
    ]
    cells = slices_of(edition, dimension, (entry for _, entry in leaders))
    return [CohortBest(cohort, entry, cells[entry.evaluation_id]) for cohort, entry in leaders]


def _totals(edition: Edition, dimension: Dimension, **where: object) -> list[tuple[int, str, Estimate]]:
    smallest = edition.disclosure.smallest_of(dimension.key)
    if smallest is None:
        return []
    totals = SliceTotal.objects.filter(dimension=dimension.key, items__gte=smallest, **where)
    rows = totals.values_list("evaluation", "name", "value", "low", "high", "items")
    return [(row[0], row[1], Estimate(*row[2:])) for row in rows]
