"""The file's keys. Rules and texts are the models' editable fields, so a new field is a new key."""

from collections.abc import Mapping
from datetime import date, datetime
from functools import cache
from typing import Annotated, Any
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import models
from pydantic import Field

from grading.scorers.program import DEFAULT_MINUTES
from leaderboard.benchmarks.entry_fields import as_stored, definitions
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.models.tracks import RANGES
from leaderboard.benchmarks.phases import WHOLE_TRACK
from leaderboard.catalogue.file.folders import PARTS, Folder
from leaderboard.catalogue.file.tables import Table

Keys = Mapping[str, "models.Field[Any, Any]"]
_time_zones = cache(available_timezones)
NONE = "none"
"""For no limit, since TOML has no null."""


def _editable(model: type[models.Model]) -> Keys:
    fields = (each for each in model._meta.fields if each.editable and not (each.primary_key or each.is_relation))
    return {each.name: each for each in fields}


_ROW = {{"opens_at": "opens", "closes_at": "closes"}.get(name, name): each for name, each in _editable(Track).items()}
BENCHMARK = _editable(Benchmark)
TRACK = {key: each for key, each in _ROW.items() if key in ("slug", *WHOLE_TRACK)}
PHASE = {key.partition("_")[2] or "slug": each for key, each in _ROW.items() if key.partition("_")[0] == "phase"}
RULES = {key: each for key, each in _ROW.items() if each not in (*TRACK.values(), *PHASE.values())}
"""A track's rules, which each of its phases may override."""
DATES = ("opens", "closes")

SCORING: dict[str, tuple[str, Any, Any]] = {
    "questions_public": ("questions_public", bool, False),
    "private_percent": ("private_percent", Annotated[int, Field(ge=0, le=99)], 0),
    "rank_by": ("chosen_metric", str, ""),
    "sub_tracks": ("sub_tracks", str, ""),
    "macro_average": ("macro_average", str, ""),
}
"""Each key's field of `Draft`, type and default."""
PROGRAM: dict[str, tuple[Any, Any]] = {
    "minutes": (Annotated[int, Field(ge=1, le=120)], DEFAULT_MINUTES),
    "packages": (list[str], []),
    "computed": (dict[str, dict[str, list[str]]], {}),
    "hidden_scores": (list[str], []),
    "codabench": (bool, False),
}
"""With "metrics", the settings of a scoring program: each one's type and default."""
SETS = ("task", *PARTS, "fields", "labels_public", "questions_public")
"""A phase that gives none of these follows the test set of the one before it."""
DATA = tuple(dict.fromkeys([*SETS, "settings", *SCORING, *PROGRAM, "metrics", "references", "past_entries"]))


def values_in(table: Table, keys: Keys, folder: Folder) -> dict[str, Any]:
    """By the fields' names. A key that is left out has its default."""
    return {field.name: _value(table, key, field, folder) for key, field in keys.items()}


def _value(table: Table, key: str, field: "models.Field[Any, Any]", folder: Folder) -> Any:
    if key not in table and (field.has_default() or field.blank):
        return field.get_default()
    value: Any
    if field.null and table.values.get(key) == NONE:
        return None
    if isinstance(field, models.DateTimeField):
        value = _moment(table, key)
    elif isinstance(field, models.TextField):
        value = folder.text(table, key)
    elif isinstance(field, models.JSONField):
        value = table.take(key, type(field.get_default()))
    elif key in RANGES:
        value = table.take(key, _ranged(key))
    else:
        kinds = {models.BooleanField: bool, models.IntegerField: int, models.FloatField: float}
        value = table.take(key, next((kind for cls, kind in kinds.items() if isinstance(field, cls)), str))
    if key == "time_zone" and value not in _time_zones():
        raise table.refusal(key, "Name a zone such as UTC, Europe/Rome or Etc/GMT+12, which is Anywhere on Earth.")
    if field.choices and value not in (known := [choice for choice, _ in field.flatchoices]):
        raise table.refusal(key, f"Choose one of: {', '.join(map(str, known))}.")
    try:
        value = field.clean(value, None)
    except ValidationError as invalid:
        raise table.refusal(key, " ".join(invalid.messages)) from None
    return as_stored(definitions(value)) if key == "entry_fields" else value


@cache
def _ranged(key: str) -> Any:
    return Annotated[int, Field(ge=RANGES[key][0], le=RANGES[key][1])]


def _moment(table: Table, key: str) -> datetime:
    value = table.values[key]
    if not (isinstance(value, datetime) and value.tzinfo):
        fault = (
            "This has no offset from UTC." if isinstance(value, date) else "This is not a time. Leave out any quotes."
        )
        raise table.refusal(key, f"{fault} Write it like 2027-02-01T12:00:00Z or 2027-02-01T23:59:00-12:00.")
    if not 2000 <= value.year < 2200:
        raise table.refusal(key, f"The year {value.year} looks like a slip.")
    return value
