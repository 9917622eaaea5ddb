"""The life of a draft: begun by an organiser, read by a worker, then saved or dropped."""

import uuid
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from grading.problems import BadInput
from grading.reading import unpacked_size
from grading.scorers.program import ProgramScorer
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.datasets import StoredSet, delete_set, is_stored
from leaderboard.benchmarks.differences import describe_changes
from leaderboard.benchmarks.editions import add_version, live_editions, lock_track
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track
from leaderboard.endpoints.consent import confirm, to_judge
from leaderboard.queue import leases
from leaderboard.queue.models import Stage, State
from leaderboard.queue.nudges import nudge
from leaderboard.revising import sources
from leaderboard.revising.models import Draft
from leaderboard.revising.regrading import prepare
from leaderboard.submissions.uploads import Upload

PROGRAM_PARTS = ("program", "test", "example", "public", "dev", "ingestion", "input")
KEPT_FOR = timedelta(days=7)
# Reading more than this would keep new uploads waiting, so it is left to the slow queue.
QUICK_ITEMS = 5_000


class Stale(BadInput):
    """The track has changed since the draft's report was made."""


def latest_edition(track: Track) -> Edition | None:
    """What a change builds on: the edition being prepared, or else the current one."""
    return next(reversed(live_editions(track)), None)


def begin(actor: User, track: Track, test: Upload | None = None, dev: Upload | None = None, **request: Any) -> Draft:
    """`request` holds fields of `Draft`. Nothing is parsed here."""
    base = latest_edition(track)
    draft = Draft(track=track, made_by=actor, base=base, **request)
    if not (test or draft.hub_test) and (base is None or draft.scorer_name not in ("", base.version.scorer_name)):
        raise BadInput("Choose a test set. The track has none for this task.")
    uploads = [upload for upload in (test, dev) if upload]
    quick = all(map(is_small, uploads)) and (base is None or base.version.test_size <= QUICK_ITEMS)
    draft.stage = Stage.SCORE if quick and not (draft.hub_test or draft.hub_dev) else Stage.SLOW
    draft.test_file = keep_part("test", test.path) if test else ""
    draft.dev_file = keep_part("dev", dev.path) if dev else ""
    draft.save()
    nudge(draft.stage)
    return draft


def begin_program(
    actor: User, track: Track, uploads: Mapping[str, Upload], mended: Draft | None = None, **request: Any
) -> Draft:
    """`uploads` are by the names in `PROGRAM_PARTS`. Given a draft to be `mended`, they replace its files."""
    if mended and mended.is_pending:
        raise BadInput("This draft is being tried now. Wait for its report, or drop it.")
    names = (mended.program_request["names"] if mended else {}) | {part: each.name for part, each in uploads.items()}
    request["program_request"] = request["program_request"] | {"names": names}
    for part, upload in uploads.items():
        request[f"{part}_file"] = keep_part(part, upload.path)
    if uploads.keys() & {"test", "public"}:
        request |= {"labels_public": False, "questions_public": False}
    if mended:
        read_again(mended, **request)
        return mended
    made = {"made_by": actor, "base": latest_edition(track), "scorer_name": ProgramScorer.name, "stage": Stage.RUN}
    draft = track.drafts.create(**made, **request)
    nudge(draft.stage)
    return draft


def is_small(upload: Upload) -> bool:
    try:
        unpacked_size(upload.path, settings.CHECK_IN_REQUEST_BYTES, settings.LIMITS)
    except BadInput:
        return False
    return True


def keep_part(part: str, path: Path) -> str:
    """Store one of a draft's files. The program and the example outlive the draft, since its edition uses them."""
    folder = "programs" if part in ("program", "example") else "drafts"
    return files.keep(f"{folder}/{uuid.uuid4()}", path)


def read_again(draft: Draft, **request: Any) -> None:
    """Make the report afresh, against the track as it is now. `request` holds fields of `Draft` to change."""
    leases.requeue(Draft.objects.filter(pk=draft.pk), base=latest_edition(draft.track), step="", **request)


@transaction.atomic
def save(actor: User, draft: Draft, confirmed: Collection[str] = ()) -> Edition:
    """Make the version, if the data changed, and begin its edition. Raises `Stale` or `Unconfirmed`."""
    track = lock_track(draft.track_id)
    ready = Draft.objects.select_for_update().filter(pk=draft.pk, state=State.SCORED).first()
    if ready is None:
        raise BadInput("This draft has no finished report, or it was saved or dropped already.")
    digests = filter(None, [ready.test_digest, ready.dev_digest])
    if ready.base != latest_edition(track) or not all(map(is_stored, digests)):
        raise Stale("The track has changed since that report was made, so nothing was saved. Here is a new report.")
    if wanted := ready.plan["version"]:
        test, dev = StoredSet(**wanted.pop("test")), wanted.pop("dev")
        note = " ".join([ready.note, *(f"From {name}" for name in (ready.hub_test, ready.hub_dev) if name)]).strip()
        version = add_version(actor, track, test=test, dev=dev and StoredSet(**dev), note=note, **wanted)
        _log_labels(actor, ready, version)
    else:
        assert ready.base
        version = ready.base.version
    edition = prepare(actor, Edition(track=track, version=version, **ready.plan["edition"]))
    confirm(actor, to_judge(edition), confirmed)
    if source := ready.plan.get("source"):
        sources.remember(track.benchmark_id, version.test_digest, sources.Source(**source))
    drop(ready)
    return edition


def _log_labels(actor: User, draft: Draft, version: DatasetVersion) -> None:
    """Log the changed labels. If there are many, only those that the report showed."""
    shown = draft.report.get("relabelled", [])
    changes = {f"label of {each['id']}": (" · ".join(each["earlier"]), " · ".join(each["label"])) for each in shown}
    changes |= {f"question {key}": ("in the set", "removed") for key, label in draft.corrections.items() if not label}
    if changes:
        reason = {"reason": ("", draft.note)} if draft.note else {}
        action = f"Corrected {draft.track.full_title} in dataset {version}: {describe_changes(version.changes)}."
        audit.record(actor, draft.track.benchmark, action, changes | reason)


@transaction.atomic
def drop(draft: Draft) -> None:
    """A worker that is reading the draft stops at its next step."""
    if row := Draft.objects.select_for_update().filter(pk=draft.pk).first():
        row.delete()
        transaction.on_commit(lambda: delete_files(row), robust=True)


def delete_files(draft: Draft) -> None:
    for name in filter(None, (getattr(draft, f"{part}_file") for part in PROGRAM_PARTS)):
        if not Edition.objects.filter(Q(program_file=name) | Q(example_file=name)).exists():
            files.delete(name)
    delete_unused_sets([draft.test_digest, draft.dev_digest])


def delete_unused_sets(digests: Iterable[str]) -> None:
    for digest in filter(None, digests):
        names_it = Q(test_digest=digest) | Q(dev_digest=digest)
        # Drafts first: one that is being saved turns into a version, and must be seen as one or the other.
        if not (Draft.objects.filter(names_it).exists() or DatasetVersion.objects.filter(names_it).exists()):
            delete_set(digest)


def remove_abandoned_drafts() -> int:
    """Drop the drafts that nobody saved within a week, with their files, and say how many there were."""
    abandoned = list(Draft.objects.filter(queued_at__lt=timezone.now() - KEPT_FOR))
    for draft in abandoned:
        drop(draft)
    return len(abandoned)
