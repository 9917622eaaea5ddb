"""Running code through a track's ingestion program, for an entry or for a draft's example."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grading.bundles.packages import installed, pinned
from grading.datasets import Dataset
from grading.scorers.program.ingestion import code_requirements
from grading.scorers.program.protocol import Program
from leaderboard.benchmarks.models import Track
from leaderboard.evaluating.run_records import observing, require_sandbox
from leaderboard.queue import leases
from leaderboard.submissions.bundles import conditions_of, supply_of


@contextmanager
def ingestion_for(
    lease: leases.Lease[Any], track: Track, dataset: Dataset, pins: Sequence[str], code: Path
) -> Iterator[tuple[Program, list[str]]]:
    """Installs the program's `pins` and the code's requirements together. Gives the program, and all the versions."""
    require_sandbox()
    supply, observer = supply_of(track), observing(lease)
    if wanted := code_requirements(code, supply):
        pins = pinned([*pins, *wanted], supply, observer)
    with installed(pins, supply, observer, conditions_of(track).private) as packages:
        leases.update(lease, waiting_for="")
        yield Program(dataset.ingestion_files, packages), list(pins)
