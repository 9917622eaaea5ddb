"""Moderating many entries at once. Each is its own transaction, so one that is refused holds up no other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from django.db import transaction

from grading.problems import BadInput, error
from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import Benchmark
from leaderboard.submissions import managing, moderating, reported
from leaderboard.submissions.declarations import fingerprint
from leaderboard.submissions.models import BARRED, Submission

Action = Literal["accept", "hide", "disqualify", "rerun", "cancel", "remove"]
MOST_ENTRIES = 500

Standing = Submission.Standing
_STANDINGS = {"accept": Standing.ACCEPTED, "hide": Standing.HIDDEN, "disqualify": Standing.DISQUALIFIED}
_OTHERS: dict[str, Callable[[User, Submission], None]] = {
    "rerun": moderating.rerun,
    "cancel": managing.cancel,
    "remove": reported.remove,
}
_GONE = "This benchmark has no such entry. It may have been removed."


@dataclass(frozen=True)
class Skipped:
    id: UUID
    name: str
    reason: str


@dataclass
class Batch:
    done: list[UUID] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def as_seen(submission: Submission) -> str:
    """A token for what a reviewer was shown of an entry: its standing, and a hash of what it declares."""
    return f"{submission.standing}-{fingerprint(submission)}"


def moderate_many(
    actor: User, benchmark: Benchmark, action: Action, entries: Mapping[UUID, str], reason: str = ""
) -> Batch:
    """`entries` maps each id to the entry `as_seen`. Raises `BadInput` only if none of them could be done."""
    if len(entries) > MOST_ENTRIES:
        raise BadInput(error(f"Choose at most {MOST_ENTRIES} entries.", "entries"))
    if _STANDINGS.get(action) in BARRED and not reason.strip():
        raise BadInput(error("Give a reason. The teams will read it.", "reason"))
    own = Submission.objects.filter(track__benchmark=benchmark).select_related("system", "team", "track")
    found, batch = own.in_bulk(list(entries)), Batch()
    # Whoever ticks a whole page to clear its reviews does not mean to lift the bans on it.
    reviewing = action == "accept" and any(seen.startswith(Standing.IN_REVIEW) for seen in entries.values())
    for key, seen in entries.items():
        if (entry := found.get(key)) is None:
            batch.skipped.append(Skipped(key, str(key), _GONE))
            continue
        name = f"{entry.system} by {entry.team} in {entry.track.full_title}"
        try:
            if reviewing and seen.startswith(BARRED):
                raise BadInput("To restore a hidden or disqualified entry, accept it apart from those in review.")
            _moderate(actor, entry, action, seen, reason)
            batch.done.append(key)
        except (BadInput, Submission.DoesNotExist) as refusal:
            batch.skipped.append(Skipped(key, name, str(refusal) if isinstance(refusal, BadInput) else _GONE))
    return batch


@transaction.atomic
def _moderate(actor: User, submission: Submission, action: Action, seen: str, reason: str) -> None:
    if action in _OTHERS:
        return _OTHERS[action](actor, submission)
    managing.lock_entry(submission)
    standing, (was, _, declared) = _STANDINGS[action], seen.partition("-")
    if standing == Standing.ACCEPTED and not declared:
        raise BadInput('To accept an entry, send the "seen" that it was listed with.')
    # An entry that its team changed goes back to review, and that is the better reason to give.
    moderating.check_standing(submission, standing, reason, declared)
    if seen and submission.standing not in (was, standing):
        raise BadInput(f"It is now {Standing(submission.standing).label.lower()}, and was not when you read it.")
    return moderating.set_standing(actor, submission, standing, reason=reason, seen=declared)
