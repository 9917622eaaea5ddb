"""Reading a predictions file for an edition: the same way in a request and in a worker, and never with the labels."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from django.conf import settings

from grading.reading import unpacked_size
from grading.reading.fields import Fields
from grading.reading.owing import owing
from grading.reading.rules import first_rules
from grading.scorers.base import Predictions, find_cohort
from grading.scorers.files import predictions_in
from leaderboard import files
from leaderboard.benchmarks.datasets import StoredIds, load_items
from leaderboard.benchmarks.disclosure import Audience, Disclosure
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track
from leaderboard.benchmarks.shares import owed_by
from leaderboard.benchmarks.sub_tracks import ids_in, rule_of
from leaderboard.submissions.answers import answers_name, store_answers, stored_answers
from leaderboard.submissions.entering import entered_beforehand
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.runs import kept_predictions


def cohort_key(edition: Edition, typed: str) -> str:
    """The cohort that a submitter means. Blank where the track has no cohorts, whatever they typed."""
    return find_cohort(edition.cohorts, typed, edition.scorer.cohort_label).key if edition.cohorts else ""


def is_ordinary(path: Path) -> bool:
    """Whether a file is small enough to read during a request. One that is past the limit is refused here."""
    limits = settings.LIMITS
    return bool(unpacked_size(path, limits.predictions_bytes, limits) <= settings.CHECK_IN_REQUEST_BYTES)


def read_predictions(
    edition: Edition,
    path: Path,
    cohort: str,
    fields: Fields = (),
    version: DatasetVersion | None = None,
    entered: list[str] | None = None,
) -> Predictions:
    """`version` has the questions that the file answers, if they are not the edition's own.

    `entered` are its sub-tracks, if its answers do not decide them.
    """
    questions = load_items((version or edition.version).test_digest).questions
    others = _related_sets(edition)
    with owing((lambda _: ids_in(edition, entered)) if entered else rule_of(edition, cohort)):
        return predictions_in(
            edition.scorer, path, questions, fields, cohort=cohort, others=others, limits=settings.LIMITS
        )


def predictions_of(evaluation: Evaluation) -> Predictions:
    """The answers that an evaluation grades. Its file is parsed only if they are not stored yet."""
    submission, edition = evaluation.submission, evaluation.edition
    if stored := stored_answers(name := answers_file(evaluation)):
        return stored
    # An upload is read against the questions that it was accepted for, whichever of them are left.
    version = None if submission.is_model else submission.version
    with predictions_file(evaluation) as path, first_rules() if submission.first_rules else nullcontext():
        entered = entered_beforehand(evaluation)
        predictions = read_predictions(edition, path, submission.cohort, submission.chosen_fields, version, entered)
    store_answers(name, predictions, owed_by(edition, submission.cohort))
    return predictions


def answers_file(evaluation: Evaluation) -> str:
    return answers_name(evaluation.submission, evaluation.edition, _source(evaluation)[0])


def predictions_file(evaluation: Evaluation) -> AbstractContextManager[Path]:
    """The file that holds an evaluation's answers: the upload, or the output of its run."""
    return files.local_path(*_source(evaluation))


def _source(evaluation: Evaluation) -> tuple[str, str]:
    submission = evaluation.submission
    if not submission.is_model:
        return submission.file, submission.sha256
    runs = kept_predictions(evaluation.edition.version).filter(submission=submission)
    return runs.earliest("pk").output_file, ""


def _related_sets(edition: Edition) -> dict[str, StoredIds]:
    """The sets that a file may have been meant for, of those that any account can have."""
    digests = {"the dev set": edition.version.dev_digest} if edition.version.dev_digest else {}
    sisters = Track.objects.filter(benchmark=edition.track.benchmark_id).exclude(pk=edition.track_id)
    for track in sisters.exclude(state=Track.State.DRAFT).select_related("edition__version"):
        if track.edition and Disclosure.of(track, track.edition.version).questions >= Audience.ACCOUNTS:
            digests[track.full_title] = track.edition.version.test_digest
    return {name: StoredIds(digest) for name, digest in digests.items()}
