"""A thread beside each running job. It renews the lease, and ends a job that has lost it or takes too long."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import db

from grading.problems import error
from leaderboard.queue import leases
from leaderboard.queue.interrupts import Interrupted, Interrupter
from leaderboard.queue.models import Fault, Job, Stage, workers_of
from leaderboard.queue.registry import performers, time_limit

log = logging.getLogger(__name__)

QUICK_SECONDS = 3
"""After this long, a job of the score queue moves to the slow one as soon as it keeps someone else waiting."""
GRACE_SECONDS = 1.5
"""How long a job without a lease has before it is interrupted. It may have just finished, or be stopping a sandbox."""
_LOOK_SECONDS = 0.25


@contextmanager
def watched(lease: leases.Lease[Any], pause: float, stopping: threading.Event) -> Iterator[None]:
    """Renews the lease every `pause` seconds. If the job has to end, it interrupts the block and raises `LeaseLost`."""
    watch = _Watch(lease, pause, stopping)
    try:
        with watch.interrupter.armed(watch.limit):
            threading.Thread(target=watch.run, daemon=True).start()
            yield
    except Interrupted:
        # It may have been in the middle of a query, or of a commit.
        db.connection.close()
        del db.connections[db.DEFAULT_DB_ALIAS]
        raise leases.LeaseLost from None
    finally:
        watch.done.set()


class _Watch:
    def __init__(self, lease: leases.Lease[Any], pause: float, stopping: threading.Event) -> None:
        self.lease, self.pause, self.stopping = lease, pause, stopping
        self.limit = time_limit(lease.job)
        self.done, self.interrupter = threading.Event(), Interrupter()
        self.started = self.renewed = time.monotonic()
        self.last_renewal_made = False

    def run(self) -> None:
        while not self.done.wait(min(self.pause, _LOOK_SECONDS)):
            try:
                if not self._goes_on():
                    break
            except db.Error as failure:
                log.warning("Could not renew the lease on %s: %s", self.lease.job, failure)
                db.connection.close()
                self.done.wait(self.pause)
        db.connections.close_all()
        while not self.done.is_set():
            self.interrupter.interrupt()
            self.done.wait(_LOOK_SECONDS)

    def _goes_on(self) -> bool:
        """A worker that is stopping renews once more, which lets a short job end. A long one goes back to the queue."""
        lease, now = self.lease, time.monotonic()
        try:
            if now - self.started > self.limit:
                leases.fail(lease, Fault.SITE, [error(_too_long(self.limit))])
                log.error("Stopped %s at its limit of %.0f seconds", lease.job, self.limit)
                return False
            if now - self.started > QUICK_SECONDS and _should_give_way(lease.job):
                leases.advance(lease, Stage.SLOW)
                log.info("Moved %s to the slow queue", lease.job)
                return False
            if now - self.renewed >= self.pause:
                if self.last_renewal_made:
                    leases.hand_back(lease)
                if not leases.renew(lease):
                    raise leases.LeaseLost
                self.renewed, self.last_renewal_made = now, self.stopping.is_set()
        except leases.LeaseLost:
            self.done.wait(GRACE_SECONDS)
            return False
        return True


def _should_give_way(job: Job) -> bool:
    if job.stage != Stage.SCORE or type(job) not in performers(Stage.SLOW):
        return False
    for model in performers(Stage.SCORE):
        due = leases.claimable(model, Stage.SCORE).filter(regrade=False)
        if (due.exclude(job.same_sender) if isinstance(job, model) and not job.regrade else due).exists():
            return workers_of(Stage.SLOW).exists()
    return False


def _too_long(seconds: float) -> str:
    return (
        f"The work was stopped after {seconds:,.0f} seconds, which is this site's limit for a job of its size. That "
        "uses none of your quota. If the file has very long answers, shorten them. If not, tell the organisers."
    )
