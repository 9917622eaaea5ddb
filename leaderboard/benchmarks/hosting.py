"""Putting up the files that a benchmark hosts. `terms.py` says who may download them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from grading.limits import describe_size
from grading.problems import BadInput, error
from grading.reading import quote
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Benchmark, HostedFile, Track
from leaderboard.benchmarks.organising import lock_benchmark
from leaderboard.web.refusals import check_row

MOST_FILES = 200


def check_file(name: str, path: Path) -> None:
    """Raises `BadInput`."""
    if not (name.isprintable() and re.fullmatch(r"[^./\\][^/\\]*", name) and len(name.encode()) <= 200):
        raise BadInput(f"{quote(name)} cannot be a file's name. Give a short one with no folder, such as train.zip.")
    size, limit = path.stat().st_size, settings.LIMITS.hosted_bytes
    if size > limit:
        raise BadInput(f"{name} has {describe_size(size)}, and the limit for a hosted file is {describe_size(limit)}.")
    if not size:
        raise BadInput(f"{name} is empty.")


def put_file(
    actor: User | None, benchmark: Benchmark, name: str, path: Path, fields: Mapping[str, Any] | None = None
) -> HostedFile:
    """Adds it, or replaces the one of that name. `fields` are as for `change_file`."""
    check_file(name, path)
    _check(benchmark, fields := dict(fields or {}))
    return put_kept(actor, benchmark, name, keep_file(path), path.stat().st_size, fields)


def keep_file(path: Path) -> str:
    return files.keep("hosted/file", path)


def put_kept(
    actor: User | None, benchmark: Benchmark, name: str, stored: str, size: int, fields: Mapping[str, Any]
) -> HostedFile:
    """The database part of `put_file`, for a file that `check_file` has passed and `keep_file` has stored."""
    fields = {**fields, "file": stored, "sha256": files.hash_in(stored), "size": size}
    with transaction.atomic():
        others = lock_benchmark(benchmark).hosted_files
        if others.exclude(name=name).count() >= MOST_FILES:
            raise BadInput(f"A benchmark hosts at most {MOST_FILES} files. Put several in one archive.")
        hosted, created = others.get_or_create(name=name, defaults=fields)
        if created:
            audit.record(actor, benchmark, f"Added the file {name}.")
        else:
            change_file(actor, hosted, fields)
    return hosted


@transaction.atomic
def change_file(actor: User | None, hosted: HostedFile, fields: Mapping[str, Any]) -> None:
    """`description`, `admitted_only`, and `opens_with`: the track or phase from whose opening it is offered."""
    _check(hosted.benchmark, fields)
    if changes := audit.apply(hosted, fields):
        changes.pop("file", None)
        audit.record(actor, hosted.benchmark, f"Changed the file {hosted}.", changes)


def given_away(hosted: HostedFile, fields: Mapping[str, Any]) -> dict[str, str]:
    """What `change_file` would disclose, under the keys by which to confirm it."""
    found = {}
    if hosted.admitted_only and not fields.get("admitted_only", True):
        found["admitted"] = "Teams that were not admitted can download this file from now on."
    track = hosted.opens_with
    if track and (track.is_upcoming or track.state == Track.State.DRAFT) and fields.get("opens_with", track) != track:
        found["opens"] = f"This file no longer waits for {track.full_title} to open."
    return found


@transaction.atomic
def remove_file(actor: User | None, hosted: HostedFile) -> None:
    audit.record(actor, hosted.benchmark, f"Removed the file {hosted}.")
    hosted.delete()


def _check(benchmark: Benchmark, fields: Mapping[str, Any]) -> None:
    check_row(wanted := HostedFile(**fields), ["description"])
    if wanted.opens_with and wanted.opens_with.benchmark_id != benchmark.pk:
        raise BadInput(error("That track is another benchmark's.", "opens_with"))
