"""Whether a track takes a submission from someone at some moment."""

from datetime import datetime

from grading.problems import BadInput
from grading.scorers.reported import NO_UPLOADS
from leaderboard.accounts.models import User
from leaderboard.benchmarks.access import is_admitted, why_unverified
from leaderboard.benchmarks.markers import why_kept_out
from leaderboard.benchmarks.models import Track
from leaderboard.web.formatting import in_utc


class NotAccepted(BadInput):
    """The track's rules refuse the submitter, whatever the file."""


def check_takes_uploads(track: Track) -> None:
    """This binds organisers too."""
    if track.edition and track.edition.is_reported:
        raise NotAccepted(NO_UPLOADS)


def check_open(track: Track, user: User, uploaded_at: datetime) -> None:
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
