"""The tables of a benchmark.toml, read with messages that name the place. Nothing here needs a site."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from grading.problems import BadInput, error
from grading.reading.report import quote

NAME = "benchmark.toml"
MOST_ROWS = 500
_NEEDED: Any = object()


@dataclass(frozen=True)
class Table:
    values: Mapping[str, Any]
    where: str = f"in {NAME}"

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def refusal(self, key: str, message: str) -> BadInput:
        return BadInput(error(message, f"{self.where}, {key}"))

    def allow(self, keys: Collection[str]) -> "Table":
        for key in self.values:
            if key not in keys:
                near = get_close_matches(key, keys, 1, 0.7)
                advice = f'Did you mean "{near[0]}"?' if near else f"The keys are: {', '.join(keys) or 'none'}."
                raise BadInput(error(f"{quote(key)} is not a key here. {advice}", self.where))
        return self

    def take(self, key: str, kind: Any, default: Any = _NEEDED) -> Any:
        """The value, which must be of the type `kind`."""
        if key not in self.values:
            if default is _NEEDED:
                raise BadInput(error(f'"{key}" is missing.', self.where))
            return default
        try:
            return _adapter(kind).validate_python(self.values[key], strict=True)
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            wanted = fault["msg"].replace("Input", "This").replace("valid ", "").replace("dictionary", "table")
            raise self.refusal(
                key, f"{wanted.replace('a integer', 'an integer')}. Found {quote(fault['input'])}."
            ) from None

    def table(self, key: str) -> "Table":
        return Table(self.take(key, dict[str, Any], {}), f"{self.where}, {key}")

    def tables(self, key: str, noun: str) -> list["Table"]:
        """Those of a list, each placed by its slug, or else by its number."""
        listed = self.take(key, list[dict[str, Any]], [])
        if len(listed) > MOST_ROWS:
            raise self.refusal(key, f"There are more than {MOST_ROWS}, which is the limit.")
        slugs = [each["slug"] for each in listed if isinstance(each.get("slug"), str)]
        if twice := [slug for slug in slugs if slugs.count(slug) > 1]:
            raise self.refusal(key, f"Two have the slug {quote(twice[0])}.")
        places = (quote(each["slug"]) if each.get("slug") else number for number, each in enumerate(listed, 1))
        return [Table(each, f"{self.where}, {noun} {place}") for each, place in zip(listed, places, strict=True)]

    def over(self, others: Mapping[str, Any]) -> "Table":
        return Table({**others, **self.values}, self.where)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def tracks_in(top: Table) -> list[Table]:
    """Each with the defaults that it leaves out."""
    defaults = top.table("defaults").values
    tracks = []
    for own in top.tables("tracks", "track"):
        tracks.append(track := own.over(_for_track(defaults, own.take("slug", str))))
        named = [each.values.get("test") for each in track.tables("phases", "phase")]
        if named and named[0] and own.values.get("test") not in (None, *named):
            raise own.refusal("test", "No phase would use this, since the first names a test set of its own.")
    return tracks


def _for_track(value: Any, slug: str) -> Any:
    if isinstance(value, dict):
        return {key: _for_track(each, slug) for key, each in value.items()}
    if isinstance(value, list):
        return [_for_track(each, slug) for each in value]
    return value.replace("{track}", slug) if isinstance(value, str) else value
