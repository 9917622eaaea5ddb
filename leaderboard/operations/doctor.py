"""Checks of all that a site depends on, as this machine sees it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

from django import db
from django.conf import settings
from django.core import mail

from grading.devices import Device, own_device, sandbox_device
from grading.judge.bem.pinning import as_pinned
from grading.judge.loading import load_judge
from grading.limits import GIB, MIB
from grading.problems import Finding, Unavailable, lacks_extra
from grading.sandbox.probe import FOR_A_FIRM_LIMIT, probe_sandbox
from grading.sandbox.view import gpus
from grading.scorers import broken_scorers, scorer_classes
from leaderboard.benchmarks.editions import live_editions
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.catalogue.misimports import wrong_test_sets
from leaderboard.operations import health
from leaderboard.operations.damage import check_and_mend
from leaderboard.operations.endpoint_checks import check_endpoints
from leaderboard.operations.provider_checks import check_providers
from leaderboard.queue.celery import app
from leaderboard.queue.models import PENDING, Stage, job_models, workers_of
from leaderboard.submissions.models import SandboxReport

LOW_DISK_BYTES = 1024 * MIB
_FOR_A_GPU = (
    "Install a CUDA build of torch that suits the driver and the GPU. PyPI's, which the GPU image has, needs driver "
    "580 or later and a GPU from Turing on."
)


def examine(name: str) -> list[Finding]:
    try:
        return list(CHECKS[name]())
    except db.Error:
        return [Finding("warning", "Not checked, since the database is not ready.", "See to the database first.")]


def _database() -> Iterator[Finding]:
    kind = db.connection.display_name
    try:
        pending = health.pending_migrations()
    except db.Error as error:
        remedy = "Start the server, and check the host, name and password in DATABASE_URL."
        if db.connection.vendor == "sqlite":
            remedy = "Check who owns the data folder. If the file is damaged, restore a backup into a new folder."
        yield Finding("failed", f"{kind} does not answer: {_first_line(error)}", remedy)
        return
    if pending:
        message = f"{kind} answers, and has {pending} migrations to apply."
        yield Finding("warning", message, "Run `proctor migrate`. Starting the site does it too.")
    else:
        yield Finding("ok", f"{kind} answers, and is up to date.")


def _broker() -> Iterator[Finding]:
    kind = "Redis" if settings.REDIS_URL else "The embedded broker"
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            connection.default_channel.queue_declare(Stage.SCORE.value)
    except Exception as error:  # kombu lets each transport's own errors through.
        remedy = "Start Redis, and check the host and password in REDIS_URL."
        if not settings.REDIS_URL:
            remedy = f"Stop the site and delete {settings.BROKER_FILE}*. No job is lost with it."
        elif "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "In REDIS_URL, use the name on its certificate. For a private CA, add ?ssl_ca_certs=/path/ca.pem."
        yield Finding("failed", f"{kind} does not answer: {_first_line(error)}", remedy)
    else:
        yield Finding("ok", f"{kind} answers.")


def _workers() -> Iterator[Finding]:
    for queue in Stage.values:
        alive = workers_of(queue).count()
        jobs = sum(model._default_manager.filter(stage=queue, state__in=PENDING).count() for model in job_models())
        if queue == Stage.SLOW and not jobs:
            continue
        message = f"The {queue} queue has {alive} worker(s) and {jobs} job(s)."
        if alive:
            yield Finding("ok", message)
        else:
            needed = jobs or (settings.PRODUCTION and queue == Stage.SCORE)
            remedy = f"Start `proctor serve`, or `proctor worker --queue {queue}`."
            yield Finding("failed" if needed else "warning", message, remedy)


def _storage() -> Iterator[Finding]:
    options = settings.STORAGES["default"]["OPTIONS"]
    bucket = options.get("bucket_name")
    place = f"The bucket {bucket}" if bucket else f"The folder {options['location']}"
    try:
        health.try_storage()
    except Unavailable as failure:
        remedy = "Make room on its disk, and let this user write there."
        if bucket:
            remedy = (
                "Create the bucket, and check the PROCTOR_S3_ settings. The keys must read, write, list and delete."
            )
        yield Finding("failed", f"{place} cannot be used: {_first_line(failure.__cause__ or failure)}", remedy)
        return
    free = shutil.disk_usage(settings.SCRATCH_DIR).free
    message = f"{place} works. The data folder's disk has {free / GIB:.1f} GiB free."
    if free < LOW_DISK_BYTES:
        yield Finding("warning", message, "Make room. Uploads are refused and jobs wait while it is full.")
    else:
        yield Finding("ok", message)


def _files() -> Iterator[Finding]:
    if health.pending_migrations():
        yield Finding("warning", "Not checked, since the database is not up to date.", "Run `proctor migrate`.")
        return
    try:
        survey = check_and_mend()
    except Unavailable:
        yield Finding("warning", "Not checked, since storage does not work.", "See to the storage first.")
        return
    for sentence in survey.rebuilt:
        yield Finding("warning", f"{sentence} It has been rebuilt.", "Check the disk, and whatever else writes to it.")
    for sentence in survey.lost:
        yield Finding("failed", sentence, "Put it back from the folder `files` of a backup, under the same name.")
    if not survey.lost:
        yield Finding("ok", f"All {survey.checked:,} that the site needs are whole.")


def _imports() -> Iterator[Finding]:
    yield from wrong_test_sets(Track.objects.all()) or [Finding("ok", "No track has a test set known to be wrong.")]


def _sandbox() -> Iterator[Finding]:
    status = probe_sandbox()
    if not status.works:
        yield Finding("warning", f"Bundles cannot run on this machine. {status.reason}", status.remedy)
    elif status.firm_memory:
        yield Finding("ok", "It starts, and a cgroup limits its memory.")
    else:
        yield Finding("warning", "It starts, but its memory limit is best effort.", FOR_A_FIRM_LIMIT)
    with suppress(db.Error):
        if (report := SandboxReport.objects.first()) and report.reason not in ("", status.reason):
            message = f"Bundles are refused, since a worker found this when it started: {report.reason}"
            yield Finding("warning", message, f"{report.remedy} Then restart that worker.")


def _device() -> Iterator[Finding]:
    if not find_spec("torch"):
        remedy = f"{lacks_extra('models')} On a Mac, torch needs Apple silicon and macOS 14."
        yield Finding("warning", "torch is not installed, so no judge or checkpoint can run here.", remedy)
        return
    yield _on_device("Judges", own_device(), _FOR_A_GPU)
    if probe_sandbox().works:
        try:
            yield _on_device("Bundles", sandbox_device(), f"{_FOR_A_GPU} Every user must be able to open /dev/nvidia*.")
        except Unavailable as reason:
            remedy = "Install torch in this Python's own folders, and let every user read them."
            yield Finding("warning", f"torch does not load in the sandbox: {reason}", remedy)


def _on_device(who: str, device: Device, remedy: str) -> Finding:
    if not device.fault:
        return Finding("ok", f"{who} run on {device.name}.")
    if gpus():
        return Finding("warning", f"{who} cannot use this machine's GPU: {device.fault}", remedy)
    return Finding("ok", f"{who} run on {device.name}. No NVIDIA GPU is visible here.")


def _judge() -> Iterator[Finding]:
    wanted = {(edition.scorer.judge, edition.judge_signature) for edition in _editions() if edition.judged_metric}
    if not wanted:
        yield Finding("ok", "No track uses one.")
    for name, pinned in sorted(wanted):
        try:
            signature = as_pinned(load_judge(name or ""), pinned).signature
        except Unavailable as reason:
            yield Finding("failed", f"{name} does not load, so its jobs would wait.", str(reason))
            continue
        if pinned in ("", signature):
            yield Finding("ok", f"{name} loads, as {signature}.")
        else:
            remedy = "Give this machine the same weights, or make a new edition of the track."
            yield Finding("failed", f"{name} is {signature} here, and a board is judged by {pinned}.", remedy)


def _tasks() -> Iterator[Finding]:
    for name, reason in broken_scorers().items():
        yield Finding("failed", f'"{name}" does not load: {reason}', "Mend or uninstall its package, and restart.")
    # A plug-in's author may have no site yet.
    with suppress(db.Error):
        used = {edition.version.scorer_name for edition in _editions() if not edition.is_reported}
        for name in sorted(used - {*scorer_classes(), *broken_scorers()}):
            yield Finding("failed", f'A track needs "{name}", which is not installed.', "Install it, and restart.")
    if not find_spec("pyarrow"):
        yield Finding("warning", "Parquet and xlsx files are refused.", lacks_extra("tables"))
    yield Finding("ok", f"These load: {', '.join(scorer_classes())}.")


def _of_task(name: str, check: Callable[[list[Any]], Finding]) -> Iterator[Finding]:
    yield check([edition.settings for edition in _editions() if edition.version.scorer_name == name])


def _mail() -> Iterator[Finding]:
    if not settings.EMAIL_BACKEND.endswith(".smtp.EmailBackend"):
        remedy = "Set PROCTOR_EMAIL_URL, such as smtp+tls://user:password@mail.example.org:587."
        yield Finding("warning", "No mail server is set, so no notices or password resets go out.", remedy)
        return
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with mail.get_connection(timeout=10):
            pass
    except OSError as error:
        remedy = "Check the host, port and password in PROCTOR_EMAIL_URL."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "In PROCTOR_EMAIL_URL, use the name on its certificate. For a private CA, set SSL_CERT_FILE."
        yield Finding("failed", f"{server} cannot be used: {_first_line(error)}", remedy)
    else:
        yield Finding("ok", f"{server} accepts a connection.")


def _editions() -> list[Edition]:
    return [edition for track in Track.objects.exclude(edition=None) for edition in live_editions(track)]


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


CHECKS: dict[str, Callable[[], Iterator[Finding]]] = {
    "database": _database,
    "broker": _broker,
    "workers": _workers,
    "storage": _storage,
    "files": _files,
    "imports": _imports,
    "sandbox": _sandbox,
    "device": _device,
    "judge": _judge,
    "endpoints": check_endpoints,
    "tasks": _tasks,
    **{
        key: partial(_of_task, name, check)
        for name, task in scorer_classes().items()
        for key, check in task.checks.items()
    },
    "mail": _mail,
    "log-in": check_providers,
}
