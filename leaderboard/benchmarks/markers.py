"""Who may mark a track's answers. A marker sees its sample and its references, so nobody both marks and enters."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.http import Http404
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.accounts.teams import teams_of
from leaderboard.benchmarks import audit, phases
from leaderboard.benchmarks.access import organised_by, organises
from leaderboard.benchmarks.disclosure import shut_to_markers
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Edition, Marker, Track


@transaction.atomic
def invite(actor: User, track: Track, user: User) -> None:
    """The user may still enter the track until they accept."""
    track = lock_track(track.pk)
    if organises(user, track.benchmark):
        raise BadInput(f"{user} is an organiser, and can mark already.")
    if entered := _entered(user, track):
        raise BadInput(f"{user} cannot mark: they or their team have entered {entered.full_title}.")
    marker, created = track.markers.get_or_create(user=user)
    if audit.apply(marker, {"removed": False}) or created:
        audit.record(actor, track.benchmark, f"Invited {user} to mark {track.full_title}.")


@transaction.atomic
def accept(user: User, track: Track) -> None:
    track = lock_track(track.pk)
    if (marker := track.markers.filter(user=user, removed=False).first()) is None:
        raise BadInput("That invitation is no longer open.")
    if entered := _entered(user, track):
        raise BadInput(f"You cannot mark: you or your team have entered {entered.full_title}.")
    if marker.accepted_at is None:
        audit.apply(marker, {"accepted_at": timezone.now()})
        audit.record(user, track.benchmark, f"Became a marker of {track.full_title}.")


@transaction.atomic
def remove(actor: User, track: Track, user: User) -> None:
    """Removes a marker or an invitation. Whoever had accepted has seen the references, and still cannot enter."""
    lock_track(track.pk)
    marker = track.markers.filter(user=user, removed=False)
    if marker.filter(accepted_at=None).delete()[0] or marker.update(removed=True):
        audit.record(actor, track.benchmark, f"Took {user} off the markers of {track.full_title}.")


def edition_to_mark(user: User, benchmark: str, track: str) -> Edition:
    """The current edition, with its `track` loaded, for an organiser or a marker. Anyone else gets `Http404`."""
    own = Q(benchmark__in=organised_by(user)) | Q(pk__in=user.markings.values("track"))
    found = phases.find(Track.objects.filter(own).select_related("benchmark", "edition__version"), benchmark, track)
    organiser = found and organises(user, found.benchmark)
    marker = found and found.markers.filter(user=user, accepted_at__isnull=False, removed=False).exists()
    if not (found and found.edition and (organiser or marker)):
        raise Http404(f"You mark no track {benchmark}/{track}.")
    if not organiser and (entered := _entered(user, found)):
        raise PermissionDenied(f"You cannot mark while you are in a team that has entered {entered.full_title}.")
    if not organiser and found.revealed_at and found.edition.ranks_by_marks:
        raise PermissionDenied("The final ranking has been revealed, so only the organisers can change its marks.")
    found.edition.track = found
    return found.edition


def why_kept_out(user: User, track: Track) -> str:
    """Empty unless the user or a teammate has been a marker of this track, or of one with its hidden labels."""
    team = Q(user=user) | Q(user__joined_team=user.joined_team_id or 0)
    markers = Marker.objects.filter(team, track__benchmark=track.benchmark_id, accepted_at__isnull=False)
    for marker in markers.select_related("user", "track"):
        if track in shut_to_markers(marker.track):
            who = "You have" if marker.user == user else f"Your teammate {marker.user} has"
            marked = marker.track.full_title
            return f"{who} been a marker of {marked}, and seen its references. So you cannot enter here."
    return ""


def _entered(user: User, track: Track) -> Track | None:
    own = Q(team__in=teams_of(user)) | Q(charged_to=user)
    return next((each for each in shut_to_markers(track) if each.submissions.filter(own).exists()), None)
