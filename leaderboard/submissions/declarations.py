"""What a team says of the system behind one entry. Where a track reviews entries, no change reaches it unseen."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from leaderboard.accounts.models import Team, User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import organised_by
from leaderboard.benchmarks.entry_fields import Value, read_values
from leaderboard.submissions.models import Submission, System

DECLARED = ["name", "organisation", "ensemble", "paper_url", "code_url", "training_data"]


def declared_by(system: System) -> dict[str, Any]:
    return {name: getattr(system, name) for name in (*DECLARED, "field_values")}


def system_declared(team: Team, fields: Mapping[str, Any]) -> System:
    """The team's `System` with exactly these fields. Omitted ones are blank, lest a private entry's be inherited."""
    wanted = System(team=team, **fields)
    # The databases differ over when two JSON objects are equal.
    for each in team.systems.filter(**{name: getattr(wanted, name) for name in DECLARED}).order_by("pk"):
        if each.field_values == wanted.field_values:
            return each
    wanted.save()
    return wanted


def redeclare(submission: Submission, fields: Mapping[str, Any]) -> audit.Changes:
    """Changes what this one entry declares. The track must be locked."""
    before = declared_by(submission.system)
    changes = {name: (before[name], value) for name, value in fields.items() if before[name] != value}
    if changes:
        audit.apply(submission, {"system": system_declared(submission.team, {**before, **fields})})
    return changes


def with_answers(submission: Submission, typed: Mapping[str, Value | None]) -> dict[str, Value]:
    """Its `field_values` with these changed. The others stay, whatever has become of their fields."""
    fields = [each for each in submission.track.asked_fields if each.key in typed]
    kept = {key: value for key, value in submission.system.field_values.items() if key not in typed}
    return kept | read_values(fields, typed)


def review_again(user: User, submissions: QuerySet[Submission]) -> None:
    reviewed = submissions.filter(track__needs_review=True, standing=Submission.Standing.ACCEPTED)
    reviewed.exclude(track__benchmark__in=organised_by(user)).update(standing=Submission.Standing.IN_REVIEW)


def fingerprint(submission: Submission) -> str:
    """A hash of all that an entry declares, so that an approval holds only for what the reviewer read."""
    declared = [*declared_by(submission.system).values(), submission.trained_on_dev]
    return hashlib.sha256(json.dumps(declared, sort_keys=True).encode()).hexdigest()
