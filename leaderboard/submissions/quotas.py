"""How many more submissions a team may make."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.accounts.models import Team
from leaderboard.accounts.teams import members
from leaderboard.benchmarks.models import Track
from leaderboard.queue.models import PENDING, Fault, State
from leaderboard.submissions.models import Evaluation
from leaderboard.web.formatting import in_utc

DAY = timedelta(hours=24)

_USES_QUOTA = Q(state__in=[*PENDING, State.SCORED]) | (Q(reached_hidden=True) & ~Q(fault=Fault.SITE))


@dataclass(frozen=True)
class Quota:
    """None stands for no limit. `next_slot` is set when only the day's quota is used up."""

    left_today: int | None
    left_in_all: int | None
    next_slot: datetime | None

    @property
    def is_spent(self) -> bool:
        return 0 in (self.left_today, self.left_in_all)

    @property
    def next_minute(self) -> datetime | None:
        """The time to tell people. They are shown no seconds, and must not come back too early."""
        return self.next_slot and self.next_slot + timedelta(minutes=1)


class QuotaSpent(BadInput):
    def __init__(self, track: Track, quota: Quota) -> None:
        self.next_slot = quota.next_slot
        if quota.next_minute:
            when = in_utc(quota.next_minute)
            super().__init__(f"Your team's quota of {track.daily_quota} in 24 hours is used up. Try again at {when}.")
        else:
            super().__init__(f"Your team has used up its quota for this {'phase' if track.phase else 'track'}.")


def quota_of(team: Team, track: Track) -> Quota:
    """Counts what the team has submitted, and what its members' earlier teams did while they were in them."""
    theirs = track.submissions.filter(Q(team=team) | Q(charged_to__in=members(team)), on_behalf=False, carried=False)
    uploads = Evaluation.objects.filter(submission__in=theirs, regrade=False)
    # An upload that waits in one edition can be scored in the next. Cancelling it then must not return the slot.
    scored_anyway = Q(state=State.CANCELLED, submission__evaluations__reached_hidden=True)
    used = uploads.filter(_USES_QUOTA | scored_anyway).values_list("submission__created_at", "pk").distinct()
    times = sorted(time for time, _ in used)
    since = timezone.now() - DAY
    today = [time for time in times if time > since]
    left_today, left_in_all = _left(track.daily_quota, len(today)), _left(track.total_quota, len(times))
    waits = track.daily_quota and left_today == 0 and left_in_all != 0
    return Quota(left_today, left_in_all, today[-(track.daily_quota or 0)] + DAY if waits else None)


def check_quota(team: Team, track: Track) -> None:
    """Raises `QuotaSpent`. Lock the track first, or two uploads could take the same slot."""
    quota = quota_of(team, track)
    if quota.is_spent:
        raise QuotaSpent(track, quota)


def _left(limit: int | None, used: int) -> int | None:
    return None if limit is None else max(limit - used, 0)
