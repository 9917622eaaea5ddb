"""Every change of a job's state. A change to a running job is one conditional UPDATE that carries its lease's token."""

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from grading.problems import Problem, error
from leaderboard.queue.models import PENDING, Fault, Job, State
from leaderboard.queue.nudges import nudge
from leaderboard.queue.turns import ORDER, turn_of

J = TypeVar("J", bound=Job)

RELEASED = {"lease_token": None, "lease_expires": None, "progress": None}


class LeaseLost(Exception):
    """The job was cancelled or given to another worker, and this one must stop."""


@dataclass(frozen=True)
class Lease(Generic[J]):
    """`job` is the row as it was when claimed. Name result files by `token`, which no other attempt shares."""

    job: J
    token: uuid.UUID

    @property
    def held(self) -> QuerySet[J]:
        return type(self.job)._default_manager.filter(pk=self.job.pk, lease_token=self.token, state=State.RUNNING)


@contextmanager
def brief_transaction() -> Iterator[None]:
    """PostgreSQL ends this one if its process freezes or vanishes, so that its locks cannot hold the queue up."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(
                    "SET LOCAL idle_in_transaction_session_timeout = %s", [int(settings.LEASE_SECONDS * 1000)]
                )
        yield


def claimable(model: type[J], stage: str, seconds: float = 0) -> QuerySet[J]:
    """The jobs that are due, in their order. `seconds` is how long the caller will go on using this query."""
    jobs = model._default_manager.filter(state__in=[State.QUEUED, State.WAITING], stage=stage)
    # The last two conditions allow for a clock that was set back: a job that was never put off is always due, and so
    # is one whose time lies further ahead than any job is ever put off.
    longest = _from_now(seconds + max(settings.WAIT_SECONDS, 2**settings.MAX_ATTEMPTS))
    due = Q(not_before__lte=timezone.now()) | Q(state=State.QUEUED, attempts=0) | Q(not_before__gt=longest)
    return jobs.filter(due).order_by(*ORDER)


def claim(model: type[J], stage: str) -> Lease[J] | None:
    return next(claims(model, stage), None)


def claims(model: type[J], stage: str, seconds: float = 0) -> Iterator[Lease[J]]:
    """One job, and more for `seconds`. Each is claimed when it is asked for, and is the queue's first at that time."""
    until, due = time.monotonic() + seconds, claimable(model, stage, seconds)
    # Django takes longer to write this query than the database does to answer it, so it is written once.
    first = due.values_list("pk")[:1].query.sql_with_params()
    loaded = model._default_manager.select_related(*model.loaded_with or [None])
    while row := _row_of(*first):
        token = uuid.uuid4()
        started = {"state": State.RUNNING, "attempts": F("attempts") + 1, "started_at": timezone.now()}
        if due.filter(pk=row[0]).update(lease_token=token, lease_expires=_from_now(settings.LEASE_SECONDS), **started):
            yield Lease(loaded.get(pk=row[0]), token)
            if time.monotonic() >= until:
                return


def renew(lease: Lease[Any]) -> bool:
    """False means that the lease is lost."""
    return lease.held.update(lease_expires=_from_now(settings.LEASE_SECONDS)) == 1


def update(lease: Lease[Any], **fields: Any) -> None:
    if not lease.held.update(**fields):
        raise LeaseLost


def show_progress(lease: Lease[Any], done: int, total: int) -> None:
    update(lease, progress=done / (total or 1), waiting_for="")


def finish(lease: Lease[Any], **results: Any) -> None:
    update(lease, **_ending(State.SCORED), **results)


def advance(lease: Lease[Any], stage: str, **results: Any) -> None:
    """Hand the job to its next stage, with all its attempts again, and a turn in that stage's queue."""
    place = {"stage": stage, "turn": turn_of(lease.job, stage)}
    update(lease, state=State.QUEUED, attempts=0, waiting_for="", **place, **RELEASED, **results)
    nudge(stage)


def wait(lease: Lease[Any], reason: str) -> None:
    """Put the job aside until what it lacks is there. This spends no attempt."""
    update(lease, attempts=F("attempts") - 1, **_waiting(reason), **RELEASED)


def hand_back(lease: Lease[Any]) -> None:
    """Return the job to its place in the queue. This spends no attempt either."""
    lease.held.update(state=State.QUEUED, attempts=F("attempts") - 1, **RELEASED)


def fail(lease: Lease[Any], fault: Fault, problems: Iterable[Problem]) -> None:
    update(lease, **_failure(fault, problems))


def retry(lease: Lease[Any]) -> None:
    """After an error of our own: try again soon, unless that was the last attempt."""
    if lease.job.attempts >= settings.MAX_ATTEMPTS:
        fail(lease, Fault.SITE, [_gave_up("met an error")])
    else:
        update(lease, state=State.QUEUED, not_before=_from_now(2 ** (lease.job.attempts - 1)), **RELEASED)


def reclaim(model: type[Job], stage: str) -> int:
    """Take back the jobs of workers that stopped renewing their leases, and say how many there were."""
    running = model._default_manager.filter(state=State.RUNNING, stage=stage)
    # A lease this long was made before the clock was set back. It is cut to the usual length.
    if (too_long := running.filter(lease_expires__gt=_from_now(2 * settings.LEASE_SECONDS))).exists():
        too_long.update(lease_expires=_from_now(settings.LEASE_SECONDS))
    expired = running.filter(lease_expires__lt=timezone.now())
    if not expired.exists():
        return 0
    spent = expired.filter(attempts__gte=settings.MAX_ATTEMPTS)
    failed = spent.update(**_failure(Fault.SITE, [_gave_up("died or stopped answering")]))
    return failed + expired.filter(attempts__lt=settings.MAX_ATTEMPTS).update(state=State.QUEUED, **RELEASED)


def postpone(jobs: QuerySet[J], reason: str) -> None:
    """Put aside those that no worker holds."""
    jobs.filter(state__in=[State.QUEUED, State.WAITING]).update(**_waiting(reason))


def wake(jobs: QuerySet[J]) -> None:
    """Have those that wait look again now."""
    waiting = jobs.filter(state=State.WAITING)
    waiting.update(not_before=timezone.now())
    for stage in set(waiting.values_list("stage", flat=True)):
        nudge(stage)


@transaction.atomic
def requeue(jobs: QuerySet[J], **fields: Any) -> int:
    """Queue again those that have ended, with all their attempts, and say how many there were."""
    ended, now = jobs.exclude(state__in=PENDING), timezone.now()
    afresh = {"state": State.QUEUED, "attempts": 0, "fault": "", "problems": [], **RELEASED, **fields}
    times = {"queued_at": now, "not_before": now, "finished_at": None}
    count, stages = 0, set()
    for job in ended.order_by("pk"):
        stages.add(stage := fields.get("stage", job.stage))
        count += ended.filter(pk=job.pk).update(turn=turn_of(job, stage), **afresh, **times)
    for stage in stages:
        nudge(stage)
    return count


def settle(jobs: QuerySet[J]) -> int:
    """Mark the pending ones as scored, with the results that they have so far."""
    return jobs.filter(state__in=PENDING).update(**_ending(State.SCORED))


def cancel(jobs: QuerySet[J]) -> int:
    """A worker that holds one of these stops within seconds of its next renewal."""
    return jobs.filter(state__in=PENDING).update(**_ending(State.CANCELLED))


def _row_of(sql: str, parameters: Sequence[Any]) -> tuple[Any, ...] | None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()


def _waiting(reason: str) -> dict[str, Any]:
    return {"state": State.WAITING, "waiting_for": reason, "not_before": _from_now(settings.WAIT_SECONDS)}


def _ending(state: State) -> dict[str, Any]:
    return {"state": state, "finished_at": timezone.now(), "waiting_for": "", **RELEASED}


def _failure(fault: Fault, problems: Iterable[Problem]) -> dict[str, Any]:
    return {**_ending(State.FAILED), "fault": fault, "problems": [asdict(problem) for problem in problems]}


def _gave_up(what: str) -> Problem:
    return error(
        f"A worker {what} on the last of {settings.MAX_ATTEMPTS} attempts. That is the site's fault, and it uses "
        "none of your quota. The file is kept, and an organiser can have it graded again."
    )


def _from_now(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
