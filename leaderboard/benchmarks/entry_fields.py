"""What a track's organisers ask of every entry, such as its number of parameters, and how answers are read.

`Track.entry_fields` holds the definitions, as plain data. `System.field_values` holds the answers by key, and keeps
them whatever becomes of a definition.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

import pydantic
from django.core.exceptions import ValidationError
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from grading.problems import BadInput, error
from grading.reading import quote

Value = bool | int | float | str
PREFIX = "declared."
KEY = r"^[a-z][a-z0-9_-]*$"
MOST_FIELDS = 12
TEXT_CHARACTERS = 200
TYPES = {"number": "Number", "boolean": "Yes or no", "choice": "Choice", "text": "Text"}

_KINDS: dict[str, tuple[type, ...]] = {"number": (int, float), "boolean": (bool,), "text": (str,)}
_POWERS = {"": 0, "k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12, "trillion": 12}
_NUMBER = re.compile(
    r"(?P<digits>[-+]?(?:[1-9]\d{0,2}(?:[, _]\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d{1,2})?) ?(?P<power>[a-z]*)",
    re.ASCII,
)
_YES_NO = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_Line = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f\x7f]*$")]


class EntryField(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    key: str = Field(pattern=KEY, max_length=40)
    label: _Line = Field(min_length=1, max_length=60)
    type: Literal["number", "boolean", "choice", "text"] = "text"
    required: bool = False
    choices: tuple[Annotated[_Line, Field(min_length=1, max_length=60)], ...] = Field((), max_length=50)
    help: _Line = Field("", max_length=300)

    @pydantic.model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.type != "choice" and self.choices:
            raise ValueError("only a field of the type choice has choices")
        if self.type == "choice" and not 1 < len(self.choices) == len({each.casefold() for each in self.choices}):
            raise ValueError("a choice needs two or more choices, which all differ")
        return self

    @property
    def name(self) -> str:
        """In forms, addresses and the headings of exports, where no other name has this beginning."""
        return PREFIX + self.key

    @property
    def options(self) -> tuple[str, ...]:
        return ("yes", "no") if self.type == "boolean" else self.choices

    def fits(self, value: Value | None) -> bool:
        return value in self.choices if self.type == "choice" else type(value) in _KINDS[self.type]

    def read(self, given: Value | None) -> Value | None:
        """None for a blank. Raises `ValueError`, which says what to type."""
        if not (text := " ".join(plain(given).split())):
            return None
        if len(text) > TEXT_CHARACTERS or "\0" in text:
            raise ValueError(f"Give plain text, of at most {TEXT_CHARACTERS} characters.")
        if self.type == "number":
            return _number(text)
        if self.type == "text":
            return text
        allowed = _YES_NO if self.type == "boolean" else {" ".join(c.casefold().split()): c for c in self.choices}
        if (value := allowed.get(text.casefold())) is None:
            raise ValueError(f"{quote(text)} is not one of: {', '.join(self.options)}.")
        return value

    def held(self, values: Mapping[str, Value]) -> Value | None:
        """An entry's answer. One that was given under another definition, and does not fit this one, is text."""
        if (value := values.get(self.key)) is None or self.fits(value):
            return value
        try:
            return self.read(value)
        except ValueError:
            return plain(value)


def plain(value: Value | None) -> str:
    """As people write it, with every digit: 7B, 350M, 4096, yes."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or isinstance(value, str):
        return value or ""
    number = Decimal(str(value))
    for letter in "TBM":
        if abs(number) >= 10 ** (power := _POWERS[letter.lower()]) and number % 10 ** (power - 3) == 0:
            return f"{number.scaleb(-power).normalize():f}{letter}"
    return f"{number.normalize():f}"


def answers_in(fields: Iterable[EntryField], values: Mapping[str, Value]) -> list[tuple[str, str]]:
    """Each label with its answer, as they are shown. Fields with no answer are left out."""
    return [(field.label, plain(field.held(values))) for field in fields if field.key in values]


def definitions(stored: Any) -> tuple[EntryField, ...]:
    """Raises `BadInput`, whose problems are at `entry_fields`."""
    if not isinstance(stored, list | tuple) or len(stored) > MOST_FIELDS:
        raise BadInput(error(f"A track has a list of at most {MOST_FIELDS} entry fields.", "entry_fields"))
    found: list[EntryField] = []
    for number, each in enumerate(stored, 1):
        try:
            field = EntryField.model_validate(each)
        except pydantic.ValidationError as refusal:
            faults = (": ".join([*map(str, fault["loc"][:1]), fault["msg"]]) for fault in refusal.errors())
            said = "; ".join(faults).replace("Value error, ", "")
            which = each.get("label") or number if isinstance(each, Mapping) else number
            raise BadInput(error(f"The entry field {quote(str(which))}: {said}.", "entry_fields")) from None
        if any(field.key == other.key or field.label.casefold() == other.label.casefold() for other in found):
            raise BadInput(error(f"Two entry fields have the key or the label of {field.label}.", "entry_fields"))
        found.append(field)
    return tuple(found)


def as_stored(fields: Iterable[EntryField]) -> list[dict[str, Any]]:
    """One spelling for each definition, with no defaults, so that the same fields compare equal."""
    return [field.model_dump(mode="json", exclude_defaults=True) for field in fields]


def validate_entry_fields(stored: Any) -> None:
    try:
        definitions(stored)
    except BadInput as refusal:
        raise ValidationError(refusal.problems[0].message) from None


def read_values(
    fields: Iterable[EntryField], given: Mapping[str, Value | None], *, complete: bool = True
) -> dict[str, Value]:
    """What to store as `field_values`, from what was typed under each key. Blanks are left out.

    Raises `BadInput`, which names each field at fault. Unless `complete`, required fields may be missing.
    """
    known = {field.key: field for field in fields}
    offer = f"Its fields are: {', '.join(known)}." if known else "It has none."
    problems = [error(f"This track has no entry field {quote(key)}. {offer}") for key in given if key not in known]
    values = {}
    for key, field in known.items():
        try:
            if (value := field.read(given.get(key))) is not None:
                values[key] = value
            elif field.required and complete:
                raise ValueError("This track requires it.")
        except ValueError as fault:
            problems.append(error(f"{field.label}: {fault}", field.name))
    if problems:
        raise BadInput(problems)
    return values


def _number(text: str) -> int | float:
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).lower().replace("−", "-"))
    if not found or found["power"] not in _POWERS:
        raise ValueError(f"{quote(text)} is not a number. Write it as 5, 0.7, 350M or 7B.")
    number = Decimal(re.sub("[, _]", "", found["digits"])).scaleb(_POWERS[found["power"]])
    if abs(number) >= 10**30:
        raise ValueError(f"{quote(text)} is too large.")
    return int(number) if number == int(number) and abs(number) < 2**53 else float(number)
