"""Asking to enter a track that needs approval, or all of a benchmark's, and answering."""

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from grading.problems import BadInput
from leaderboard.accounts.models import Team, User
from leaderboard.accounts.teams import lock_team, team_of
from leaderboard.accounts.users import find_user
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import admission_for, why_unverified
from leaderboard.benchmarks.models import Admission, Benchmark, Track

State = Admission.State
_WHOLE = "the whole benchmark"


def admissions_in(benchmark: Benchmark, track: Track | None = None) -> QuerySet[Admission]:
    """All of a benchmark's, or those that bear on one track. Unanswered ones come first."""
    found = track.all_admissions if track else Admission.objects.filter(track__benchmark=benchmark)
    found = (found | benchmark.admissions.all()).select_related("team", "track")
    return found.alias(answered=~Q(state=State.ASKED)).order_by("answered", "pk")


def team_of_member(username: str) -> Team:
    if not (user := find_user(username)).is_active:
        raise BadInput(f"The account of {user} is suspended.")
    return team_of(user)


@transaction.atomic
def ask(user: User, track: Track, message: str, whole: bool = False) -> None:
    """A team asks once: to ask again changes nothing, so a refusal stands until an organiser lifts it.

    With `whole`, the request is for every track of the benchmark.
    """
    if not track.needs_approval or track.has_ended:
        raise BadInput("This track takes no requests for approval.")
    if reason := why_unverified(user, track):
        raise BadInput(reason)
    lock_team((team := team_of(user)).pk)
    if admission_for(team, track) is None:
        scope = {"benchmark": track.benchmark} if whole else {"track": track}
        Admission.objects.create(team=team, message=message, **scope)
        audit.record(user, track.benchmark, f"Asked for {team} to be let into {_WHOLE if whole else track.title}.")


def decide(actor: User, admission: Admission, state: str) -> None:
    """`answer` for the track or benchmark that the team asked to enter."""
    answer(actor, admission.within, admission.team, state, admission.track)


@transaction.atomic
def answer(actor: User, benchmark: Benchmark, team: Team, state: str, track: Track | None = None) -> Admission:
    """Approves or declines a team, asked or not: for one track, or else for all, future ones too. Entries stay.

    An answer for all replaces the team's requests and approvals in single tracks, but not its refusals there.
    """
    lock_team(team.pk)
    own = admissions_in(benchmark).filter(team=team)
    replaced = [] if track else list(own.exclude(track=None).exclude(state=State.DECLINED))
    admission = (track.all_admissions if track else benchmark.admissions).filter(team=team).first()
    if admission is None:
        scope = {"track": track} if track else {"benchmark": benchmark}
        message = next((each.message for each in replaced if each.message), "")
        admission = Admission.objects.create(team=team, message=message, **scope)
    Admission.objects.filter(pk__in=[each.pk for each in replaced]).delete()
    if changes := audit.apply(admission, {"state": state}):
        audit.apply(admission, {"to_mail": state == State.APPROVED and bool(settings.SENDS_MAIL)})
    if changes or replaced:
        where = track.title if track else _WHOLE
        audit.record(actor, benchmark, f"Answered the request of {team} for {where}.", changes)
    return admission


def refused_tracks(benchmark: Benchmark, team: Team) -> list[str]:
    """The titles of those that stay shut to a team that is admitted to the whole benchmark."""
    refusals = Admission.objects.filter(track__benchmark=benchmark, team=team, state=State.DECLINED)
    return list(refusals.order_by("track").values_list("track__title", flat=True))
