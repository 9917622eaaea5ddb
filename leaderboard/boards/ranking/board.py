"""A board: the ranking of one edition and cohort, built from its evaluations."""

import math
from bisect import bisect_left
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import TypeVar
from uuid import UUID

from django.http import Http404

from grading.problems import BadInput
from grading.scorers.base import Metric
from grading.statistics import SHARE
from grading.statistics.intervals import Floats
from leaderboard.accounts.requests import Viewer
from leaderboard.benchmarks.access import find_edition, phases_across, visible_benchmarks
from leaderboard.benchmarks.entry_fields import EntryField
from leaderboard.benchmarks.models import Benchmark, Edition, Track
from leaderboard.benchmarks.phases import UnknownPhase
from leaderboard.benchmarks.sub_tracks import find_sub_track
from leaderboard.boards import cache
from leaderboard.boards.changes import mark_of
from leaderboard.boards.ranking.entries import ORDER, BoardEntry, Snapshot, figures_of, snapshot_of
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import Totals
from leaderboard.submissions.predictions import cohort_key

T = TypeVar("T")


class NotEntered(BadInput):
    """A published entry is asked for in a sub-track that it has left out."""


@dataclass(frozen=True, slots=True)
class Row:
    """`rank` is None for an entry that lacks the ranking metric, such as one that is still to be judged."""

    rank: int | None
    entry: BoardEntry

    @property
    def submission(self) -> UUID:
        return self.entry.submission

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def scores(self) -> Totals:
        return self.entry.scores


class Ranking:
    """`listed` are the board's rows, and `eligible` all published entries. A `final` ranking has a row for each team.

    `counted` can set a record or rank across tracks: `eligible`, or `listed` where last entries or picks count.
    """

    def __init__(self, snapshot: Snapshot, listing: str, final: bool = False) -> None:
        self.mark, self.eligible, self.by_id = snapshot.mark, snapshot.entries, snapshot.by_id
        self.times, self.around, self._figures = snapshot.times, snapshot.around, snapshot.figures
        self.listed = snapshot.best_of_teams if final else snapshot.listed(listing)
        self.counted = self.listed if listing in (Track.Listing.LAST, Track.Listing.PICKED) else self.eligible
        self.ranked_count, self._lists_all = self._places_before(math.inf), self.listed is snapshot.entries

    def with_partial(self, listed: list[BoardEntry], by_id: Mapping[int, BoardEntry]) -> "Ranking":
        """Adds the entries of only some sub-tracks, unranked. They displace none of their teams' other entries."""
        if by_id:
            ranked = self.ranked_count
            self.listed = self.listed[:ranked] + sorted(self.listed[ranked:] + listed, key=ORDER)
            self.by_id = ChainMap(self.by_id, by_id)  # type: ignore[arg-type,assignment]
        return self

    def rank(self, entry: BoardEntry) -> int | None:
        """A listed entry's rank. Ties share one, and the ranks after them are skipped: 1, 2, 2, 4."""
        return None if entry.value is None else self._places_before(entry.order[0]) + 1

    @property
    def figures(self) -> Floats:
        """The value and error of each ranked entry."""
        return (self._figures if self._lists_all else figures_of(self.listed))[: self.ranked_count]

    @property
    def firsts(self) -> list[BoardEntry]:
        """Those that share the first place."""
        return list(takewhile(lambda entry: self.rank(entry) == 1, self.listed))

    def rank_for(self, order: float) -> int:
        """The rank that a score would have, as `Metric.order` gives it."""
        return self._places_before(order) + 1

    def _places_before(self, key: float) -> int:
        return bisect_left(self.listed, (key,), key=ORDER)

    def top(self, key: str, metric: Metric = SHARE) -> float | None:
        """The best score under a metric's key."""
        return metric.best(entry.scores[key]["value"] for entry in self.listed if key in entry.scores)

    def place(self, entry: BoardEntry) -> int | None:
        """Its position in `listed`."""
        place = bisect_left(self.listed, entry.order, key=ORDER)
        there = self.listed[place : place + 1]
        return place if there and there[0].order == entry.order else None

    def lists(self, entry: BoardEntry) -> bool:
        return self.place(entry) is not None


@dataclass(frozen=True)
class Board:
    """`final` says that it ranks on the private share. `populated` counts each cohort's published entries."""

    edition: Edition
    cohort: str
    final: bool
    ranking: Ranking
    populated: Mapping[str, int] = field(default_factory=dict)
    sub_track: str = ""

    @property
    def ranked_by(self) -> Metric:
        return self.edition.ranked_by

    @cached_property
    def stamp(self) -> cache.Stamp:
        return cache.Stamp(
            (cache.setting_of(self.edition), self.cohort, self.final, self.sub_track),
            self.ranking.mark,
            self.ranking.around,
        )

    @property
    def shown_scores(self) -> tuple[Metric, ...]:
        """A sub-track's board has no marked score: the marked sample is too small to slice."""
        return self.edition.score_metrics if self.sub_track else self.edition.shown_scores

    @property
    def is_macro(self) -> bool:
        return bool(self.edition.macro_average and not self.sub_track)

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """The scores, and the notes unless a model could spell hidden questions out in them."""
        edition = self.edition
        notes = () if edition.disclosure.questions_hidden else edition.metrics
        return *self.shown_scores, *(each for each in notes if each.kind == "note")

    @cached_property
    def entry_fields(self) -> tuple[EntryField, ...]:
        return self.edition.track.asked_fields

    @property
    def marked_questions(self) -> int:
        """How many questions of its share people mark."""
        return 0 if self.sub_track else self.edition.sample_counts.get(self.cohort, (0, 0))[self.final]

    @cached_property
    def _tops(self) -> dict[str, float]:
        """Each metric's best score. A secondary metric on which everyone scores 0 has none, so nothing is in bold."""
        tops = {each: self.ranking.top(each.key, each) for each in self.shown_scores if each != self.ranked_by}
        tops = {each: top for each, top in tops.items() if top or not each.in_percent or each.lower_is_better}
        return {
            each.key: each.order(top) for each, top in (tops | {self.ranked_by: self.ranking.listed[0].value}).items()
        }

    @property
    def scored_by_item(self) -> bool:
        """False where the ranking metric is only a total, which has no interval, tests or slices."""
        return self.edition.scored_by_item(self.ranked_by)

    @property
    def is_current(self) -> bool:
        return self.edition.pk == self.edition.track.edition_id

    @cached_property
    def late(self) -> bool:
        """Its entries came after an earlier phase had closed on the same test set."""
        return self.edition.late_for is not None

    @property
    def cohort_label(self) -> str:
        return next((each.label for each in self.edition.cohorts if each.key == self.cohort), "")

    @cached_property
    def rows(self) -> list[Row]:
        return [Row(self.ranking.rank(entry), entry) for entry in self.ranking.listed]

    def row_of(self, submission: UUID) -> Row | None:
        """Also for a published entry that is not listed because its team has a better one. That has no rank."""
        entry = self.ranking.by_id.get(submission.int)
        if entry is None:
            return None
        return Row(self.ranking.rank(entry) if self.ranking.lists(entry) else None, entry)

    def best(self, metric: Metric) -> float | None:
        """The best score, as `Metric.order` gives it."""
        return self._tops.get(metric.key) if self.ranking.listed else None

    def is_best(self, entry: BoardEntry, metric: Metric) -> bool:
        value = entry.figure(metric.key)
        return value is not None and metric.order(value) == self.best(metric)

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """Release 0.1's way to keep a result, by a key of the caller's. `cache.until_changed` needs none."""
        if (kept := cache.views.get((self.stamp, key))) is None:
            cache.views.put((self.stamp, key), kept := [work()])
        return kept[0]


def has_final_ranking(edition: Edition) -> bool:
    return bool(edition.private_percent) and edition.disclosure.private_scores


def board_of(
    edition: Edition, cohort: str = "", *, public: bool = False, organiser: bool = False, sub_track: str = ""
) -> Board:
    """`cohort` is as a person typed it; with none, it is the first.

    Once the private share is revealed this is the final ranking, unless `public` asks for the public share's.
    Where scores are shown only at the close, the board is empty until then, except for an `organiser`.
    """
    track = edition.track
    cohort = cohort_key(edition, cohort or edition.cohort_keys[0])
    final = has_final_ranking(edition) and not public
    sub_track = find_sub_track(edition, cohort, sub_track, organiser=organiser)
    if not (organiser or edition.disclosure.scores):
        # The mark changes with the log, to keep reference rows fresh. -1 keeps it apart from the organisers' board.
        empty = Snapshot.of(replace(mark_of(track.pk), last=-1), [])
        return Board(edition, cohort, final, Ranking(empty, track.listing), sub_track=sub_track)
    snapshot = snapshot_of(edition, final=final, sub_track=sub_track)
    populated = {key: len(each.entries) for key, each in snapshot.cohorts.items()} if cohort else {}
    ranking = _ranked(snapshot.of_cohort(cohort), track, final)
    if edition.sub_tracks and not sub_track:
        partial = snapshot_of(edition, final=False, partial=True)
        populated = dict.fromkeys(partial.cohorts if cohort else (), 0) | populated
        ranking = ranking.with_partial(*_partial_on(edition, cohort, final, partial.of_cohort(cohort)))
    return Board(edition, cohort, final, ranking, populated, sub_track)


def _partial_on(
    edition: Edition, cohort: str, final: bool, partial: Snapshot
) -> tuple[list[BoardEntry], Mapping[int, BoardEntry]]:
    """The partial entries that the overall board lists, and, by id, those that have a page on it."""
    if not partial.entries or (edition.track.listing == Track.Listing.ALL and not final):
        return partial.entries, partial.by_id
    shown = _listed_in_sub_tracks(edition, cohort, final)
    listed = [entry for entry in partial.entries if entry.evaluation_id in shown]
    return listed, {entry.submission.int: entry for entry in listed} if final else partial.by_id


@cache.until_changed
def _listed_in_sub_tracks(edition: Edition, cohort: str, final: bool) -> frozenset[int]:
    partial = snapshot_of(edition, final=False, partial=True).entries
    names = {name for entry in partial for name in entry.entered_only}
    rankings = (_ranking_of(edition, cohort, final, name) for name in names)
    return frozenset(entry.evaluation_id for ranking in rankings for entry in ranking.listed)


def _ranking_of(edition: Edition, cohort: str, final: bool, sub_track: str) -> Ranking:
    snapshot = snapshot_of(edition, final=final, sub_track=sub_track)
    return _ranked(snapshot.of_cohort(cohort), edition.track, final)


def _ranked(snapshot: Snapshot, track: Track, final: bool) -> Ranking:
    return Ranking(snapshot.frozen(track.listing) if track.is_frozen and not final else snapshot, track.listing, final)


def final_previews(edition: Edition, *, sub_tracks: bool = False) -> list[Board]:
    """For organisers: each cohort's final ranking, and those of its `sub_tracks`, were it revealed now."""
    boards = (
        Board(edition, key, True, _ranking_of(edition, key, True, name), sub_track=name)
        for key in edition.cohort_keys
        for name in ("", *edition.sub_tracks_of(key) * sub_tracks)
    )
    return [board for board in boards if board.ranking.listed]


def rank_of(submission: Submission, sub_track: str = "") -> int | None:
    """Its rank on its track's present board, or on a sub-track's, if it is listed there."""
    track = submission.track
    edition = track.edition
    if edition is None or submission.cohort not in edition.cohort_keys:
        return None
    edition.track = track
    if sub_track and sub_track not in edition.shown_sub_tracks(submission.cohort):
        return None
    row = board_of(edition, submission.cohort, sub_track=sub_track).row_of(submission.pk)
    return row.rank if row else None


def find_published_edition(viewer: Viewer, benchmark: str, track: str, number: int | None = None) -> Edition:
    """The track's present edition, or one that was its board earlier."""
    current = find_edition(viewer, benchmark, track)
    if number is None or number == current.number:
        return current
    editions = current.track.editions.filter(state=Edition.State.PUBLISHED).select_related("version")
    if (found := editions.filter(number=number).first()) is None:
        raise Http404(f"{benchmark}/{track} has published no edition {number}.")
    return found


def find_benchmark(viewer: Viewer, slug: str, phase: str = "") -> Benchmark:
    """One of `visible_benchmarks`. Raises `UnknownPhase` if none of its tracks has the `phase`."""
    if "\0" in slug + phase or (found := visible_benchmarks(viewer, phase).filter(slug=slug).first()) is None:
        raise Http404(f"There is no benchmark {slug}.")
    if phase and phase not in (names := [each.phase for each in phases_across(viewer, found)]):
        raise UnknownPhase(slug, phase, names)
    return found


def find_entry(edition: Edition, submission: UUID, *, public: bool = False, sub_track: str = "") -> tuple[Board, Row]:
    """A published entry and its board: the final one if it is on that, unless `public`."""
    cohort = edition.evaluations.filter(submission=submission).values_list("submission__cohort", flat=True).first()
    for share in (public, True) if cohort is not None else ():
        board = board_of(edition, cohort or "", public=share, sub_track=sub_track)
        if row := board.row_of(submission):
            return board, row
    if sub_track:
        overall, _ = find_entry(edition, submission, public=True)
        raise NotEntered(f"This entry has not entered {find_sub_track(edition, overall.cohort, sub_track)}.")
    raise Http404("This board has no such entry.")
