"""A track's phases: which one an address means, and how a change to one bears on the others."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import Any

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When
from django.http import Http404
from django.utils import timezone

from leaderboard.benchmarks.models import Track

WHOLE_TRACK = ("title", "description", "time_zone", "needs_approval", "needs_verified_email", "entry_fields")
"""The fields that are the same in all of a track's phases."""

PUBLIC = ~Q(state=Track.State.DRAFT) & Q(edition__isnull=False)

Fields = Mapping[str, Any]


class UnknownPhase(Http404):
    """Its message names the phases, and only those that its reader may see."""

    def __init__(self, where: str, phase: str, names: list[str]) -> None:
        others = f"Its phases are {', '.join(names)}." if any(names) else "It has no phases."
        super().__init__(f"{where} has no phase {phase[:50]}. {others}")


def current_first(tracks: QuerySet[Track], phase: str = "") -> QuerySet[Track]:
    """The current phase is the last that has opened, even if it has closed since. Before any has, it is the first.

    Those that only organisers see come last, so that an address means the same to them as to everyone.
    """
    latest = Case(When(opens_at__gt=timezone.now(), then=F("position")), default=-1 - F("position"))
    named = [When(phase=phase, then=0)] if phase else []
    return tracks.order_by(Case(*named, When(PUBLIC, then=1), default=2), latest)


def each_once(tracks: QuerySet[Track], phase: str = "") -> QuerySet[Track]:
    """One row for each track, oldest track first: the phase named if it has that, and otherwise its current one."""
    same = Q(benchmark=OuterRef("benchmark"), slug=OuterRef("slug"))
    current = current_first(tracks.filter(same), phase).values("pk")[:1]
    oldest = Track.objects.filter(same).order_by("pk").values("pk")[:1]
    return tracks.filter(pk=Subquery(current)).order_by(Subquery(oldest))


def find(tracks: QuerySet[Track], benchmark: str, track: str) -> Track | None:
    """The track at an address: `main@evaluation`, or `main` for its current phase. Raises `UnknownPhase`."""
    if "\0" in benchmark + track:
        return None
    slug, _, phase = track.partition("@")
    # Sorted here: nearly every request runs this query, and Django is slow to compile an ordering of so many columns.
    found = sorted(tracks.filter(benchmark__slug=benchmark, slug=slug).order_by(), key=attrgetter("position"))
    if found[1:] and not phase:
        return current_first(tracks.filter(pk__in=[each.pk for each in found])).first()
    named = next((each for each in found if phase in ("", each.phase)), None)
    if named or not found:
        return named
    raise UnknownPhase(f"{benchmark}/{slug}", phase, [each.phase for each in found])


def load_sisters(tracks: list[Track]) -> None:
    """Fills in `sisters` for tracks of one benchmark, with one query in all."""
    if phased := [each for each in tracks if each.phase]:
        rows = sorted([phased[0], *phased[0].sisters], key=lambda each: (each.position, each.pk))
        for track in phased:
            track.sisters = [each for each in rows if each != track]


def knock_on(phases: list[Track], asked: Mapping[Track, Fields]) -> dict[Track, dict[str, Any]]:
    """The fields to set in each of a track's phases, for the changes that were asked of some.

    A phase's opening is stored, so that each row knows its own status. It stays at the close of the one before, unless
    it was set to a later time.
    """
    shared = {name: value for fields in asked.values() for name, value in fields.items() if name in WHOLE_TRACK}
    changes = {phase: {**asked.get(phase, {}), **shared} for phase in phases}
    for earlier, later in pairwise(phases):
        if closes := _close_of(earlier, changes[earlier], changes[later].get("opens_at", later.opens_at)):
            changes[earlier]["closes_at"] = closes
            changes[later]["opens_at"] = _opening_of(later, changes[later], earlier.closes_at, closes)
    return changes


def _close_of(phase: Track, fields: Fields, next_opens: datetime | None) -> datetime | None:
    closes: datetime | None = fields.get("closes_at", phase.closes_at)
    if fields.get("state", phase.state) == Track.State.CLOSED and (closes is None or closes > timezone.now()):
        return timezone.now()
    return closes or (next_opens if next_opens != phase.closes_at else None)


def _opening_of(phase: Track, fields: Fields, closed: datetime | None, closes: datetime) -> datetime:
    """When a phase opens, given that the close of the one before it moves from `closed` to `closes`."""
    if "opens_at" not in fields:
        return closes if phase.opens_at in (None, closed) else max(phase.opens_at or closes, closes)
    opens: datetime = fields["opens_at"] or closes
    # A form drops the seconds.
    return closes if timedelta(0) < closes - opens < timedelta(minutes=1) else opens
