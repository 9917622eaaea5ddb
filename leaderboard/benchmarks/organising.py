"""Creating and changing benchmarks and tracks. Every change is logged."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from grading.problems import BadInput, error
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.safeguards import check_change

Addressed = TypeVar("Addressed", Benchmark, Track)


def check_may_create(user: User) -> None:
    if not (user.is_organiser or user.is_superuser):
        raise PermissionDenied("Only organisers create benchmarks. Ask the site's operator to make you one.")


@transaction.atomic
def create_benchmark(actor: User, fields: Mapping[str, Any]) -> Benchmark:
    check_may_create(actor)
    benchmark = _created(Benchmark(**fields))
    benchmark.organisers.add(actor)
    audit.record(actor, benchmark, "Created the benchmark.")
    return benchmark


@transaction.atomic
def change_benchmark(actor: User, benchmark: Benchmark, fields: Mapping[str, Any]) -> None:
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
    track = _created(Track(benchmark=benchmark, **fields))
    audit.record(actor, benchmark, f"Created the track {track.title}.")
    return track


@transaction.atomic
def change_track(actor: User, track: Track, fields: Mapping[str, Any], confirmed: Collection[str] = ()) -> None:
    """Raises `BadInput`, or `Unconfirmed` with the keys to pass as `confirmed`."""
    track = lock_track(track.pk)
    check_change(track, fields, confirmed)
    if changes := audit.apply(track, fields):
        audit.record(actor, track.benchmark, f"Changed the track {track.title}.", changes)


def _created(row: Addressed) -> Addressed:
    try:
        row.save()
    except IntegrityError:
        raise BadInput(error("That address has just been taken.", "slug")) from None
    return row


def lock_benchmark(benchmark: Benchmark) -> Benchmark:
    return Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)
