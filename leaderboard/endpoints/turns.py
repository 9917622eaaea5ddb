"""A job that asks an endpoint may take hours, so it gives its worker up every minute. Its replies are kept."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from grading.endpoints.asking import Progress
from leaderboard.queue import leases

TURN_SECONDS = 60


class _TurnOver(Exception):
    pass


@contextmanager
def one_turn(lease: leases.Lease[Any]) -> Iterator[Progress]:
    """Shows progress on the job. If the turn runs out, the block ends and the job goes to the back of its queue."""
    # The turn is timed from the first report of progress, so that a slow start cannot use all of it up.
    began = cache(time.monotonic)

    def show(done: int, total: int) -> None:
        leases.show_progress(lease, done, total)
        if time.monotonic() - began() > TURN_SECONDS:
            raise _TurnOver

    try:
        yield show
    except _TurnOver:
        leases.advance(lease, lease.job.stage)
