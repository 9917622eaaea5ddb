"""Copying a track within its benchmark."""

from copy import copy

from django.db import transaction

from grading.problems import BadInput, error
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.benchmarks.organising import lock_benchmark
from leaderboard.revising.following import copy_version, scoring_of
from leaderboard.revising.regrading import prepare


@transaction.atomic
def copy_track(actor: User, track: Track, slug: str, title: str) -> Track:
    """A draft with its phases, rules, data and reference rows, and without its entries and teams. Returns the first."""
    if lock_benchmark(track.benchmark).tracks.filter(slug__iexact=slug).exists():
        raise BadInput(error("This benchmark already has a track at that address.", "slug"))
    audit.record(actor, track.benchmark, f"Copied the track {track.title} as {title}.")
    first, *_ = [_copy_phase(actor, phase, slug, title) for phase in track.phases]
    return first


def _copy_phase(actor: User, phase: Track, slug: str, title: str) -> Track:
    made = copy(phase)
    made.pk, made.edition, made.revealed_at = None, None, None
    made.slug, made.title, made.state = slug, title, Track.State.DRAFT
    made.save()
    if model := phase.edition:
        prepare(actor, Edition(track=made, version=copy_version(actor, made, model.version), **scoring_of(model)))
    for row in phase.references.all():
        row.pk, row.track, row.imported = None, made, False
        row.save()
    return made
