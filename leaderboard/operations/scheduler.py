"""Chores that come round. Each is safe to repeat, so a second scheduler does no harm."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django import db
from django.conf import settings

from grading.problems import Unavailable
from leaderboard.accounts.rates import delete_old_tallies
from leaderboard.announcements.approvals import send_due_approvals
from leaderboard.announcements.deliveries import send_due_announcements
from leaderboard.boards.changes import prune_log
from leaderboard.boards.jobs import pair_all_leaders
from leaderboard.catalogue.applications import remove_old_applications
from leaderboard.evaluating.notices import send_due_notices
from leaderboard.marking import papers
from leaderboard.operations import housekeeping
from leaderboard.revising.drafts import remove_abandoned_drafts
from leaderboard.revising.regrading import end_superseded_waits, switch_those_ready
from leaderboard.submissions.carrying import carry_due
from leaderboard.submissions.checks import delete_old_checks
from leaderboard.submissions.doubts import examine_earlier_entries

log = logging.getLogger(__name__)

MINUTE, HOUR = 60, 3600
RETRY_SECONDS = 5 * MINUTE


@dataclass(frozen=True)
class Chore:
    """`do` may return how many things it dealt with."""

    do: Callable[[], object]
    seconds: float


def show_sign_of_life() -> None:
    """For a container's health check."""
    (settings.DATA_DIR / "scheduler-alive").touch()


# Scratch folders are not shared, so each machine sees to its own.
LOCAL_CHORES = (Chore(housekeeping.clear_scratch, 5 * MINUTE),)
CHORES = (
    Chore(show_sign_of_life, 30),
    Chore(send_due_notices, 30),
    Chore(send_due_announcements, 5),
    Chore(send_due_approvals, 15),
    # Workers do this after each job, but a re-grading's last job may be cancelled, or its worker die just after it.
    Chore(switch_those_ready, 30),
    Chore(carry_due, 15),
    Chore(pair_all_leaders, 30),
    Chore(papers.collect, 30),
    Chore(end_superseded_waits, 5 * MINUTE),
    Chore(examine_earlier_entries, MINUTE),
    Chore(prune_log, 5 * MINUTE),
    *LOCAL_CHORES,
    Chore(delete_old_checks, HOUR),
    Chore(delete_old_tallies, HOUR),
    Chore(housekeeping.forget_dead_workers, HOUR),
    Chore(housekeeping.delete_expired_sessions, HOUR),
    Chore(remove_abandoned_drafts, HOUR),
    Chore(remove_old_applications, HOUR),
    Chore(housekeeping.delete_orphans, 6 * HOUR),
)


def run(chores: Sequence[Chore], stop: threading.Event) -> None:
    """Does each chore now and then at its pace, until `stop` is set."""
    due = dict.fromkeys(chores, time.monotonic())
    while True:
        chore = min(due, key=due.__getitem__)
        if stop.wait(max(due[chore] - time.monotonic(), 0)):
            return
        pause = chore.seconds if _attempt(chore) else min(chore.seconds, RETRY_SECONDS)
        due[chore] = time.monotonic() + pause


def start_in_thread(chores: Sequence[Chore]) -> None:
    """They run for as long as the process does."""
    threading.Thread(target=run, args=(chores, threading.Event()), name="chores", daemon=True).start()


def _attempt(chore: Chore) -> bool:
    name = chore.do.__name__
    try:
        if count := chore.do():
            log.info("Did %s: %s", name, count)
        return True
    except (db.OperationalError, db.InterfaceError, Unavailable, OSError) as error:
        log.warning("Could not do %s: %s", name, str(error).strip())
    except Exception:
        log.exception("Could not do %s", name)
    finally:
        db.connection.close()
    return False
