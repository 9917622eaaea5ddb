"""Removing what crashes and time leave behind. Each function says how much it removed."""

import logging
import shutil
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from leaderboard import files
from leaderboard.files.fields import stored_columns
from leaderboard.files.scratch import LOCKED_PREFIX, is_in_use
from leaderboard.queue.models import Worker
from leaderboard.submissions.models import Submission

log = logging.getLogger(__name__)

# A folder is made a moment before it is locked.
UNLOCKED_AGE = timedelta(minutes=1)
UPLOAD_AGE = timedelta(hours=12)
# A file is written before the row that names it commits.
ORPHAN_AGE = timedelta(days=1)
DEAD_WORKER_AGE = timedelta(hours=1)
# Files of any other kind are left alone, since nothing here knows what refers to them.
SWEPT_FOLDERS = ("submissions", "results", "datasets", "drafts", "checks", "programs", "hosted")


def clear_scratch() -> int:
    """This machine's abandoned uploads, and the folders of jobs whose process died."""
    removed = 0
    for path in settings.SCRATCH_DIR.iterdir():
        with suppress(FileNotFoundError):
            facts = path.lstat()
            age = timedelta(seconds=time.time() - facts.st_mtime)
            if age < (UNLOCKED_AGE if path.name.startswith(LOCKED_PREFIX) else UPLOAD_AGE):
                continue
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            elif not is_in_use(path):
                shutil.rmtree(path, ignore_errors=True)
            removed += not path.exists()
    return removed


def delete_orphans() -> int:
    """Stored files that no row refers to."""
    old = timezone.now() - ORPHAN_AGE
    # Files that are older than this database were not written for it: DATABASE_URL may name the wrong one.
    born = MigrationRecorder(connection).migration_qs.earliest("applied").applied
    known = {name for column in stored_columns() for name in column.names()}
    known |= {f"submissions/{pk}" for pk in Submission.objects.values_list("pk", flat=True)}
    swept = [file for file in files.listing() if file.name.split("/")[0] in SWEPT_FOLDERS]
    kept = sum(_is_referred_to(file.name, known) for file in swept)
    orphans = [file for file in swept if born < file.modified < old and not _is_referred_to(file.name, known)]
    if len(orphans) > kept:
        log.warning("Kept %d files that no row names: are this database and this storage one site's?", len(orphans))
        return 0
    for file in orphans:
        files.delete(file.name)
    return len(orphans)


def delete_expired_sessions() -> int:
    return Session.objects.filter(expire_date__lt=timezone.now()).delete()[0]


def forget_dead_workers() -> int:
    return Worker.objects.filter(seen_at__lt=timezone.now() - DEAD_WORKER_AGE).delete()[0]


def _is_referred_to(name: str, known: set[str]) -> bool:
    """By its own name, or by its folder: a dataset's, or a submission's."""
    return not name.endswith(".part") and (name in known or "/".join(name.split("/")[:2]) in known)
