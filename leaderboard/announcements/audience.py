"""Who is mailed a benchmark's announcements."""

from django.db.models import Q, QuerySet

from leaderboard.accounts.addresses import VERIFIED
from leaderboard.accounts.models import User
from leaderboard.announcements.models import Subscription
from leaderboard.benchmarks.access import visible_benchmarks
from leaderboard.benchmarks.models import Admission, Benchmark
from leaderboard.submissions.models import Submission

_ADMITTED = Admission.objects.filter(state=Admission.State.APPROVED)


def recipients(benchmark: Benchmark) -> QuerySet[User]:
    """To follow takes only a click, so a follower's address must be verified: it could be a stranger's."""
    followers, leavers = (benchmark.subscriptions.filter(wanted=each).values("user") for each in (True, False))
    readers = User.objects.filter(_taking_part(benchmark) | (Q(pk__in=followers) & VERIFIED), is_active=True)
    return readers.exclude(email="").exclude(pk__in=leavers)


def follows(user: User, benchmark: Benchmark) -> bool:
    chosen = benchmark.subscriptions.filter(user=user).values_list("wanted", flat=True).first()
    return User.objects.filter(_taking_part(benchmark), pk=user.pk).exists() if chosen is None else chosen


def choose(user: User, benchmark: Benchmark, wanted: bool) -> None:
    Subscription.objects.update_or_create(user=user, benchmark=benchmark, defaults={"wanted": wanted})


def benchmarks_of(user: User) -> QuerySet[Benchmark]:
    """Those that a user takes part in, or has made a choice about."""
    own = Q(team__personal_of=user) | Q(team=user.joined_team_id or 0)
    return visible_benchmarks(user).filter(
        Q(pk__in=Submission.objects.filter(own).values("track__benchmark"))
        | Q(pk__in=_ADMITTED.filter(own).values("track__benchmark"))
        | Q(pk__in=_ADMITTED.filter(own).values("benchmark"))
        | Q(pk__in=user.subscriptions.exclude(wanted=None).values("benchmark"))
    )


def _taking_part(benchmark: Benchmark) -> Q:
    """The members of the teams that have entered or been admitted."""
    entered = Submission.objects.filter(track__benchmark=benchmark).values("team")
    admitted = _ADMITTED.filter(Q(track__benchmark=benchmark) | Q(benchmark=benchmark)).values("team")
    return Q(
        *(Q(**{f"{own}__in": teams}) for own in ("joined_team", "personal_team") for teams in (entered, admitted)),
        _connector=Q.OR,
    )
