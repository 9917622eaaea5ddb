"""Taking jobs from a queue and seeing each to its end."""

import logging
import threading
from contextlib import suppress
from typing import Any

from django.conf import settings

from grading.problems import BadInput, BrokenScorer, Unavailable, error
from grading.sandbox.jobs import Cancelled
from leaderboard.files import Damaged
from leaderboard.queue import leases
from leaderboard.queue.models import Fault
from leaderboard.queue.registry import Performer, after_work, performers
from leaderboard.queue.watching import watched

log = logging.getLogger(__name__)

# However long leases are, a stopping worker must hand its job back well before it is killed.
LONGEST_RENEWAL_PAUSE = 3

stopping = threading.Event()
"""Set when this worker has been asked to stop."""


def work_once(queue: str, seconds: float = 0) -> bool:
    """Take one job of each kind that the queue has, and more of it for `seconds`. False if it had none."""
    worked = False
    for model, performer in performers(queue).items():
        for lease in leases.claims(model, queue, seconds):
            perform(performer, lease)
            worked = True
            if stopping.is_set():
                break
    for follow_up in after_work if worked else ():
        follow_up()
    return worked


def perform(performer: Performer, lease: leases.Lease[Any]) -> None:
    job = lease.job
    with suppress(leases.LeaseLost):
        try:
            with watched(lease, min(settings.LEASE_SECONDS / 8, LONGEST_RENEWAL_PAUSE), stopping):
                performer(lease)
            log.info("Finished the %s stage of %s", job.stage, job)
        except (leases.LeaseLost, Cancelled):
            log.info("Dropped %s, which was cancelled, stopped or given to another worker", job)
        except BadInput as bad:
            log.info("Refused %s", job)
            leases.fail(lease, Fault.SUBMITTER, bad.problems)
        except BrokenScorer as broken:
            log.error("Could not grade %s. %s", job, broken)
            leases.fail(lease, Fault.SITE, [error(f"{broken.summary} The site's log has more. No quota was used.")])
        except Damaged as damage:
            log.error("Could not grade %s. %s", job, damage.particulars)
            # A file that is missing may yet turn up, as it can on a network's disk.
            if isinstance(damage, FileNotFoundError) and job.attempts < settings.MAX_ATTEMPTS:
                leases.retry(lease)
            else:
                leases.fail(lease, Fault.SITE, [error(str(damage))])
        except Unavailable as reason:
            log.log(logging.DEBUG if job.waiting_for else logging.WARNING, "Put %s aside: %s", job, reason)
            leases.wait(lease, str(reason))
        except Exception:
            log.exception("Attempt %d at %s failed", job.attempts, job)
            leases.retry(lease)
