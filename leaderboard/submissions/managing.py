"""What a team may do with an entry after its upload."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.queue import leases
from leaderboard.queue.models import PENDING
from leaderboard.submissions.declarations import redeclare, review_again, with_answers
from leaderboard.submissions.departures import noting_departure
from leaderboard.submissions.models import Submission

Visibility = Submission.Visibility
_OPENNESS = [Visibility.PRIVATE, Visibility.ANONYMOUS, Visibility.NAMED]


def lock_entry(submission: Submission) -> Track:
    """Read an entry again, and hold its track until the transaction ends."""
    track = lock_track(submission.track_id)
    submission.refresh_from_db()
    submission.track = track
    return track


def log_change(actor: User | None, submission: Submission, did: str, changes: audit.Changes | None = None) -> None:
    action = f"{did} {submission.system} by {submission.team} in {submission.track.full_title} ({submission})."
    audit.record(actor, submission.track.benchmark, action, changes)


@transaction.atomic
def change_entry(
    user: User,
    submission: Submission,
    *,
    visibility: str | None = None,
    trained_on_dev: bool | None = None,
    system: Mapping[str, Any] | None = None,
    answers: Mapping[str, Any] | None = None,
) -> None:
    """`system` holds fields of `System`, and `answers` the track's entry fields. What is left out stays as it is."""
    track, was = lock_entry(submission), submission.visibility
    if answers:
        system = {**(system or {}), "field_values": with_answers(submission, answers)}
    visibility = visibility or was
    fields: dict[str, Any] = {"visibility": visibility}
    if trained_on_dev is not None:
        fields["trained_on_dev"] = trained_on_dev
    if was != visibility and Visibility.PRIVATE in (was, visibility):
        _check_may_move(track)
        fields |= _pick_dropped(track)
    with noting_departure(submission):
        changes = {**audit.apply(submission, fields), **redeclare(submission, system or {})}
        more_open = _OPENNESS.index(Visibility(visibility)) > _OPENNESS.index(Visibility(was))
        if more_open or changes.keys() - {"visibility", "picked"}:
            _check_stays_reviewed(user, submission)
            review_again(user, Submission.objects.filter(pk=submission.pk))
    if changes:
        log_change(user, submission, "Changed", changes)


@transaction.atomic
def withdraw(user: User, submission: Submission) -> None:
    """This cannot be undone. Any grading is cancelled, and a slot of the quota that it has used stays used."""
    track = lock_entry(submission)
    _check_may_move(track)
    with noting_departure(submission):
        if audit.apply(submission, {"withdrawn": True, **_pick_dropped(track)}):
            log_change(user, submission, "Withdrew")
    if may_cancel(submission) and not track.revealed_at:
        leases.cancel(submission.evaluations.all())


@transaction.atomic
def cancel(user: User, submission: Submission) -> None:
    """For its team or an organiser."""
    track = lock_entry(submission)
    if not organises(user, track.benchmark):
        _check_may_move(track)
        if track.revealed_at:
            raise BadInput("The final ranking has been revealed, so only an organiser can cancel this.")
    with noting_departure(submission):
        if not (may_cancel(submission) and leases.cancel(submission.evaluations.all())):
            raise BadInput("This entry is no longer being graded, so there is nothing to cancel.")
    audit.apply(submission, {"picked": False})
    log_change(user, submission, "Cancelled")


def may_cancel(submission: Submission) -> bool:
    """Whether it is being graded for a published edition. A re-grading for one in preparation does not count."""
    return submission.evaluations.filter(state__in=PENDING, edition__state=Edition.State.PUBLISHED).exists()


def _pick_dropped(track: Track) -> dict[str, bool]:
    """The change that frees an entry's pick. None after the reveal, or a team could choose which entry moves up."""
    return {} if track.revealed_at else {"picked": False}


def _check_stays_reviewed(user: User, submission: Submission) -> None:
    track = submission.track
    accepted = submission.standing == Submission.Standing.ACCEPTED and submission.visibility != Visibility.PRIVATE
    if track.is_frozen and track.needs_review and accepted and not organises(user, track.benchmark):
        raise BadInput("This phase's ranking is frozen, and the change would take the entry off it for a new review.")


def _check_may_move(track: Track) -> None:
    if track.is_frozen:
        raise BadInput(
            "This phase has closed and its ranking is frozen, so no entry moves on or off the board. "
            "You can still make it anonymous."
        )
    if track.awaits_reveal:
        raise BadInput(
            "From the close until the final ranking is revealed, no entry moves on or off the board. "
            "You can still make it anonymous."
        )
