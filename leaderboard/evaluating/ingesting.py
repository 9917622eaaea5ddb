"""Running code through a track's ingestion program, for an entry or for a draft's example."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grading.bundles.packages import installed, pinned
from grading.datasets import Dataset
from grading.problems import Unavailable
from grading.sandbox.jobs import Cancelled
from grading.scorers.program.ingestion import code_requirements
from grading.scorers.program.protocol import Program
from leaderboard.benchmarks.models import Track
from leaderboard.evaluating.run_records import observing
from leaderboard.queue import leases
from leaderboard.submissions.bundles import cannot_run, conditions_of, report_sandbox, supply_of


@contextmanager
def ingestion_for(
    lease: leases.Lease[Any], track: Track, dataset: Dataset, pins: Sequence[str], code: Path
) -> Iterator[tuple[Program, list[str]]]:
    """The program with its own `pins` and the code's packages at hand, and the versions of them all."""
    if not (status := report_sandbox()).works:
        raise Unavailable(cannot_run(status.reason))
    supply, observer = supply_of(track), observing(lease)
    try:
        if wanted := code_requirements(code, supply):
            pins = pinned([*pins, *wanted], supply, observer)
        with installed(pins, supply, observer, conditions_of(track).private) as packages:
            leases.update(lease, waiting_for="")
            yield Program(dataset.ingestion_files, packages), list(pins)
    except Cancelled:
        raise leases.LeaseLost from None
