"""Which field of a file plays which role: what the sender chose, what could be meant, and what was read."""

import json
import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from grading.problems import BadInput, error
from grading.reading.records import Record, field_name, unpacked
from grading.reading.report import UNPRINTABLE, Fault, quote, shortened

Fields = Sequence[str]
"""Choices as they are typed: each is ROLE=PATH."""

MOST_CANDIDATES = 6
LONGEST_PATH = 200
_OBJECT = re.compile(r"""\s*+\[?\s*+\{\s*+["']""")
UNNAMED = '""'
PASSED_OVER: Any = object()
"""What a path of the form `condition && value` gives for a record that fails the condition."""


@dataclass(frozen=True)
class Reading:
    """`fields` maps a role to its path. `first` holds the first three ids, each with what was understood for it."""

    fields: Mapping[str, str] = field(default_factory=dict)
    first: Sequence[Sequence[str]] = ()
    left_out: Sequence[str] = ()


@dataclass(frozen=True)
class Candidate:
    role: str
    path: str
    sample: str


class Undecided(BadInput):
    """The file has no one plain meaning. It is `contested` if the field that would be read is among the candidates.

    An archive with a contested file is refused even if another file in it can be read: that may be a copy of the keys.
    """

    candidates: Sequence[Candidate] = ()
    contested = False


def undecided(
    cause: str, candidates: Sequence[Candidate], *, flag: str = "--field", contested: bool = False
) -> Undecided:
    shown: list[Candidate] = []
    problems = [error(cause)]
    for role in dict.fromkeys(each.role for each in candidates):
        own = [each for each in candidates if each.role == role][:MOST_CANDIDATES]
        shown += own
        problems += (error(f"For {each.sample}, add {flag} {_typed(f'{role}={each.path}')}") for each in own)
    refusal = Undecided(problems)
    refusal.candidates, refusal.contested = shown, contested
    return refusal


def candidate(role: str, path: str, values: Iterable[Any]) -> Candidate:
    given = [value for value in values if value not in (None, "")][:3]
    samples = (
        shortened(json.dumps(each, ensure_ascii=False)) if isinstance(each, list | dict) else quote(each)
        for each in given
    )
    return Candidate(role, path, ", ".join(samples) or "blanks")


def named(paths: Iterable[str]) -> str:
    return ", ".join("the unnamed column" if path == UNNAMED else quote(path) for path in paths)


def _typed(argument: str) -> str:
    """Quoted for a shell. Double quotes are easier to read than shlex's escapes, where they are safe."""
    return f'"{argument}"' if "'" in argument and not re.search(r'["$`\\!]', argument) else shlex.quote(argument)


class Selector:
    """A column's name, in any case and spacing, or else a JMESPath expression."""

    def __init__(self, path: str) -> None:
        self.path = path

    @cached_property
    def _expression(self) -> Any:
        import jmespath

        try:
            return jmespath.compile(self.path)
        except (ValueError, RecursionError):
            return None

    @cached_property
    def root(self) -> str:
        """The name of the record's field that the path starts from."""
        node = self._expression and self._expression.parsed
        while node and node["type"] != "field":
            children = [child for child in node["children"] if isinstance(child, dict)]
            node = children and children[-1 if node["type"] == "and_expression" else 0]
        return str(node["value"]) if node else self.path

    @cached_property
    def names(self) -> set[str]:
        """Each name that the path mentions, as `field_name` has it."""
        return set(map(field_name, [self.path, self.root, *re.findall(r'"[^"]*"|\w+', self.path)]))

    @cached_property
    def ends(self) -> set[str]:
        """The names of the fields that the path takes whole, and not only a part of."""
        plain = re.sub(r"\[(?:-?\d*|\*)\]", "", self.path)
        return set(map(field_name, [self.path, *re.findall(r'("[^"]*"|\w++)(?!\.)', plain)]))

    @property
    def missed(self) -> str:
        """What to say when no record has a value for it."""
        is_malformed = self._expression is None and self.path.startswith(("[", "{"))
        advice = ' In a list, put double quotes around names with spaces or signs: ["Opt. 1", "Opt. 2"].'
        return f"No record has {quote(self.path)}.{advice * is_malformed}"

    def of(self, record: Record) -> Any:
        """The value, or None. Raises `Fault`."""
        name = field_name(self.path)
        if name in record.fields and (self.root == self.path or self.path in record.spelt()):
            return record.get(name)
        if self._expression is None:
            return None
        if len(self.path) > LONGEST_PATH or _multiplies(self._expression.parsed):
            raise Fault("path", f"{quote(self.path)} is too involved. Name one field, or one list of fields.")
        try:
            value = self._expression.search(opened(record))
        except (ValueError, TypeError, ArithmeticError):
            raise Fault("path", f"{quote(self.path)} cannot be applied to this record.") from None
        return PASSED_OVER if value is False and self._expression.parsed["type"] == "and_expression" else value


def _multiplies(node: Any) -> bool:
    """Whether a path builds over two lists or calls. Each can double a value, so a short path could fill memory."""

    def builders(each: Any) -> int:
        if not isinstance(each, dict):
            return 0
        own = each["type"].startswith("multi_select") or each["type"] == "function_expression"
        return own + sum(map(builders, each["children"]))

    return builders(node) > 2


def selectors(fields: Fields, roles: Collection[str]) -> list[tuple[str, Selector]]:
    """Only "slice" may be chosen more than once."""
    chosen: list[tuple[str, Selector]] = []
    for typed in fields:
        role, _, path = (part.strip() for part in typed.partition("="))
        if role not in roles or not path or len(path) > LONGEST_PATH or UNPRINTABLE.search(path):
            raise BadInput(f"A field is chosen as ROLE=PATH, and not {quote(typed)}. The roles: {', '.join(roles)}.")
        if role != "slice" and role in dict(chosen):
            raise BadInput(f"The field for {quote(role)} is chosen twice. Keep one.")
        chosen.append((role, Selector(path)))
    return chosen


def opened(record: Record) -> dict[str, Any]:
    """The record under the file's own names, with cells that spell a list or an object parsed."""
    return {
        name: unpacked(value) if record.in_table or (type(value) is str and _OBJECT.match(value)) else value
        for name, value in record.spelt().items()
    }


def values_at(path: str, records: Iterable[Record]) -> list[Any]:
    selector, values = Selector(path), []
    for record in records:
        try:
            values.append(selector.of(record))
        except Fault:
            values.append(None)
    return values
