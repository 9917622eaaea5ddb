"""What a track asks of a bundle, and whether this site can run one."""

from dataclasses import asdict, replace
from pathlib import Path

from django.conf import settings

from grading.bundles.contents import is_bundle
from grading.bundles.packages import Supply
from grading.bundles.plans import Terms, check_bundle
from grading.bundles.questions import Task, task_of
from grading.bundles.running import Conditions
from grading.limits import MIB, Limits
from grading.problems import BadInput
from grading.sandbox.jobs import RunLimits
from grading.sandbox.probe import SandboxStatus, probe_sandbox
from grading.scorers.program.ingestion import is_code, names_in
from leaderboard.benchmarks.datasets import load_items, set_facts
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.submissions.models import SandboxReport


def is_bundle_for(edition: Edition, path: Path) -> bool:
    """A scoring program may well ask for files that look like a model's."""
    if edition.ingestion:
        sent, examples = (
            names_in(path, code_limits(edition.track)),
            (edition.settings["expected"], edition.ingestion["code"]),
        )
        return edition.track.accepts_bundles and is_code(sent, *examples, in_doubt=not edition.track.accepts_files)
    return (edition.track.accepts_bundles or not edition.program_file) and is_bundle(path)


def check_bundle_upload(edition: Edition, path: Path) -> None:
    """Raises `BadInput` for all that can be seen during a request. It unpacks nothing, whatever the size."""
    if refusal := why_no_bundles(edition.track):
        raise BadInput(refusal)
    if not edition.ingestion:
        check_bundle(path, terms_of(edition))


def why_no_files(edition: Edition) -> str:
    if edition.ingestion:
        return "This track takes only code, as a zip or tar, and this file is not that."
    return "This track takes only model bundles, and this file is not one. See `proctor bundle new`."


def why_no_bundles(track: Track) -> str:
    if not track.accepts_bundles:
        return "This is a model bundle, and this track takes only prediction files."
    report = SandboxReport.objects.exclude(reason="").first()
    return cannot_run(report.reason) if report else ""


def cannot_run(reason: str) -> str:
    return f"This site cannot run models now. {reason} Its operator's `proctor doctor` says how to mend that."


def report_sandbox() -> SandboxStatus:
    """For a worker of the `run` queue: start a sandbox, and let the site know how that went."""
    status = probe_sandbox()
    SandboxReport.objects.update_or_create(pk=1, defaults=asdict(status))
    return status


def terms_of(edition: Edition) -> Terms:
    track, version = edition.track, edition.version
    limits = replace(settings.LIMITS, bundle_bytes=track.bundle_limit)
    task = _task(version.scorer_name, version.test_digest)
    return Terms(task, track.slug, limits, settings.HUB_MODELS, supply_of(track))


def code_limits(track: Track) -> Limits:
    """An ingestion program gets a copy of the code, in its scratch space."""
    return replace(settings.LIMITS, bundle_bytes=min(track.bundle_limit, settings.RUN_DISK_BYTES))


def supply_of(track: Track) -> Supply:
    """Packages are installed in memory, so the limit on scratch space holds for them too."""
    return Supply(settings.DATA_DIR / "packages", settings.PACKAGES, min(track.bundle_limit, settings.RUN_DISK_BYTES))


def conditions_of(track: Track) -> Conditions:
    limits = RunLimits(
        seconds=track.run_minutes * 60,
        memory_bytes=track.run_memory_mib * MIB,
        disk_bytes=settings.RUN_DISK_BYTES,
        processes=settings.RUN_PROCESSES,
        output_bytes=settings.LIMITS.predictions_bytes,
    )
    return Conditions(limits, settings.LIMITS, private=(settings.DATA_DIR,))


@set_facts.keeps
def _task(scorer: str, digest: str) -> Task:
    items = load_items(digest)
    # Paragraphs can be gigabytes. That the set has some shows in its digest, which differs without them.
    return replace(task_of(scorer, items), has_paragraphs=items.digest() != digest)
