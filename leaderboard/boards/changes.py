"""Which entries of a track have changed since a process last looked, by the log that `triggers.py` keeps."""

from dataclasses import dataclass
from uuid import UUID

from django.db import connection

from leaderboard.boards.triggers import LOG

_MOST_CHANGES = 500
AROUND = UUID(int=0)
"""Used in place of a submission's id for a change to anything else: the track, an edition or a reference row."""


@dataclass(frozen=True)
class Mark:
    """A track's log at one moment.

    The last id alone would not do: PostgreSQL may commit a lower id later, and SQLite reuses the ids of a transaction
    that was rolled back. Each change has a random number, so their sum tells one set of changes from another.
    """

    last: int
    checksum: int


def mark_of(track_id: int) -> Mark:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT MAX(id), SUM(nonce) FROM {LOG} WHERE track_id = %s", [track_id])
        last, checksum = cursor.fetchone()
    return Mark(last or 0, checksum or 0)


def changed_between(track_id: int, earlier: Mark, later: Mark) -> set[UUID] | None:
    """The submissions to read again. None means all of them: there are many, or the log does not add up."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT submission_id, nonce FROM {LOG} WHERE track_id = %s AND id > %s AND id <= %s LIMIT %s",
            [track_id, earlier.last, later.last, _MOST_CHANGES],
        )
        changes = cursor.fetchall()
    if earlier.checksum + sum(nonce for _, nonce in changes) != later.checksum:
        return None
    return {UUID(str(submission)) if submission else AROUND for submission, _ in changes}


def prune_log() -> int:
    """Cuts each long log to its last change. The checksum then differs, so each process reloads that track once."""
    long = f"SELECT track_id, MAX(id) FROM {LOG} GROUP BY track_id HAVING COUNT(*) > %s"
    with connection.cursor() as cursor:
        cursor.execute(long, [_MOST_CHANGES])
        tracks = cursor.fetchall()
        cursor.executemany(f"DELETE FROM {LOG} WHERE track_id = %s AND id < %s", tracks)
    return len(tracks)
