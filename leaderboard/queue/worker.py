"""A worker process: Celery's one task, and a thread that sweeps the queue and shows signs of life."""

import logging
import os
import socket
import threading
import warnings
from contextlib import suppress
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django import db
from django.conf import settings
from django.utils import timezone

from leaderboard.queue import leases
from leaderboard.queue.celery import WORK_TASK, app
from leaderboard.queue.interrupts import Interrupter
from leaderboard.queue.models import HEARTBEAT_SECONDS, Stage, Worker, live_workers
from leaderboard.queue.nudges import nudge
from leaderboard.queue.performing import stopping, work_once
from leaderboard.queue.registry import at_start, performers

log = logging.getLogger(__name__)
_busy = threading.Event()
STINT_SECONDS = 0.5
"""Jobs of one kind are taken in a row for this long. Looking for other kinds after each would slow a re-grading."""


@app.task(name=WORK_TASK)
def work(queue: str) -> None:
    """Empty the queue. A message that comes twice, or late, finds nothing to claim."""
    _busy.set()
    try:
        db.close_old_connections()
        # A list, so that every queue gets its stint even when the first has work.
        while not stopping.is_set() and any([work_once(each, STINT_SECONDS) for each in _served_by(queue)]):  # noqa: C419
            pass
    except db.Error as error:
        log.warning("The database does not answer: %s", error)
        db.connection.close()
    finally:
        _busy.clear()


def run_worker(queue: str) -> None:
    """Until SIGTERM or SIGINT, after which the job in hand is finished or handed back."""
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    sweeper = threading.Thread(target=_sweep, args=(name, queue), daemon=True)

    def on_ready(**_: Any) -> None:
        sweeper.start()
        if performers(queue) and queue in at_start:
            with suppress(db.Error):
                at_start[queue]()

    def on_stop(**_: Any) -> None:
        stopping.set()

    Interrupter.enabled = True
    # Its warning about root is for workers that unpickle messages. Ours take a queue's name, as JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    signals.worker_ready.connect(on_ready)
    signals.worker_shutting_down.connect(on_stop)
    signals.setup_logging.connect(_keep_our_logging)
    try:
        app.Worker(
            hostname=name, queues=[queue], quiet=True, without_mingle=True, without_gossip=True, without_heartbeat=True
        ).start()
    finally:
        stopping.set()
        if sweeper.is_alive():
            sweeper.join(HEARTBEAT_SECONDS)
        with suppress(db.Error):
            Worker.objects.filter(name=name).delete()


def reclaim_expired(queue: str) -> None:
    for served in _served_by(queue):
        if count := sum(leases.reclaim(model, served) for model in performers(served)):
            log.warning("Took back %d job(s) of the %s queue from workers that stopped answering", count, served)


def nudge_if_due(queue: str) -> None:
    """Makes up for lost messages, and tells a worker of the jobs that it stands in for."""
    if any(leases.claimable(model, served).exists() for served in _served_by(queue) for model in performers(served)):
        nudge(queue)


def _served_by(queue: str) -> list[str]:
    stands_in = queue == Stage.JUDGE and not live_workers().filter(queue=Stage.SLOW).exists()
    return [queue, Stage.SLOW] if stands_in else [queue]


def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone if anything listens to this signal."""


def _sweep(name: str, queue: str) -> None:
    while not stopping.is_set():
        try:
            Worker.objects.update_or_create(
                name=name, defaults={"queue": queue, "busy": _busy.is_set(), "seen_at": timezone.now()}
            )
            reclaim_expired(queue)
            # A busy worker goes on to the next job by itself, and messages would only pile up.
            if not _busy.is_set():
                nudge_if_due(queue)
        except db.Error as error:
            log.warning("The database does not answer: %s", error)
            db.connection.close()
        stopping.wait(min(HEARTBEAT_SECONDS, settings.LEASE_SECONDS / 3))
