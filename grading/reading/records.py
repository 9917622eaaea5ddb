"""A record: named values from one row of a table or one JSON object, and its place in the file."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from grading.reading.json_values import pairs_of
from grading.reading.report import Fault, either, quote
from grading.reading.rules import current_rules

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)", re.IGNORECASE | re.ASCII)
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
PRINTED = re.compile(
    r"""[\[(]*(?:(?:np|numpy|torch|tf)\.\w+|array|tensor)\(.*\)[\])]*|[\[{]+['"].*[\]}]"""
    r"""|\((?:'[^']*+'|"[^"]*+"),.*\)|b'.*'|b".*["]""",
    re.DOTALL,
)
LONGEST_NAME = 100
LONGEST_LIST_CELL = 200_000
_CONFLICT = object()
"""The value of a field that is given twice with different values. It is a fault only if someone asks for it."""


def field_name(name: str) -> str:
    """A name without its case, spacing or punctuation: "Answer Key" is "answer_key" is "answerKey"."""
    return _plain_name(name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME])


@lru_cache(maxsize=4096)
def _plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@dataclass(slots=True)
class Record:
    """`fields` is keyed by `field_name`. In a table every value is text, and `in_table` is set."""

    fields: dict[str, Any]
    place: str = ""
    in_table: bool = False
    source: Any = field(default=None, compare=False, repr=False)
    """The JSON object as it was written, or a table's header."""
    chosen: Collection[str] = field(default=(), compare=False, repr=False)
    """The roles for which a person chose the field, which is then under the role's first name."""
    indexed: bool = field(default=False, compare=False, repr=False)
    """Whether its "id" was taken from a table's index or unnamed first column, and so may be only a row number."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, Any]], place: str = "", in_table: bool = False) -> "Record":
        fields: dict[str, Any] = {}
        for name, value in pairs:
            name = _plain_name(name[:LONGEST_NAME])
            fields[name] = _CONFLICT if name in fields and fields[name] != value else value
        return cls(fields, place, in_table)

    @classmethod
    def of_object(cls, value: dict[str, Any], place: str = "") -> "Record":
        fields = dict(zip(map(field_name, value), value.values(), strict=True))
        if len(fields) < len(value) or type(value) is not dict:
            fields = cls.of(pairs_of(value)).fields
        return cls(fields, place, False, value)

    def spelt(self) -> dict[str, Any]:
        """The fields under the names that the file gives them."""
        if isinstance(self.source, dict):
            return self.source
        pairs = ((name, self.fields.get(field_name(name))) for name in self.source or self.fields)
        return {name: value for name, value in pairs if value is not _CONFLICT and value is not None}

    def spelling(self, name: str) -> str:
        return next((each for each in self.source or () if field_name(each) == field_name(name)), name)

    @property
    def where(self) -> str:
        # An entry of one big object is found by its key, and quoting every key in advance would be slow.
        return self.place or f"id {quote(self.fields.get('id'))}"

    def has(self, *names: str) -> bool:
        return not self.fields.keys().isdisjoint(map(_plain_name, names))

    def get(self, *names: str) -> Any:
        """The value under the first of the names that is there, or None."""
        for name in names:
            if (plain := _plain_name(name)) in self.fields:
                value = self.fields[plain]
                if value is _CONFLICT:
                    raise Fault("conflict", f"{quote(name)} is given twice, with different values. Keep one.")
                return value
        return None

    def text(self, *names: str) -> str:
        return as_text(self.get(*names), names[0])

    def required(self, *names: str) -> str:
        text = self.text(*names)
        if not text.strip():
            raise Fault(f"no {names[0]}", f"{either(names[:1])} is missing or blank.")
        return text

    def key(self, *names: str) -> str:
        """An id: the same whether it was written as text, as a whole number or as a float."""
        return as_text(whole(self.get(*names)), names[0]).strip()

    def listed(self, *names: str) -> list[Any]:
        """A list, which a table holds as JSON or Python text. One value is a list of one, and none an empty list."""
        value = self.get(*names)
        if self.in_table and isinstance(value, str):
            value = literal(value, names[0]) if value.strip() else None
        return value if isinstance(value, list) else [] if value is None else [value]

    def child(self, value: Any, what: str) -> "Record":
        if not isinstance(value, dict):
            raise Fault(f"shape of {what}", f"Expected an object for {what}, and found {quote(value)}.")
        return Record.of_object(value, self.place)


def first_in(value: Any) -> Any:
    """A list's first element. Any other value, and an empty list, stays as it is."""
    return value[0] if isinstance(value, list) and value else value


def whole(value: Any) -> Any:
    """3 for 3.0: pandas writes a column of whole numbers as floats once it has a blank."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_text(value: Any, what: str = "value") -> str:
    """Text that any database and encoding can hold. A number counts as its text, and null as blank."""
    if isinstance(value, str):
        return value if value.isprintable() else UNSTORABLE.sub("\ufffd", value)
    if value is None:
        return ""
    if value != value:
        raise not_a_number(what)
    if isinstance(value, int | float):
        return str(value)
    raise Fault(f"type of {what}", f"{quote(what)} must be text, and is {quote(value)}.")


def not_a_number(what: str) -> Fault:
    return Fault("nan", f"{quote(what)} holds NaN (not a number). Mend what wrote it, or leave that entry out.")


def as_number(value: Any, *, small: bool = False) -> float | None:
    """The number in a JSON value or a cell, with a decimal point or comma. None if it is no number.

    "12,500" could be 12.5 or 12500, so it gives None, unless the caller knows that it is `small`, as a score is.
    """
    if isinstance(value, str):
        value = value.strip().replace("\u2212", "-")
        if not small and "," in value and THOUSANDS_OR_DECIMALS.fullmatch(value) and current_rules():
            return None
        return float(value.replace(",", ".")) if NUMBER.fullmatch(value) else None
    return value if type(value) in (int, float) else None


def unpacked(cell: Any) -> Any:
    """The list or object that a text spells as JSON or as Python prints it. Any other value stays as it is."""
    text = cell.strip() if isinstance(cell, str) else ""
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > LONGEST_LIST_CELL:
        return cell
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    # NumPy prints no commas between strings, and Python would join those into one.
    text = re.sub(r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(?:\s+(?=['"])())?""", _with_comma, text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(_without_arrays(text) if current_rules() else text)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        return cell


def is_list(value: Any) -> bool:
    return isinstance(unpacked(value), list)


def literal(text: str, what: str) -> Any:
    """`unpacked`, but a printed value that is no literal raises `Fault`."""
    value = unpacked(text)
    if isinstance(value, str) and is_printed(value):
        raise printed(text, what)
    return value


def is_printed(text: str) -> bool:
    """Whether it looks like Python's printing of a value, such as "tensor(2)" or "['a' 'b']"."""
    return (
        text.rstrip().endswith((")", "]", "}", "'", '"')) and bool(PRINTED.fullmatch(text.strip())) and current_rules()
    )


def printed(text: str, what: str) -> Fault:
    advice = "Printing may round or shorten it. Write plain values: call .tolist() or .item() first."
    return Fault("printed", f"{quote(what)} is a printed Python or NumPy value: {quote(text)}. {advice}")


def _without_arrays(text: str) -> ast.Expression:
    """An export from the hub prints each list inside an object as `array([...], dtype=...)`."""

    class Lists(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            is_array = isinstance(node.func, ast.Name) and node.func.id == "array" and len(node.args) == 1
            # Floats are printed rounded.
            exact = not any(isinstance(getattr(each, "value", None), float) for each in ast.walk(node))
            return self.visit(node.args[0]) if is_array and exact else node

    tree = ast.parse(text, mode="eval")
    return Lists().visit(tree) if "array(" in text else tree


def _with_comma(match: re.Match[str]) -> str:
    return match[1] if match[2] is None else f"{match[1]}, "
