"""The score stage: predictions to every metric that needs no judge."""

from contextlib import nullcontext
from dataclasses import asdict

from grading.collector import collector_paused
from grading.problems import BadInput, Unavailable
from grading.reading.fields import Undecided
from grading.scorers.contract import checked_scores
from grading.scorers.copies import equals_references
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.shares import owed_by
from leaderboard.benchmarks.sub_tracks import entered_by, ids_in
from leaderboard.evaluating.recording import record_scores
from leaderboard.evaluating.time_limits import for_scoring
from leaderboard.evaluating.warming import warm_scoring_worker
from leaderboard.queue.leases import Lease, update
from leaderboard.queue.models import Stage
from leaderboard.queue.registry import at_start, performs
from leaderboard.submissions.answers import tally
from leaderboard.submissions.choosing import asked_by
from leaderboard.submissions.entering import entered_beforehand
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.predictions import answers_file, predictions_file, predictions_of

at_start[Stage.SCORE] = warm_scoring_worker


@performs(Evaluation, Stage.SCORE, for_scoring)
@performs(Evaluation, Stage.SLOW, for_scoring)
def score(lease: Lease[Evaluation]) -> None:
    evaluation = lease.job
    edition = evaluation.edition
    if (signature := edition.scorer.signature()) != edition.scorer_signature:
        raise Unavailable(
            f"This board is scored as {edition.scorer_signature}, and the worker that took the job scores as "
            f"{signature}. It needs a worker that matches, or a new edition from the organisers."
        )
    dataset = load_items(edition.version.test_digest)
    try:
        # No entry comes onto a board unless the file behind it is whole. Opening it checks its hash.
        with nullcontext() if evaluation.regrade else predictions_file(evaluation), collector_paused():
            predictions = predictions_of(evaluation)
    except Undecided as refusal:
        update(lease, reading=asked_by(refusal))
        raise
    scores = checked_scores(edition.scorer, dataset, predictions.answers)
    cohort = evaluation.submission.cohort
    counts = tally(predictions, owed := owed_by(edition, cohort))
    if entered := entered_beforehand(evaluation) or entered_by(edition, cohort, predictions.answers):
        ids = ids_in(edition, entered).intersection(owed.ids)
        counts = counts | {"answered": len(ids.intersection(predictions.answers)), "total": len(ids)}
    elif edition.sub_tracks:
        raise BadInput("The file answers no question of any sub-track.")
    record_scores(
        lease,
        scores,
        answers_file=answers_file(evaluation),
        reading=asdict(predictions.reading),
        equals_references=equals_references(edition.scorer, dataset, predictions.answers, scores),
        problems=[asdict(warning) for warning in predictions.warnings],
        entered=entered,
        **counts,
    )
