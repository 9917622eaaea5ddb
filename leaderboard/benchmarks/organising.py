"""Creating and changing benchmarks and tracks. Every change is logged."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from grading.problems import BadInput, error
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.phases import WHOLE_TRACK, Fields, knock_on
from leaderboard.benchmarks.safeguards import check_addresses, check_changes

Addressed = TypeVar("Addressed", Benchmark, Track)

_INHERITED = (
    "daily_quota",
    "total_quota",
    "accepts_files",
    "accepts_bundles",
    "bundle_mib",
    "run_minutes",
    "run_memory_mib",
    "needs_review",
)


def check_may_create(user: User) -> None:
    if not (user.is_organiser or user.is_superuser):
        raise PermissionDenied("Only organisers create benchmarks. Ask the site's operator to make you one.")


def check_no_lookalike(others: QuerySet[Any], slug: str) -> None:
    """A new address must differ by more than case: it could pass for the other, or overwrite it in an archive."""
    if taken := others.filter(slug__iexact=slug).exclude(slug=slug).first():
        raise BadInput(error(f"The address {taken.slug} is taken, and {slug} differs from it only in case.", "slug"))


@transaction.atomic
def create_benchmark(actor: User, fields: Mapping[str, Any]) -> Benchmark:
    check_may_create(actor)
    check_no_lookalike(Benchmark.objects.all(), fields["slug"])
    benchmark = _created(Benchmark(**fields))
    benchmark.organisers.add(actor)
    audit.record(actor, benchmark, "Created the benchmark.")
    return benchmark


@transaction.atomic
def change_benchmark(actor: User | None, benchmark: Benchmark, fields: Mapping[str, Any]) -> None:
    if changes := audit.apply(lock_benchmark(benchmark), fields):
        audit.record(actor, benchmark, "Changed the benchmark.", changes)


@transaction.atomic
def add_organiser(actor: User | None, benchmark: Benchmark, user: User) -> None:
    if not lock_benchmark(benchmark).organisers.contains(user):
        benchmark.organisers.add(user)
        audit.record(actor, benchmark, f"Made {user.username} an organiser.")


@transaction.atomic
def remove_organiser(actor: User, benchmark: Benchmark, user: User) -> None:
    if not lock_benchmark(benchmark).organisers.contains(user):
        return
    if benchmark.organisers.count() == 1:
        raise BadInput("A benchmark keeps at least one organiser. Add another first.")
    benchmark.organisers.remove(user)
    audit.record(actor, benchmark, f"Removed {user.username} from the organisers.")


@transaction.atomic
def create_track(actor: User, benchmark: Benchmark, fields: Mapping[str, Any]) -> Track:
    check_no_lookalike(benchmark.tracks.all(), fields["slug"])
    track = _created(Track(benchmark=benchmark, **fields))
    audit.record(actor, benchmark, f"Created the track {track.title}.")
    return track


@transaction.atomic
def change_track(actor: User | None, track: Track, fields: Mapping[str, Any], confirmed: Collection[str] = ()) -> None:
    """Raises `BadInput`, or `Unconfirmed` with the keys to pass as `confirmed`."""
    change_phases(actor, {track: fields}, confirmed)


@transaction.atomic
def change_phases(actor: User | None, asked: Mapping[Track, Fields], confirmed: Collection[str] = ()) -> None:
    """`change_track` for several phases of one track at once, so that their dates need only fit together afterwards."""
    changes = knock_on(_lock_phases(next(iter(asked))), asked)
    check_changes(changes, confirmed)
    for phase, fields in changes.items():
        if changed := audit.apply(phase, fields):
            audit.record(actor, phase.benchmark, f"Changed the track {phase.full_title}.", changed)


@transaction.atomic
def add_phase(
    actor: User | None, track: Track, fields: Fields, confirmed: Collection[str] = (), position: int | None = None
) -> Track:
    """A new phase, last unless it has a `position`. A track without phases is first given a `phase` of its own.

    It has no test set yet. What `fields` leaves out of its quotas and limits is as in its neighbour.
    """
    phases = _lock_phases(track)
    position = len(phases) if position is None else min(position, len(phases))
    model = phases[max(position - 1, 0)]
    state = Track.State.DRAFT if model.state == Track.State.DRAFT else Track.State.OPEN
    inherited = {name: getattr(model, name) for name in (*WHOLE_TRACK, *_INHERITED)}
    added = Track(benchmark=model.benchmark, slug=model.slug, phase=fields.get("phase", ""), state=state, **inherited)
    phases.insert(position, added)
    check_addresses(phases)
    added.save()
    _renumber(phases)
    audit.record(actor, added.benchmark, f"Added the phase {added.phase} to {added.title}.")
    change_phases(actor, {added: fields}, confirmed)
    added.refresh_from_db()
    return added


@transaction.atomic
def remove_phase(actor: User | None, track: Track, *, with_entries: bool = False) -> None:
    """The other phases keep their dates and their test sets."""
    phases = _lock_phases(track)
    if track not in phases or not phases[1:]:
        raise BadInput("A track keeps at least one phase.")
    track = phases.pop(phases.index(track))
    if not with_entries and track.submissions.exists():
        raise BadInput(f"{track.phase_name} has entries, so it stays.")
    if (following := track.next_phase) and not track.keeps_test_set:
        audit.apply(following, {"keeps_test_set": False})
    track.admissions.update(track=phases[0])
    audit.record(actor, track.benchmark, f"Removed the phase {track.phase} from {track.title}.")
    track.delete()
    _renumber(phases)


def _lock_phases(track: Track) -> list[Track]:
    # Queried twice, since a phase may have been added while the first query waited for its locks.
    list(track.phases.select_for_update(no_key=True))
    return list(track.phases.select_for_update(no_key=True))


def _renumber(phases: list[Track]) -> None:
    for position, phase in enumerate(phases):
        audit.apply(phase, {"position": position})


def _created(row: Addressed) -> Addressed:
    try:
        row.save()
    except IntegrityError:
        raise BadInput(error("That address has just been taken.", "slug")) from None
    return row


def lock_benchmark(benchmark: Benchmark) -> Benchmark:
    return Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)
