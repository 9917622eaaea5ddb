"""A job as a row, and a worker as one."""

from datetime import datetime, timedelta

from django.apps import apps
from django.db import models
from django.utils import timezone

from grading.problems import Problem

HEARTBEAT_SECONDS = 5


class Stage(models.TextChoices):
    """Each stage has a queue of its own, so that a slow model delays no prediction file."""

    RUN = "run"
    SCORE = "score"
    JUDGE = "judge"
    SLOW = "slow"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    SCORED = "scored"
    FAILED = "failed"
    CANCELLED = "cancelled"


PENDING = (State.QUEUED, State.RUNNING, State.WAITING)


class Fault(models.TextChoices):
    SUBMITTER = "submitter", "The submission's"
    SITE = "site", "The site's"


class Job(models.Model):
    """Work that one worker at a time holds a lease on. `scored` is the state of any job that ended well."""

    stage = models.CharField(max_length=10, choices=Stage, default=Stage.SCORE)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    regrade = models.BooleanField(default=False, help_text="Goes after new uploads, and uses no quota.")
    turn = models.PositiveBigIntegerField(default=0, help_text="Lower goes first, which has teams take turns.")
    not_before = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_token = models.UUIDField(null=True)
    lease_expires = models.DateTimeField(null=True)

    progress = models.FloatField(null=True, help_text="Of the present stage, from 0 to 1.")
    waiting_for = models.TextField(blank=True)
    fault = models.CharField(max_length=10, choices=Fault, blank=True)
    problems = models.JSONField(default=list)

    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    loaded_with: tuple[str, ...] = ()
    """The related rows that every worker needs, which are fetched as the job is claimed."""

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["state", "stage", "regrade", "turn"], name="%(class)s_queue")]

    @property
    def status(self) -> str:
        """The state as shown. A waiting job does not flicker to "running" each time that a worker tries it again."""
        return State.WAITING.value if self.waiting_for and self.is_pending else self.state

    @property
    def same_sender(self) -> models.Q:
        """Finds the jobs from the same sender, which take their turns one after another."""
        return models.Q(pk=self.pk)

    @property
    def is_pending(self) -> bool:
        return self.state in PENDING

    @property
    def problem_list(self) -> list[Problem]:
        waiting = [Problem("warning", self.waiting_for)] if self.status == State.WAITING else []
        return [*waiting, *(Problem(**problem) for problem in self.problems)]


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def silence_limit() -> datetime:
    """A worker that was last seen before this is taken for dead."""
    return timezone.now() - timedelta(seconds=6 * HEARTBEAT_SECONDS)


class Worker(models.Model):
    """A worker process's last sign of life. It removes its row when it stops in good order."""

    name = models.CharField(max_length=300, unique=True)
    queue = models.CharField(max_length=10)
    busy = models.BooleanField(default=False)
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()

    class Meta:
        app_label = "workflows"
        ordering = ["queue", "name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_alive(self) -> bool:
        return self.seen_at >= silence_limit()


def live_workers() -> models.QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=silence_limit())


def workers_of(queue: str) -> models.QuerySet[Worker]:
    """The judge's workers stand in for the slow queue's, so that a site need not run one."""
    own = live_workers().filter(queue=queue)
    return live_workers().filter(queue=Stage.JUDGE) if queue == Stage.SLOW and not own.exists() else own
