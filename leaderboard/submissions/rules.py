"""Whether a track takes a submission from someone at some moment."""

from datetime import datetime

from grading.problems import BadInput
from grading.scorers.reported import NO_UPLOADS
from leaderboard.accounts.models import User
from leaderboard.benchmarks.access import is_admitted, why_unverified
from leaderboard.benchmarks.markers import why_kept_out
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.phases import PUBLIC
from leaderboard.web.formatting import in_utc


class NotAccepted(BadInput):
    """The track's rules refuse the submitter, whatever the file."""


def check_takes_uploads(track: Track) -> None:
    """A board of reported scores takes no uploads, even from organisers."""
    if track.edition and track.edition.is_reported:
        raise NotAccepted(NO_UPLOADS)


def check_open(track: Track, user: User, uploaded_at: datetime) -> None:
    if track.phase:
        _check_in_phase(track, uploaded_at)
    check_takes_uploads(track)
    if track.state == Track.State.DRAFT:
        raise NotAccepted("This track is a draft, and takes no submissions yet.")
    if track.closes_at and uploaded_at >= track.closes_at:
        raise NotAccepted(f"This track closed at {in_utc(track.closes_at)}.")
    if track.state == Track.State.CLOSED or track.revealed_at:
        raise NotAccepted("This track is closed.")
    if track.opens_at and uploaded_at < track.opens_at:
        raise NotAccepted(f"This track opens at {in_utc(track.opens_at)}.")
    if reason := why_unverified(user, track):
        raise NotAccepted(reason)
    if not is_admitted(user, track):
        raise NotAccepted("This track takes only teams that its organisers have approved.")
    if reason := why_kept_out(user, track):
        raise NotAccepted(reason)


def check_upload_for_team(track: Track) -> None:
    if track.is_future_phase:
        raise NotAccepted(f"{track.phase_name} has not opened, and the team would see what this file says of it.")


def is_trial(track: Track, uploaded_at: datetime) -> bool:
    """Whether an organiser's own upload stays private. Only a logged upload for a team may move a frozen ranking."""
    return track.is_frozen and not (track.closes_at and uploaded_at < track.closes_at)


def _check_in_phase(track: Track, uploaded_at: datetime) -> None:
    if track.opens_at and uploaded_at < track.opens_at:
        raise NotAccepted(f"The phase {track.phase_name} opens at {in_utc(track.opens_at)}.")
    if track.closes_at and uploaded_at >= track.closes_at:
        later = (each for each in track.phases.filter(PUBLIC, position__gt=track.position) if not each.is_closed)
        refusal = f"The phase {track.phase_name} closed at {in_utc(track.closes_at)}."
        if (following := next(later, None)) and following.opens_at:
            when = f"opens at {in_utc(following.opens_at)}" if following.is_upcoming else "is open now"
            refusal += f" {following.phase_name} {when}."
        raise NotAccepted(refusal)
