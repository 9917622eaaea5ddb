"""Which sub-tracks a model's run enters, where its answers to the test set must not say."""

from django.conf import settings

from grading.reading.owing import owing
from grading.scorers.files import predictions_in
from leaderboard import files
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.sub_tracks import division_of, entered_by, rule_of
from leaderboard.submissions.models import Evaluation, Run, Submission
from leaderboard.submissions.runs import finished_runs, kept_predictions


def entered_beforehand(evaluation: Evaluation) -> list[str] | None:
    """The sub-tracks that a model enters on hidden questions. None in any other case, where its answers decide.

    A model could spell hidden questions out in its choice of sub-tracks. So it enters all of them, but for those that
    it left out on the dev set, where it had seen no hidden question. With no dev set, one that was carried leaves out
    what it left out in the phase before.
    """
    edition, submission = evaluation.edition, evaluation.submission
    if not (edition.sub_tracks and submission.is_model):
        return None
    if not kept_predictions(edition.version).filter(submission=submission, hidden=True).exists():
        return None
    every = edition.sub_tracks_of(submission.cohort)
    if edition.program_file:
        return every
    tried = finished_runs(edition.version, Run.Part.DEV).filter(submission=submission, failure="").first()
    left_out = _left_out_on_dev(edition, submission.cohort, tried) if tried else _not_entered_before(submission)
    return [name for name in every if name not in left_out] or every


def _left_out_on_dev(edition: Edition, cohort: str, run: Run) -> set[str]:
    digest = edition.version.dev_digest
    with files.local_path(run.output_file) as path, owing(rule_of(edition, cohort, digest)):
        questions = load_items(digest).questions
        read = predictions_in(edition.scorer, path, questions, cohort=cohort, limits=settings.LIMITS)
    return {*division_of(edition, digest).names} - {*entered_by(edition, cohort, read.answers, digest)}


def _not_entered_before(submission: Submission) -> list[str]:
    if not (submission.carried and (previous := submission.track.previous_phase)):
        return []
    source = Evaluation.objects.filter(edition=previous.edition_id, submission__file=submission.file).first()
    return source.not_entered if source else []
