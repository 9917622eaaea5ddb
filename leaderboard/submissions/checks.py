"""The free check: a file read as an upload would be, or scored on the dev set. It never opens a hidden label."""

import threading
import uuid
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404
from django.utils import timezone

from grading.problems import BadInput, warning
from grading.reading.conversion import converting_once
from grading.reading.fields import Fields
from grading.reading.owing import owing
from grading.scorers.base import Predictions
from grading.scorers.files import predictions_in
from leaderboard import files
from leaderboard.accounts import rates
from leaderboard.accounts.models import User
from leaderboard.benchmarks.access import may_download_questions, organises
from leaderboard.benchmarks.datasets import StoredIds, load_items
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.sub_tracks import entered_by, ids_in, rule_of
from leaderboard.queue.models import PENDING, Fault, Stage, State
from leaderboard.queue.nudges import nudge
from leaderboard.queue.turns import turn_of
from leaderboard.submissions.bundles import check_bundle_upload, is_bundle_for
from leaderboard.submissions.choosing import asked_by, chosen_fields
from leaderboard.submissions.models import Check
from leaderboard.submissions.predictions import cohort_key, is_ordinary, read_predictions
from leaderboard.submissions.rules import check_takes_uploads
from leaderboard.submissions.uploads import received

MOST_PENDING = 5
KEPT_FOR = timedelta(days=1)
# However many checks are with the workers, the web process keeps threads for other requests.
_waiting_requests = threading.BoundedSemaphore(2)


@converting_once()
def check_file(
    user: User, edition: Edition, file: UploadedFile[Any], *, cohort: str = "", score: bool = False, fields: Fields = ()
) -> Check:
    """A file's problems are returned in the `Check`, not raised. The check is pending if a worker has to do it."""
    check_takes_uploads(edition.track)
    if score and not edition.version.dev_digest:
        raise Http404("This track has no dev set to score on.")
    check = Check(user=user, edition=edition, wants_scores=score, filename=(file.name or "")[-255:], total=0)
    check.chosen_fields = chosen_fields(fields)
    check.cohort = cohort_key(edition, cohort) if cohort.strip() else ""
    if not (edition.disclosure.dev or organises(user, edition.track.benchmark)):
        raise PermissionDenied("Files are checked here once this phase opens.")
    may_read_test = may_download_questions(user, edition)
    prefers_dev = score or not may_read_test or edition.disclosure.questions_hidden
    check.against = Check.Against.DEV if prefers_dev and edition.version.dev_digest else Check.Against.TEST
    rates.spend("checks", user.pk)
    try:
        path = received(file).path
        if is_bundle_for(edition, path):
            if score:
                raise BadInput(
                    "Only predictions are scored for free. A bundle runs on the dev set when it is submitted."
                )
            check_bundle_upload(edition, path)
            return _ended(check, State.SCORED, is_bundle=True)
        if not (check.against == Check.Against.DEV or may_read_test):
            raise PermissionDenied(
                "Predictions cannot be checked here: you may not see this track's questions, and it has no dev set."
            )
        check.total = len(_owed(check))
        if edition.program_file or is_ordinary(path):
            findings = findings_of(check, read_checked(check, path))
            if not score:
                return _ended(check, State.SCORED, **findings)
    except BadInput as refusal:
        problems = [asdict(each) for each in refusal.problems]
        return _ended(check, State.FAILED, fault=Fault.SUBMITTER, problems=problems, reading=asked_by(refusal))
    return _queue(check, user, path)


def read_checked(check: Check, path: Path) -> Predictions:
    edition = check.edition
    if check.against == Check.Against.TEST:
        return read_predictions(edition, path, check.cohort, check.chosen_fields)
    # To say "these are the test set's ids" would confirm guesses at questions that the user may not see.
    knows_test = check.user and may_download_questions(check.user, edition)
    others = {"the test set": StoredIds(edition.version.test_digest)} if knows_test else {}
    questions = load_items(check.digest).questions
    read = partial(predictions_in, cohort=check.cohort, others=others, limits=settings.LIMITS)
    with owing(rule_of(edition, check.cohort, check.digest)):
        return read(edition.scorer, path, questions, check.chosen_fields)


def findings_of(check: Check, predictions: Predictions) -> dict[str, Any]:
    warnings = list(predictions.warnings)
    if not (check.edition.track.accepts_files or check.wants_scores):
        warnings.append(warning("This track takes only model bundles, so this file can only stand for one's output."))
    owed = set(_owed(check))
    if entered := entered_by(check.edition, check.cohort, predictions.answers, check.digest):
        owed &= ids_in(check.edition, entered, check.digest)
    return {
        "answered": len(owed.intersection(predictions.answers)),
        "total": len(owed),
        "entered": entered,
        "problems": [asdict(each) for each in warnings],
        "reading": asdict(predictions.reading),
    }


def await_check(check: Check) -> Check:
    """Give the worker a while, so that a large file usually gets its answer in the same response as a small one."""
    if check.is_pending and _waiting_requests.acquire(blocking=False):
        try:
            deadline = monotonic() + settings.CHECK_WAIT_SECONDS
            while check.status in (State.QUEUED, State.RUNNING) and monotonic() < deadline:
                sleep(0.1)
                check.refresh_from_db()
        finally:
            _waiting_requests.release()
    return check


def delete_old_checks() -> int:
    old = Check.objects.filter(queued_at__lt=timezone.now() - KEPT_FOR)
    for name in old.values_list("file", flat=True):
        files.delete(name)
    return old.delete()[0]


def _owed(check: Check) -> list[str]:
    return check.edition.scorer.owed(load_items(check.digest).questions, check.cohort)


def _ended(check: Check, state: State, **fields: Any) -> Check:
    for name, value in {"state": state, **fields}.items():
        setattr(check, name, value)
    return check


def _queue(check: Check, user: User, path: Path) -> Check:
    if user.checks.filter(state__in=PENDING).count() >= MOST_PENDING:
        raise rates.RateLimited("of your checks in the queue", 60)
    check.file = files.keep(f"checks/{uuid.uuid4()}", path)
    check.turn = turn_of(check, Stage.SCORE)
    check.save()
    nudge(Stage.SCORE)
    return check
