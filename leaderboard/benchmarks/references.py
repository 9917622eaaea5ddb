"""Published results that are cited beside a board."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Edition, ReferenceRow


@transaction.atomic
def add_reference(actor: User | None, edition: Edition, fields: Mapping[str, Any]) -> None:
    """The very same row is added only once."""
    track = lock_track(edition.track_id)
    rows = track.references.filter(test_digest=edition.version.test_digest).values(*fields)
    if fields in rows:
        return
    row = track.references.create(test_digest=edition.version.test_digest, **fields)
    changes = {name: ("", value) for name, value in fields.items() if value}
    audit.record(actor, track.benchmark, f"Added the reference row {row} to {track.full_title}.", changes)


@transaction.atomic
def change_reference(actor: User | None, row: ReferenceRow, fields: Mapping[str, Any]) -> None:
    if changes := audit.apply(row, fields):
        audit.apply(row, {"imported": False})
        audit.record(actor, row.track.benchmark, f"Changed the reference row {row} of {row.track.full_title}.", changes)


@transaction.atomic
def remove_reference(actor: User | None, row: ReferenceRow) -> None:
    action = f"Removed the reference row {row} from {row.track.full_title}."
    audit.record(actor, row.track.benchmark, action, {"scores": (row.scores, ""), "source": (row.source, "")})
    row.delete()
