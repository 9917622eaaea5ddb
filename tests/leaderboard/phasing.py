"""Tracks with phases, and a clock that is moved by moving their dates."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.organising import add_phase, change_track
from leaderboard.revising.regrading import follow
from leaderboard.submissions.models import Submission

# Fixed, so that a date is the same when a minute turns during a test.
_START = timezone.now().replace(second=0, microsecond=0)


def days(count):
    return _START + timedelta(days=count)


def phased(track, **later):
    """Makes the track a practice phase, and adds those named. Each lasts a day, and the last has no end."""
    change_track(None, track, {"phase": "practice", "closes_at": days(1)})
    for number, (slug, fields) in enumerate(later.items(), 1):
        closes = days(number + 1) if number < len(later) else None
        follow(None, add_phase(None, track, {"phase": slug, "closes_at": closes, **fields}, ["slices", "release"]))
    return list(track.phases)


def pass_days(count, *phases):
    """Those given are read again."""
    past = timedelta(days=count)
    Track.objects.update(opens_at=F("opens_at") - past, closes_at=F("closes_at") - past)
    Submission.objects.update(created_at=F("created_at") - past)
    for phase in phases:
        phase.refresh_from_db()
