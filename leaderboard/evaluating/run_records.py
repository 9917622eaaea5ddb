"""Recording a run as it goes. Each step holds only while the worker has its lease."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django import db
from django.db import transaction

from grading.bundles.plans import Plan
from grading.bundles.running import Attempt
from grading.problems import Unavailable
from grading.sandbox.jobs import Observer
from grading.sandbox.logs import Log
from leaderboard import files
from leaderboard.queue import leases
from leaderboard.submissions.bundles import cannot_run, report_sandbox
from leaderboard.submissions.models import Evaluation, Run
from leaderboard.submissions.runs import digest_of

LOOK_EVERY_SECONDS = 1.0


def require_sandbox() -> None:
    if not (status := report_sandbox()).works:
        raise Unavailable(cannot_run(status.reason))


@transaction.atomic
def begin_run(lease: leases.Lease[Evaluation], part: str, plan: Plan) -> Run:
    """It takes the place of an earlier attempt's. From the start of a test run, the quota's slot is spent."""
    submission, edition = lease.job.submission, lease.job.edition
    leases.update(lease, progress=None)
    if part == Run.Part.TEST:
        # In every edition. Otherwise a team could cancel its upload, and have a re-grading run its model for free.
        submission.evaluations.update(reached_hidden=True)
    submission.runs.filter(edition=edition, part=part).delete()
    return submission.runs.create(
        edition=edition,
        part=part,
        digest=digest_of(edition.version, part),
        hidden=part == Run.Part.TEST and edition.hides_runs,
        kind=plan.kind,
        hub_model=plan.manifest.model,
        commit=plan.manifest.revision,
        settings=plan.settings,
        device=plan.device,
    )


def observing(lease: leases.Lease[Any], run: Run | None = None) -> Observer:
    """Has the work raise `Cancelled` once the lease is lost, and saves the log of `run` as it grows."""
    log, saved, looked = Log(), "", time.monotonic()

    def cancelled() -> bool:
        nonlocal saved, looked
        if time.monotonic() - looked < LOOK_EVERY_SECONDS:
            return False
        try:
            if run and (text := str(log)) != saved:
                Run.objects.filter(pk=run.pk, finished=False).update(log=text)
                saved = text
            return not lease.held.exists()
        except db.Error:
            # An hour's run should outlive a restart of the database.
            db.connection.close()
            return False
        finally:
            looked = time.monotonic()

    return Observer(cancelled, log.add)


def end_run(lease: leases.Lease[Evaluation], run: Run, attempt: Attempt, output: Path) -> Run:
    outcome = attempt.outcome
    run.finished, run.log, run.seconds = True, outcome.log, outcome.seconds
    run.failure = outcome.failure or run.failure
    run.problems = [asdict(problem) for problem in attempt.problems]
    if output.exists():
        run.output_file = files.keep(f"results/{run.submission_id}/{lease.token}-{run.part}", output)
    with transaction.atomic():
        leases.update(lease, progress=None)
        run.save()
    return run
