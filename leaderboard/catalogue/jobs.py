"""Planning and applying a folder that was sent to the site."""

from dataclasses import asdict

from django.conf import settings
from django.core.exceptions import PermissionDenied

from grading.problems import BadInput, Unavailable
from grading.reading.report import quote
from leaderboard import files
from leaderboard.catalogue.applications import forget_archive
from leaderboard.catalogue.applying import apply, check_may_apply
from leaderboard.catalogue.codabench import convert
from leaderboard.catalogue.file.folders import Folder, unpack
from leaderboard.catalogue.file.reading import read_folder
from leaderboard.catalogue.file.tables import NAME
from leaderboard.catalogue.models import Application
from leaderboard.catalogue.plans import Plan
from leaderboard.evaluating.time_limits import FETCH_SECONDS
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.queue.registry import performs


@performs(Application, Stage.SCORE)
@performs(Application, Stage.SLOW, lambda job: FETCH_SECONDS)
@performs(Application, Stage.RUN, lambda job: 6 * FETCH_SECONDS)
def apply_archive(lease: leases.Lease[Application]) -> None:
    try:
        _apply(lease)
    # A job usually waits when the site lacks a task or a sandbox. This one fails, since its sender is watching.
    except (BadInput, PermissionDenied, Unavailable) as refusal:
        if isinstance(refusal, files.StorageUnavailable):
            raise
        forget_archive(lease.job)
        raise refusal if isinstance(refusal, BadInput) else BadInput(str(refusal)) from None


def _apply(lease: leases.Lease[Application]) -> None:
    job = lease.job
    leases.update(lease, step="Reading the files")
    with files.scratch_folder() as scratch, files.local_path(job.archive) as archive:
        root, told = scratch, {}
        if job.codabench_packages is not None:
            told = {"conversion": asdict(convert(archive, job.slug, scratch, job.codabench_packages))}
        elif not ((root := unpack(archive, scratch, settings.LIMITS)) / NAME).is_file():
            raise BadInput(f"The archive has no {NAME} in its top folder.")
        folder = Folder(root)
        if job.slug not in ("", slug := folder.top.take("slug", str)):
            raise BadInput(f"{NAME} has the slug {quote(slug)}, and was sent for {job.slug}.")
        check_may_apply(job.made_by, slug)
        spec = read_folder(folder)
        if job.stage != Stage.RUN and any(track.program for track in spec.tracks):
            return leases.advance(lease, Stage.RUN)
        leases.update(lease, step="Comparing them with the site")
        shown = Plan(slug, job.plan["changes"]) if job.plan else None
        plan = apply(
            spec, job.made_by, dry_run=job.dry_run, yes=job.yes, confirmed=job.confirmed, lease=lease, shown=shown
        )
    leases.finish(lease, plan=asdict(plan) | told, report={})
    if plan.applied or not job.keeps_archive:
        forget_archive(job)
    return None
