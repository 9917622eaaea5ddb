"""The life of a folder that was sent to the site: stored, planned by a worker, then applied or dropped."""

import uuid
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.http import Http404, StreamingHttpResponse
from django.utils import timezone

from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import organises_any
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.organising import check_may_create
from leaderboard.boards.exports import for_organisers
from leaderboard.catalogue.applying import check_may_apply
from leaderboard.catalogue.file.writing import zipped
from leaderboard.catalogue.models import Application
from leaderboard.queue import leases
from leaderboard.queue.models import Stage, State
from leaderboard.queue.nudges import nudge
from leaderboard.revising.drafts import KEPT_FOR, is_small
from leaderboard.submissions.uploads import Upload


def check_may_send(actor: User, slug: str = "") -> None:
    if slug:
        check_may_apply(actor, slug)
    elif not organises_any(actor):
        check_may_create(actor)


def begin(actor: User, upload: Upload, **request: Any) -> Application:
    """`request` holds fields of `Application`. Nothing is parsed here."""
    check_may_send(actor, request.get("slug", ""))
    stage = Stage.SCORE if is_small(upload) else Stage.SLOW
    archive = files.keep(f"drafts/{uuid.uuid4()}", upload.path)
    application = Application.objects.create(made_by=actor, archive=archive, stage=stage, **request)
    nudge(stage)
    return application


def find(actor: User, pk: int) -> Application:
    """Its plan quotes hidden labels, so it is only for its sender, and only while they may apply it."""
    if (found := actor.applications.filter(pk=pk).first()) is None:
        raise Http404("You have sent no such folder. They are kept for a week.")
    if slug := found.plan.get("benchmark"):
        check_may_apply(actor, slug)
    return found


def confirm(application: Application, confirmed: Collection[str]) -> None:
    """Apply a plan. If it has other changes or risks by now, nothing changes, and there is a new plan to confirm."""
    planned = Application.objects.filter(pk=application.pk, state=State.SCORED).exclude(archive="")
    leases.requeue(planned, dry_run=False, confirmed=list(confirmed), step="")


def forget_archive(application: Application) -> None:
    Application.objects.filter(pk=application.pk).update(archive="")
    if name := application.archive:
        transaction.on_commit(lambda: files.delete(name), robust=True)


def drop(application: Application) -> None:
    """A worker that has it stops, and changes nothing."""
    forget_archive(application)
    application.delete()


def download(actor: User, benchmark: Benchmark) -> StreamingHttpResponse:
    audit.record(actor, benchmark, "Downloaded the benchmark as a folder, with its labels.")
    return for_organisers.download(zipped(benchmark), "application/zip", f"{benchmark.slug}.zip")


def remove_old_applications() -> int:
    old = list(Application.objects.filter(queued_at__lt=timezone.now() - KEPT_FOR))
    for application in old:
        drop(application)
    return len(old)
