"""Accepting a submission: checked, stored, counted and queued, or refused with nothing kept."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from grading.problems import BadInput, warning
from grading.reading.conversion import converting_once
from grading.reading.fields import Fields, Undecided
from grading.scorers.base import Predictions
from leaderboard import files
from leaderboard.accounts.models import Team, User
from leaderboard.accounts.teams import lock_team, members, team_of
from leaderboard.benchmarks import audit, contacts
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.editions import asks_same_questions, live_editions, lock_track
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.shares import owed_by
from leaderboard.submissions.answers import answers_name, store_answers
from leaderboard.submissions.bundles import check_bundle_upload, is_bundle_for, why_no_files
from leaderboard.submissions.choosing import last_choice
from leaderboard.submissions.declarations import declared_by, system_declared
from leaderboard.submissions.models import Submission
from leaderboard.submissions.predictions import cohort_key, is_ordinary, read_predictions
from leaderboard.submissions.queueing import enqueue, enqueue_regrading
from leaderboard.submissions.quotas import check_quota
from leaderboard.submissions.rules import check_open, check_takes_uploads, check_upload_for_team, is_trial
from leaderboard.submissions.uploads import Upload

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Declaration:
    """What a submitter declares. `system` holds fields of `System`; those left out are blank."""

    name: str
    cohort: str = ""
    trained_on_dev: bool = False
    visibility: str = Submission.Visibility.NAMED
    system: Mapping[str, Any] = field(default_factory=dict)
    request_key: str = ""
    fields: Fields = ()
    through_api: bool = False
    share_contact: bool = False


def submit(
    user: User,
    edition: Edition,
    upload: Upload,
    entry: Declaration,
    *,
    for_team: Team | None = None,
    sent_at: datetime | None = None,
) -> Submission:
    """Raises `NotAccepted`, `QuotaSpent`, or `BadInput` for the file.

    A benchmark's organisers are bound by neither dates nor quotas, and only they may submit `for_team`.
    `sent_at` dates one of the demo's entries in the past. The track must have been open then.
    """
    user.refresh_from_db(fields=["joined_team"])
    track, team = edition.track, for_team or team_of(user)
    bound = not organises(user, track.benchmark)
    if for_team and bound:
        raise PermissionError("Only an organiser may submit for another team.")
    check_takes_uploads(track)
    submission = Submission(
        track=track,
        version=edition.version,
        team=team,
        submitted_by=user,
        created_at=sent_at or timezone.now(),
        on_behalf=for_team is not None,
        request_key=entry.request_key,
        kind=Submission.Kind.BUNDLE if is_bundle_for(edition, upload.path) else Submission.Kind.PREDICTIONS,
        filename=upload.name[-255:],
        size=upload.size,
        sha256=upload.sha256(),
        cohort=cohort_key(edition, entry.cohort),
        chosen_fields=list(entry.fields),
        trained_on_dev=entry.trained_on_dev,
        visibility=entry.visibility,
        standing=Submission.Standing.IN_REVIEW if track.needs_review and bound else Submission.Standing.ACCEPTED,
    )
    if entry.through_api:
        submission.kind = Submission.Kind.API
    if earlier := _same_request(submission):
        return earlier
    if bound:
        check_open(track, user, submission.created_at)
    elif for_team:
        check_upload_for_team(track)
    predictions = None if entry.through_api else _check_file(submission, edition, upload)

    submission.file = f"submissions/{submission.pk}/upload"
    kept = [submission.file]
    with upload.path.open("rb") as content:
        files.save(submission.file, content)
    if predictions:
        kept.append(answers_name(submission, edition, submission.file))
        store_answers(kept[-1], predictions, owed_by(edition, submission.cohort))
    try:
        accepted = _record(submission, user, entry, predictions, bound=bound)
    except BadInput:
        # After any other error, such as a lost connection, the commit may have gone through, so the files stay.
        _delete(kept)
        raise
    if accepted is not submission:
        _delete(kept)
    return accepted


def submit_again(user: User, edition: Edition, earlier: Submission, fields: Fields) -> Submission:
    """The same file and declaration, with a choice of fields. It is a new submission, under the usual rules."""
    if not fields:
        raise BadInput("Choose a field.")
    if not asks_same_questions(earlier.version, edition.version):
        raise BadInput("The track's questions have changed since. Download the new ones; no quota was used.")
    fields = list({each.partition("=")[0]: each for each in (*earlier.chosen_fields, *fields)}.values())
    key = hashlib.sha256(f"{earlier.pk} {fields}".encode()).hexdigest()
    system = declared_by(earlier.system)
    entry = Declaration(system["name"], earlier.cohort, earlier.trained_on_dev, earlier.visibility, system, key, fields)
    with files.local_path(earlier.file, earlier.sha256) as path:
        return submit(user, edition, Upload(path, earlier.filename), entry)


def _delete(names: list[str]) -> None:
    for name in names:
        files.delete(name)


@converting_once()
def _check_file(submission: Submission, edition: Edition, upload: Upload) -> Predictions | None:
    """The file's predictions. None for a bundle, or for a file so large that a worker reads it."""
    if submission.kind == Submission.Kind.BUNDLE:
        if submission.chosen_fields:
            raise BadInput("Fields are chosen only for predictions, and this file is a model bundle.")
        check_bundle_upload(edition, upload.path)
        return None
    if not (edition.track.accepts_files or submission.on_behalf):
        raise BadInput(why_no_files(edition))
    if not (edition.program_file or is_ordinary(upload.path)):
        return None
    try:
        return read_predictions(edition, upload.path, submission.cohort, submission.chosen_fields)
    except Undecided as refusal:
        if earlier := last_choice(submission.team, edition.track):
            refusal.problems += (warning(f"Last time your team chose {' and '.join(earlier)}."),)
        raise


@transaction.atomic
def _record(
    submission: Submission, user: User, entry: Declaration, predictions: Predictions | None, *, bound: bool
) -> Submission:
    track = lock_track(submission.track_id)
    if earlier := _same_request(submission):
        return earlier
    _hold_team(submission, user)
    if bound:
        check_open(track, user, submission.created_at)
        check_quota(submission.team, track)
    elif not submission.on_behalf and is_trial(track, submission.created_at):
        submission.visibility = Submission.Visibility.PRIVATE
    current, *preparing = live_editions(track)
    answers_old = not submission.is_model and current.version_id != submission.version_id
    if answers_old and not asks_same_questions(submission.version, current.version):
        raise BadInput("The track's questions changed during your upload. Download the new ones; no quota was used.")
    submission.system = system_declared(submission.team, {**entry.system, "name": entry.name})
    # Only an organiser can upload after the reveal.
    submission.reserve = bool(track.revealed_at) and submission.visibility != Submission.Visibility.PRIVATE
    submission.save(force_insert=True)
    submission.charged_to.add(*members(submission.team))
    read = predictions or Predictions({})
    enqueue(submission, current, read.warnings, reading=asdict(read.reading) if predictions else {})
    for edition in preparing:
        enqueue_regrading([submission], edition)
    if entry.share_contact and not submission.on_behalf:
        contacts.agree(user, track.benchmark)
    if submission.on_behalf:
        audit.record(user, track.benchmark, f"Uploaded {submission} to {track.full_title} for {submission.team}.")
    log.info("Accepted %s", submission)
    return submission


def _hold_team(submission: Submission, user: User) -> None:
    """Reading a file takes a while. From here on nobody joins or leaves the team until its members are charged."""
    team = lock_team(submission.team_id)
    user.refresh_from_db(fields=["joined_team"])
    if team is None or not (submission.on_behalf or team == team_of(user)):
        raise BadInput("The team changed during your upload, so nothing was submitted and no quota used. Try again.")


def _same_request(submission: Submission) -> Submission | None:
    """The submission that an earlier try of this upload made, if any, in whichever phase."""
    if not submission.request_key:
        return None
    tries = Submission.objects.filter(track__in=submission.track.phases, submitted_by=submission.submitted_by)
    earlier = tries.filter(request_key=submission.request_key).first()
    if earlier and earlier.sha256 != submission.sha256:
        raise BadInput("This request's key was already used for another file. Reload the page, or send a new key.")
    return earlier
