"""Changing one entry field of a track, whatever others do to the rest meanwhile. No entry's answers are touched."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.benchmarks.entry_fields import as_stored, definitions
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.organising import change_track


def add_field(actor: User, track: Track, definition: Mapping[str, Any]) -> None:
    with _changing(actor, track) as fields:
        if as_stored(definitions([definition]))[0] not in fields:
            fields.append(dict(definition))


def change_field(actor: User, track: Track, key: str, changes: Mapping[str, Any]) -> None:
    with _changing(actor, track) as fields:
        fields[:] = [{**each, **changes} if each["key"] == key else each for each in fields]


def remove_field(actor: User, track: Track, key: str) -> None:
    with _changing(actor, track) as fields:
        fields[:] = [each for each in fields if each["key"] != key]


def move_field_up(actor: User, track: Track, key: str) -> None:
    with _changing(actor, track) as fields:
        if place := next((place for place, each in enumerate(fields) if each["key"] == key), 0):
            fields.insert(place - 1, fields.pop(place))


@contextmanager
def _changing(actor: User, track: Track) -> Iterator[list[dict[str, Any]]]:
    with transaction.atomic():
        first, *_ = track.phases.select_for_update(no_key=True)
        try:
            yield (fields := as_stored(first.asked_fields))
            checked = as_stored(definitions(fields))
        except BadInput as refusal:
            raise BadInput(refusal.problems[0].message) from None
        change_track(actor, track, {"entry_fields": checked})
