"""The log of every change to a benchmark."""

import json
from collections.abc import Mapping
from datetime import datetime
from itertools import chain
from typing import Any

from django.db.models import Model, QuerySet

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import AuditEvent, Benchmark
from leaderboard.web.formatting import in_utc

Changes = Mapping[str, tuple[object, object]]


def record(actor: User | None, benchmark: Benchmark | None, action: str, changes: Changes | None = None) -> None:
    """Call this in the transaction that makes the change. `actor` is None for a command or a worker."""
    AuditEvent.objects.create(
        benchmark=benchmark,
        actor=actor,
        actor_name=actor.username if actor else "",
        action=action,
        changes={name: [_text(before), _text(after)] for name, (before, after) in (changes or {}).items()},
    )


def differing(row: Model, fields: Mapping[str, Any]) -> dict[str, tuple[object, object]]:
    return {name: (getattr(row, name), value) for name, value in fields.items() if getattr(row, name) != value}


def apply(row: Model, fields: Mapping[str, Any]) -> dict[str, tuple[object, object]]:
    """Save those of the fields that differ, and say what they were and are."""
    changes = differing(row, fields)
    for name in changes:
        setattr(row, name, fields[name])
    row.save(update_fields=list(changes))
    return changes


def search(benchmark: Benchmark, sought: str) -> QuerySet[AuditEvent] | list[AuditEvent]:
    """Searches in Python, since the databases differ over case and over how JSON stores non-ASCII text."""
    if not (sought := sought.casefold()):
        return benchmark.events.all()
    return [event for event in benchmark.events.iterator() if any(sought in text.casefold() for text in _shown(event))]


def _shown(event: AuditEvent) -> list[str]:
    return [event.action, event.actor_name, *event.changes, *chain.from_iterable(event.changes.values())]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return in_utc(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return "" if value is None else str(value)
