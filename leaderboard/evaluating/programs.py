"""Running a track's scoring program for any kind of job: an entry, a check on the dev set, or a draft."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.conf import settings

from grading.bundles.packages import installed
from grading.datasets import Dataset
from grading.problems import BadInput, Problem, Unavailable, error, warning
from grading.sandbox.jobs import Failure
from grading.scorers.program import ProgramScorer
from grading.scorers.program.files import Files, read_files, unwrapped
from grading.scorers.program.protocol import SCORES, Output, Program, run_program
from grading.scorers.program.scores import Unscored, message_in, scaled_totals
from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.evaluating.run_records import observing
from leaderboard.queue import leases
from leaderboard.submissions.bundles import conditions_of, report_sandbox, supply_of


def stored_program(name: str) -> Program:
    with files.local_path(name) as path:
        return Program(unwrapped(read_files(path, limits=settings.LIMITS)))


def run_on(
    lease: leases.Lease[Any], track: Track, program: Program, chosen: Mapping[str, Any], reference: Files, sent: Files
) -> Output:
    """`chosen` are the scorer's settings. Raises `BadInput` only if the program's packages cannot be had."""
    if not (status := report_sandbox()).works:
        raise Unavailable(f"This site cannot run scoring programs now. {status.reason} See `proctor doctor`.")
    conditions, observer = conditions_of(track), observing(lease)
    conditions = replace(conditions, limits=replace(conditions.limits, seconds=60 * chosen["minutes"]))
    with (
        installed(chosen["packages"], supply_of(track), observer, conditions.private) as packages,
        files.scratch_folder() as workspace,
    ):
        leases.update(lease, waiting_for="")
        return run_program(replace(program, packages=packages), reference, sent, workspace, conditions, observer)


def output_for(lease: leases.Lease[Any], edition: Edition, dataset: Dataset, sent: Files) -> Output:
    try:
        program = stored_program(edition.program_file)
        return run_on(lease, edition.track, program, edition.settings, dataset.reference_files, sent)
    except BadInput as bad:
        raise Unavailable(f"The scoring program cannot be made ready. {bad.problems[0].message}") from None


def dev_totals(lease: leases.Lease[Any], edition: Edition, sent: Files) -> tuple[dict[str, float], list[Problem]]:
    """With the program's message, if it left one. Raises `BadInput`."""
    output = output_for(lease, edition, load_whole(edition.version.dev_digest), sent)
    try:
        return scaled_totals(output, edition.metrics, edition.settings), told(output)
    except Unscored as failure:
        raise BadInput(refusal(failure, output)) from None


def scorer_of(edition: Edition) -> ProgramScorer:
    return ProgramScorer(edition.settings)


def told(output: Output) -> list[Problem]:
    message = message_in(output)
    return [warning(f"The scoring program says: {message}")] if message else []


def refusal(failure: Unscored, output: Output) -> list[Problem]:
    """All that the sender learns of a failure."""
    advice = "Check your files against the track's description. If they are right, tell the organisers."
    # A failure uses no quota. So a message that was written beside scores is withheld, since it may tell them.
    message = "" if any(name in output.files for name in SCORES) else message_in(output)
    # A program refuses a file by leaving a message and exiting with an error.
    if message and output.outcome.failure == Failure.CRASH:
        return [error(f"The scoring program refused the file: {message}")]
    return [error(f"{failure.reason} {advice}"), *(told(output) if message else ())]
