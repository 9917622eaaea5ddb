"""The published entries of an edition, as the public may know them, kept up to date in each process."""

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import F, Q, QuerySet

from grading.statistics import Metric
from grading.statistics.intervals import Floats
from leaderboard.benchmarks.entry_fields import Value
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.boards.cache import mirrored
from leaderboard.boards.changes import AROUND, Mark, changed_between
from leaderboard.boards.ranking.folding import folded
from leaderboard.files.memory import bytes_of
from leaderboard.queue.models import PENDING, Stage, State
from leaderboard.submissions.models import PARTIAL, Evaluation, Submission
from leaderboard.submissions.outcomes import Totals
from leaderboard.submissions.picks import finalists
from leaderboard.submissions.visibility import published

ANONYMOUS = "Anonymous"
ORDER = attrgetter("order")
_SENDER = attrgetter("team_id", "anonymous")
_TEAM = attrgetter("team_id", "cohort")


@dataclass(frozen=True, slots=True, eq=False)
class BoardEntry:
    """What an anonymous entry must not show is dropped as it is read, so no page, search or export can show it.

    `scores` are those of the share that is ranked, and `value` is the ranking metric's, if the entry has that yet.
    The fields after `value` are for ranking, searching and testing, and are never shown.
    """

    submission: UUID
    name: str
    team: str
    organisation: str
    paper_url: str
    code_url: str
    anonymous: bool
    ensemble: bool
    trained_on_dev: bool
    kind: str
    on_behalf: bool
    date: datetime
    cohort: str
    scores: Totals
    notes: Mapping[str, float]
    value: float | None

    evaluation_id: int
    team_id: int
    system_id: int
    items_file: str
    words: str
    order: tuple[float, datetime, int]
    system_key: int = 0
    """Equal for the entries of one team that have one name."""
    error: float = math.nan
    """The standard error of `value`, as its interval gives it."""
    picked: bool = False
    field_values: Mapping[str, Value] = field(default_factory=dict)
    """As stored. Only the answers to fields that the track still has are shown."""
    entered_only: tuple[str, ...] = ()
    """On the overall board, the sub-tracks of an entry that has not entered them all. It has no scores there."""

    @property
    def affiliation(self) -> str:
        """Its organisation, or else its team. Blank for a reported entry whose team was only named after it."""
        return self.organisation or ("" if self.reported and self.team.rstrip("* ") == self.name else self.team)

    @property
    def reported(self) -> bool:
        return self.kind == Submission.Kind.REPORTED

    @property
    def how(self) -> str:
        """How its scores came about, in words."""
        return _KIND_LABELS[self.kind] + (" by the organisers" if self.on_behalf and not self.reported else "")

    def figure(self, key: str) -> float | None:
        """A score or a note."""
        return self.scores[key]["value"] if key in self.scores else self.notes.get(key)


_KIND_LABELS = {kind.value: str(kind.label) for kind in Submission.Kind}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Entries of all cohorts, best first.

    `by_id` goes by the number of a submission's id, which hashes much faster than the id. `times` has each entry's
    date as a timestamp, and `figures` its value and error, so that charts and ranges need not visit every entry after
    every change. Since `around`, nothing but entries has changed.
    """

    mark: Mark
    entries: list[BoardEntry]
    by_id: dict[int, BoardEntry]
    times: "array[float]"
    figures: Floats = field(default_factory=lambda: figures_of([]))
    around: Mark | None = None

    @classmethod
    def of(cls, mark: Mark, entries: list[BoardEntry]) -> "Snapshot":
        entries = sorted(entries, key=ORDER)
        times = array("d", [entry.date.timestamp() for entry in entries])
        return cls(mark, entries, {entry.submission.int: entry for entry in entries}, times, figures_of(entries), mark)

    def after(self, mark: Mark, changed: Collection[UUID], fresh: list[BoardEntry]) -> "Snapshot":
        """A copy, since other threads may be reading this one."""
        entries, by_id, times, figures = self.entries[:], self.by_id.copy(), self.times[:], self.figures
        for submission in changed:
            if stale := by_id.pop(submission.int, None):
                place = bisect_left(entries, stale.order, key=ORDER)
                del entries[place], times[place]
                figures = np.delete(figures, place, axis=0)
        for entry in fresh:
            by_id[entry.submission.int] = entry
            place = bisect_left(entries, entry.order, key=ORDER)
            entries.insert(place, entry)
            times.insert(place, entry.date.timestamp())
            figures = np.insert(figures, place, figures_of([entry]), axis=0)
        return Snapshot(mark, entries, by_id, times, figures, mark if AROUND in changed else self.around)

    @property
    def nbytes(self) -> int:
        """Estimated from one entry, since the cache asks after every change."""
        return len(self.entries) * bytes_of(self.entries[:1])

    def of_cohort(self, cohort: str) -> "Snapshot":
        return self.cohorts.get(cohort) or self.of(self.mark, []) if cohort else self

    @cached_property
    def cohorts(self) -> dict[str, "Snapshot"]:
        entries = defaultdict(list)
        for entry in self.entries:
            entries[entry.cohort].append(entry)
        return {cohort: self.of(self.mark, each) for cohort, each in entries.items()}

    @cached_property
    def best_of_teams(self) -> list[BoardEntry]:
        return best_of_each_team(self.entries)

    @cached_property
    def best_named_and_anonymous(self) -> list[BoardEntry]:
        """Each team's best of both kinds. If an anonymous entry displaced a named one, that would reveal its team."""
        return best_of_each_team(self.entries, _SENDER)

    @cached_property
    def last_of_teams(self) -> list[BoardEntry]:
        last = {_SENDER(entry): entry for entry in sorted(self.entries, key=_when_sent)}
        return [entry for entry in self.entries if last[_SENDER(entry)] is entry]

    @cached_property
    def picks_of_teams(self) -> list[BoardEntry]:
        """Each team's picks, or its last entry if it has picked none."""
        picking = {entry.team_id for entry in self.entries if entry.picked}
        unpicked = {entry for entry in self.last_of_teams if entry.team_id not in picking}
        return [entry for entry in self.entries if entry.picked or entry in unpicked]

    def frozen(self, listing: str) -> "Snapshot":
        """For a closed phase, where each team has one place unless every entry is listed."""
        if listing == Track.Listing.ALL:
            return self
        if listing not in self._frozen:
            self._frozen[listing] = self.of(self.mark, _keeping_anonymity(self.entries, listing))
        return self._frozen[listing]

    @cached_property
    def _frozen(self) -> dict[str, "Snapshot"]:
        return {}

    def listed(self, listing: str) -> list[BoardEntry]:
        match listing:
            case Track.Listing.BEST:
                return self.best_named_and_anonymous
            case Track.Listing.LAST:
                return self.last_of_teams
            case Track.Listing.PICKED:
                return self.picks_of_teams
        return self.entries


def _when_sent(entry: BoardEntry) -> tuple[datetime, int]:
    return entry.order[1:]


def figures_of(entries: Sequence[BoardEntry]) -> Floats:
    return np.array([(entry.value, entry.error) for entry in entries], np.float64).reshape(-1, 2)


def snapshot_of(edition: Edition, *, final: bool, sub_track: str = "", partial: bool = False) -> Snapshot:
    """As the database has it now. One query finds that nothing has changed; otherwise what has changed is read again.

    Only a `final` snapshot holds anything of the private share. It is read whole, since one entry's fall lifts another.
    The entries of only some sub-tracks are not in the overall one, but in one of their own, which is `partial`.
    """

    def follow(held: Snapshot | None, mark: Mark) -> Snapshot:
        changed = changed_between(edition.track_id, held.mark, mark) if held and not final else None
        entries = _read(edition, final, changed, sub_track, partial)
        return Snapshot.of(mark, entries) if held is None or changed is None else held.after(mark, changed, entries)

    return mirrored(edition, final, follow, (sub_track, partial))


@lru_cache(512)
def _graded(final: bool, sub_track: str, partial: bool) -> QuerySet[Any]:
    """Building this query takes longer than running it for a new entry."""
    graded = Q(state=State.SCORED) | Q(state__in=PENDING, stage=Stage.JUDGE)
    evaluations = Evaluation.objects.filter(graded, published("submission__"))
    if sub_track:
        evaluations, of = evaluations.filter(sub_tracks__name=sub_track), "sub_tracks__"
    else:
        evaluations, of = evaluations.filter(PARTIAL if partial else ~PARTIAL), ""
    figures = {"totals": F(of + ("private_scores" if final else "scores")), "noted": F(f"{of}notes")}
    return evaluations.values("id", "submission_id", "items_file", *["entered"] * partial, **figures, **_JOINED)


def _read(
    edition: Edition, final: bool, only: Collection[UUID] | None, sub_track: str, partial: bool
) -> list[BoardEntry]:
    rows = _graded(final, sub_track, partial).filter(
        edition=edition.pk, **({} if only is None else {"submission__in": only})
    )
    metric = edition.ranked_by
    if not final:
        return [_entry(row, metric) for row in rows]
    chosen = finalists(edition, sub_track)
    return _keeping_anonymity(
        [_entry(row, metric) for row in rows if row["submission_id"] in chosen], Track.Listing.BEST
    )


def _keeping_anonymity(entries: list[BoardEntry], listing: str) -> list[BoardEntry]:
    """For a ranking with one place for each team: drop its named entries if an anonymous one counts, and vice versa.

    A displaced entry's page says that its team has a better one, which would tie the anonymous entry to the named one.
    Picks displace nothing where all of them are listed.
    """
    by_score = listing == Track.Listing.BEST
    counting_last = sorted(entries, key=ORDER if by_score else _when_sent, reverse=by_score)
    anonymous = {_TEAM(each): each.anonymous for each in counting_last}
    picking = {_TEAM(each) for each in entries if each.picked and listing == Track.Listing.PICKED}
    return [each for each in entries if _TEAM(each) in picking or each.anonymous == anonymous[_TEAM(each)]]


_JOINED = {
    "team_name": F("submission__team__name"),
    "field_values": F("submission__system__field_values"),
    **{
        name: F(f"submission__system__{name}") for name in ("name", "organisation", "ensemble", "paper_url", "code_url")
    },
    **{
        name: F(f"submission__{name}")
        for name in (
            *("team_id", "system_id", "visibility", "trained_on_dev", "kind"),
            *("on_behalf", "created_at", "cohort", "picked"),
        )
    },
}


def _entry(row: Mapping[str, Any], metric: Metric) -> BoardEntry:
    named = row["visibility"] == Submission.Visibility.NAMED
    name, organisation, team = (row["name"], row["organisation"], row["team_name"]) if named else (ANONYMOUS, "", "")
    scores = row["totals"]
    value = scores[metric.key]["value"] if metric.key in scores else None
    return BoardEntry(
        submission=row["submission_id"],
        name=name,
        team=team,
        organisation=organisation,
        paper_url=web_address(row["paper_url"]) if named else "",
        code_url=web_address(row["code_url"]) if named else "",
        anonymous=not named,
        ensemble=row["ensemble"],
        trained_on_dev=row["trained_on_dev"],
        kind=row["kind"],
        on_behalf=row["on_behalf"],
        date=row["created_at"],
        cohort=row["cohort"],
        scores=scores,
        notes=row["noted"],
        value=value,
        evaluation_id=row["id"],
        team_id=row["team_id"],
        system_id=row["system_id"],
        items_file=row["items_file"],
        words=folded(f"{name}\t{organisation}\t{team}"),
        order=(metric.order(value), row["created_at"], row["id"]),
        field_values=row["field_values"] if named else {},
        entered_only=tuple(row.get("entered", ())),
        system_key=hash((row["team_id"], row["name"])),
        picked=row["picked"],
        error=math.nan if value is None else metric.error_in(scores[metric.key]),
    )


def web_address(url: str) -> str:
    """Only an address of a web page becomes a link."""
    return url if url[:8].lower().startswith(("https://", "http://")) else ""


def best_of_each_team(
    best_first: Sequence[BoardEntry], team: Callable[[BoardEntry], Hashable] = attrgetter("team_id")
) -> list[BoardEntry]:
    """Entries that are still to be judged stay, since any of them may turn out the best."""
    best = {team(entry): entry for entry in reversed(best_first)}
    return [entry for entry in best_first if entry.value is None or best[team(entry)] is entry]
