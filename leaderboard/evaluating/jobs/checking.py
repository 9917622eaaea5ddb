"""Checks that are too much for a request: a large file, or scores on the dev set."""

from dataclasses import asdict

from django.conf import settings

from grading.collector import collector_paused
from grading.endpoints.models import is_remote
from grading.problems import BadInput, Unavailable, warning
from grading.scorers.base import ItemScores, Predictions
from grading.scorers.contract import checked_scores
from grading.scorers.copies import COPIED, equals_references
from grading.scorers.program.files import read_submission
from grading.statistics import Total
from leaderboard import files
from leaderboard.benchmarks.datasets import load_items
from leaderboard.evaluating.jobs.judging import judge_of, judged_scores
from leaderboard.evaluating.programs import dev_totals, scorer_of
from leaderboard.evaluating.time_limits import for_judging, for_running, for_scoring
from leaderboard.queue import leases
from leaderboard.queue.models import Fault, Stage
from leaderboard.queue.registry import performs
from leaderboard.submissions.checks import findings_of, read_checked
from leaderboard.submissions.choosing import asked_by
from leaderboard.submissions.models import Check
from leaderboard.submissions.results import dev_set_totals


@performs(Check, Stage.SCORE, for_scoring)
@performs(Check, Stage.SLOW, for_scoring)
def read(lease: leases.Lease[Check]) -> None:
    check = lease.job
    try:
        predictions = _predictions(check)
    except BadInput as bad:
        leases.update(lease, reading=asked_by(bad))
        leases.fail(lease, Fault.SUBMITTER, bad.problems)
        files.delete(check.file)
        return
    results = findings_of(check, predictions)
    check.entered = results["entered"]
    if check.wants_scores and check.edition.program_file:
        leases.advance(lease, Stage.RUN, **results)
        return
    if check.wants_scores:
        graded = check.edition.scorer, load_items(check.digest), predictions.answers
        results["scores"] = _totals(check, scores := checked_scores(*graded))
        if equals_references(*graded, scores):
            results["problems"].append(asdict(COPIED))
    if check.wants_scores and check.edition.judged_metric:
        leases.advance(lease, Stage.JUDGE, **results)
    else:
        leases.finish(lease, **results)
        files.delete(check.file)


@performs(Check, Stage.RUN, for_running)
def run_program(lease: leases.Lease[Check]) -> None:
    check = lease.job
    try:
        with files.local_path(check.file) as path:
            sent = read_submission(path, check.filename, scorer_of(check.edition).expected, settings.LIMITS)
        totals, said = dev_totals(lease, check.edition, sent)
    except BadInput as bad:
        leases.fail(lease, Fault.SUBMITTER, [*bad.problems, *check.problem_list])
    else:
        scores = {key: {"value": value, "low": None, "high": None} for key, value in totals.items()}
        leases.finish(lease, scores=scores, problems=[*check.problems, *map(asdict, said)])
    files.delete(check.file)


@performs(Check, Stage.JUDGE, for_judging)
def judge(lease: leases.Lease[Check]) -> None:
    check = lease.job
    edition = check.edition
    assert edition.judged_metric
    try:
        if is_remote(edition.scorer.judge):
            raise Unavailable("This track's judge is paid for by the request, so it is asked only about submissions.")
        model = judge_of(edition)
    except Unavailable as reason:
        # Unlike an entry, a check does not wait for the judge: its sender wants an answer now, and can ask again.
        missing = warning(f"There is no {edition.judged_metric.label} score for now. {reason}")
        leases.finish(lease, problems=[*check.problems, asdict(missing)])
    else:
        judged = judged_scores(lease, model, load_items(check.digest), _predictions(check).answers)
        leases.finish(lease, scores=_totals(check, judged) | check.scores)
    files.delete(check.file)


@collector_paused()
def _predictions(check: Check) -> Predictions:
    with files.local_path(check.file) as path:
        return read_checked(check, path)


def _totals(check: Check, scores: ItemScores) -> dict[str, Total]:
    return dev_set_totals(check.edition, check.cohort, scores, check.entered)
