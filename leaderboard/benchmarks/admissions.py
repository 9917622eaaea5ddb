"""Asking to enter a track that needs approval, and answering."""

from django.db import transaction

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import why_unverified
from leaderboard.benchmarks.models import Admission, Track


@transaction.atomic
def ask(user: User, track: Track, message: str) -> None:
    """A team asks once: to ask again changes nothing, so a refusal stands until an organiser lifts it."""
    if not track.needs_approval or track.has_ended:
        raise BadInput("This track takes no requests for approval.")
    if reason := why_unverified(user, track):
        raise BadInput(reason)
    admission, created = track.all_admissions.get_or_create(
        team=team_of(user), defaults={"track": track, "message": message}
    )
    if created:
        audit.record(user, track.benchmark, f"Asked for {admission.team} to be let into {track.title}.")


@transaction.atomic
def decide(actor: User, admission: Admission, state: str) -> None:
    """The entries that a team has already made stay."""
    track = admission.track
    assert track
    if changes := audit.apply(Admission.objects.select_for_update().get(pk=admission.pk), {"state": state}):
        audit.record(actor, track.benchmark, f"Answered the request of {admission.team} for {track.title}.", changes)
