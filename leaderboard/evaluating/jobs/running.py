"""The run stage: a bundle to predictions, first on the dev set and then on the test set; and a scoring program."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from django.conf import settings

from grading.bundles.pace import projected_seconds
from grading.bundles.plans import Prepared, prepare
from grading.bundles.running import Attempt, run_bundle, supplied, unjudged_scores
from grading.datasets import Dataset
from grading.problems import BadInput, Problem, error
from grading.reading.owing import owing
from grading.sandbox.jobs import Failure
from grading.scorers.base import Answers
from grading.scorers.contract import checked_scores
from grading.scorers.program.files import read_submission
from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.sub_tracks import entered_by, rule_of
from leaderboard.evaluating.jobs.baselines import run_baseline
from leaderboard.evaluating.jobs.ingesting import run_ingested
from leaderboard.evaluating.jobs.programs import grade_by_program
from leaderboard.evaluating.programs import dev_totals, scorer_of
from leaderboard.evaluating.run_records import begin_run, end_run, observing, require_sandbox
from leaderboard.evaluating.time_limits import for_running
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.queue.registry import at_start, performs
from leaderboard.submissions.bundles import conditions_of, report_sandbox, terms_of
from leaderboard.submissions.models import Evaluation, Run, Submission
from leaderboard.submissions.results import dev_set_totals
from leaderboard.submissions.runs import finished_runs, is_open_to_team

TOO_SLOW = "pace"
_FIXED_REASONS = {
    Failure.TIME: "The model ran out of time on the {}.",
    Failure.MEMORY: "The model ran out of memory on the {}.",
    Failure.CRASH: "The model crashed on the {}.",
    Failure.BAD_OUTPUT: "The model wrote no valid predictions for the {}.",
    TOO_SLOW: "On the {}, the model was too slow to finish the test set in time.",
}

Lease = leases.Lease[Evaluation]

at_start[Stage.RUN] = report_sandbox


@performs(Evaluation, Stage.RUN, for_running)
def run(lease: Lease) -> None:
    evaluation = lease.job
    if evaluation.submission.kind == Submission.Kind.API:
        run_baseline(lease)
        return
    if evaluation.submission.kind == Submission.Kind.BUNDLE:
        run_anew = run_ingested if evaluation.edition.ingestion else _run_bundle
        _stop_if_failed(_kept(evaluation, Run.Part.TEST) or run_anew(lease))
    if evaluation.edition.program_file:
        grade_by_program(lease)
    else:
        leases.advance(lease, Stage.SCORE)


def _run_bundle(lease: Lease) -> Run:
    _stop_if_failed(tried := _kept(lease.job, Run.Part.DEV))
    with _prepared(lease) as (bundle, workspace):
        if lease.job.edition.version.dev_digest and not tried:
            _stop_if_failed(_run_on_dev(lease, bundle, workspace))
        return _run_on_test(lease, bundle, workspace)


def _kept(evaluation: Evaluation, part: str) -> Run | None:
    """An earlier run that need not be repeated.

    A failure in another edition counts. One in this edition does not, since an organiser has asked for another try.
    """
    runs = finished_runs(evaluation.edition.version, part).filter(submission=evaluation.submission)
    return runs.filter(failure="").first() or runs.exclude(edition=evaluation.edition).last()


def _stop_if_failed(run: Run | None) -> None:
    if run is None or not run.failure:
        return
    reason = _FIXED_REASONS[run.failure].format("hidden questions" if run.hidden else run.get_part_display())
    problems = [error(reason + (" This used none of your quota." if run.part == Run.Part.DEV else ""))]
    if is_open_to_team(run):
        problems += run.problem_list
        if run.failure == Failure.CRASH and run.log.strip():
            problems.append(error(f"Its log ends: {run.log.strip().splitlines()[-1][-300:]}"))
    raise BadInput(problems)


@contextmanager
def _prepared(lease: Lease) -> Iterator[tuple[Prepared, Path]]:
    """A bundle that has run before keeps to the commits and package versions of that run."""
    require_sandbox()
    submission = lease.job.submission
    commit = submission.runs.exclude(commit="").values_list("commit", flat=True).first() or ""
    bases = (each.get("base_revision") for each in submission.runs.values_list("settings", flat=True))
    base_commit = next(filter(None, bases), "")
    earlier = submission.runs.filter(finished=True, failure="").values_list("settings", flat=True).first()
    pins = None if earlier is None else earlier.get("packages", ())
    terms, conditions = terms_of(lease.job.edition), conditions_of(lease.job.edition.track)
    with files.scratch_folder() as workspace:
        with files.local_path(submission.file, submission.sha256) as path:
            bundle = prepare(path, workspace, terms, observing(lease), commit, pins, base_commit)
        with supplied(bundle, terms.supply, conditions, observing(lease)) as ready:
            leases.update(lease, waiting_for="")
            yield ready, workspace


def _run_on_dev(lease: Lease, bundle: Prepared, workspace: Path) -> Run:
    edition, cohort = lease.job.edition, lease.job.submission.cohort
    dev, conditions = load_whole(edition.version.dev_digest), conditions_of(edition.track)
    run, output = begin_run(lease, Run.Part.DEV, bundle.plan), workspace / "dev"
    with owing(rule_of(edition, cohort, edition.version.dev_digest)):
        attempt = run_bundle(bundle, edition.scorer, dev, output, conditions, observing(lease, run), cohort)

    def time_start() -> float:
        one = replace(dev, items=dev.items[:1])
        trial = run_bundle(bundle, edition.scorer, one, workspace / "one", conditions, observing(lease)).outcome
        # Its one answer need not make a sound predictions file.
        return trial.seconds if trial.failure in (None, Failure.BAD_OUTPUT) else 0

    if attempt.predictions and edition.program_file:
        attempt = _scored_by_program(lease, run, attempt, output)
    elif attempt.predictions:
        run.dev_scores = _dev_scores(edition, dev, attempt.predictions.answers, cohort)
        limit, growth = conditions.limits.seconds, edition.version.test_size / len(dev)
        if (needed := projected_seconds(attempt.outcome.seconds, growth, limit, time_start)) > limit:
            run.failure = TOO_SLOW
            attempt = replace(attempt, problems=(_too_slow(needed, limit, edition.version.test_size),))
    return end_run(lease, run, attempt, output)


def _dev_scores(edition: Edition, dev: Dataset, answers: Answers, cohort: str) -> dict[str, float]:
    if not edition.divided_by:
        return unjudged_scores(edition.scorer, dev, answers, cohort)
    entered = entered_by(edition, cohort, answers, edition.version.dev_digest)
    totals = dev_set_totals(edition, cohort, checked_scores(edition.scorer, dev, answers), entered)
    return {key: total["value"] for key, total in totals.items()}


def _scored_by_program(lease: Lease, run: Run, attempt: Attempt, output: Path) -> Attempt:
    """The sets' sizes are not known, so no pace is worked out."""
    edition = lease.job.edition
    try:
        sent = read_submission(output, "", scorer_of(edition).expected, settings.LIMITS)
        run.dev_scores, said = dev_totals(lease, edition, sent)
    except BadInput as bad:
        run.failure, said = Failure.BAD_OUTPUT, list(bad.problems)
    return replace(attempt, problems=(*attempt.problems, *said))


def _too_slow(needed: float, limit: float, questions: int) -> Problem:
    return error(
        f"At its pace, the {questions:,} test questions would take about {needed / 60:,.1f} minutes, and the limit is "
        f"{limit / 60:,g}. Try a smaller model, shorter inputs or larger batches."
    )


def _run_on_test(lease: Lease, bundle: Prepared, workspace: Path) -> Run:
    edition, cohort = lease.job.edition, lease.job.submission.cohort
    test, conditions = load_whole(edition.version.test_digest), conditions_of(edition.track)
    run, output = begin_run(lease, Run.Part.TEST, bundle.plan), workspace / "test"
    with owing(rule_of(edition, cohort)):
        attempt = run_bundle(bundle, edition.scorer, test, output, conditions, observing(lease, run), cohort)
    return end_run(lease, run, attempt, output)
