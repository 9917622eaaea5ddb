"""A bundle's run where the organiser's ingestion program takes the place of its own command."""

from grading.bundles.manifest import Manifest
from grading.bundles.plans import Plan
from grading.bundles.running import Attempt
from grading.problems import error
from grading.scorers.program.files import zip_files
from grading.scorers.program.ingestion import run_ingestion, unpack_code
from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.evaluating.ingesting import ingestion_for
from leaderboard.evaluating.run_records import begin_run, end_run, observing
from leaderboard.queue import leases
from leaderboard.submissions.bundles import code_limits, conditions_of
from leaderboard.submissions.models import Evaluation, Run


def run_ingested(lease: leases.Lease[Evaluation]) -> Run:
    edition, submission = lease.job.edition, lease.job.submission
    track, ingestion = edition.track, edition.ingestion
    questions = load_whole(edition.version.test_digest).questions
    with files.scratch_folder() as workspace:
        with files.local_path(submission.file, submission.sha256) as path:
            code = unpack_code(path, workspace / "code", ingestion["code"], code_limits(track), observing(lease))
        with ingestion_for(lease, track, questions, ingestion["packages"], code) as (program, pins):
            run = begin_run(lease, Run.Part.TEST, Plan("ingested", Manifest(), {"packages": pins}))
            output = run_ingestion(program, questions.input_files, code, conditions_of(track), observing(lease, run))
        results = workspace / "results.zip"
        if output.outcome.failure:
            return end_run(lease, run, Attempt(output.outcome, problems=(error(output.outcome.detail),)), results)
        with results.open("wb") as out:
            zip_files(output.files, out)
        return end_run(lease, run, Attempt(output.outcome), results)
