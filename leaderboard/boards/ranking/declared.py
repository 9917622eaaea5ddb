"""Filtering and sorting a board by its track's entry fields.

An anonymous entry has no answers here, so it passes no filter and sorts last, whatever its team declared.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from grading.problems import BadInput, Problem, error
from grading.reading.report import quote
from leaderboard.benchmarks.entry_fields import PREFIX, EntryField
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.folding import folded

Filters = tuple[tuple[str, str], ...]


def filters_in(query: Mapping[str, Any]) -> Filters:
    """Such as declared.shots=5, or declared.parameters.max=7B."""
    typed = ((name, query[name].strip()) for name in query if name.startswith(PREFIX))
    return tuple(sorted(each for each in typed if each[1]))


def split_filters(fields: Sequence[EntryField], filters: Filters) -> tuple[Filters, list[Problem]]:
    """Those that can be applied, and what is wrong with the others."""
    usable, problems = [], []
    for each in filters:
        try:
            passes(fields, *each)
            usable.append(each)
        except BadInput as refusal:
            problems.append(error(f"{refusal} That filter is not applied."))
    return tuple(usable), problems


def passes(fields: Sequence[EntryField], name: str, typed: str) -> Callable[[BoardEntry], bool]:
    tests: dict[str, tuple[EntryField, Callable[[Any, Any], bool]]] = {}
    for each in fields:
        tests[each.name] = each, operator.contains if each.type == "text" else operator.eq
        if each.type == "number":
            tests |= {f"{each.name}.min": (each, operator.ge), f"{each.name}.max": (each, operator.le)}
    if name not in tests:
        raise BadInput(f"This board has no filter {quote(name)}." + f" Choose from: {', '.join(tests)}." * bool(tests))
    field, holds = tests[name]
    try:
        sought = _comparable(field, field.read(typed))
    except ValueError as fault:
        raise BadInput(f"{field.label}: {fault}") from None
    key = sort_key(field)
    return lambda entry: (own := key(entry)) is not None and holds(own, sought)


def sort_key(field: EntryField) -> Callable[[BoardEntry], Any]:
    """The smallest number, yes, the first choice and A come first. None for an entry with no fitting answer."""
    return lambda entry: _comparable(field, field.held(entry.field_values))


def _comparable(field: EntryField, value: Any) -> Any:
    if not field.fits(value):
        return None
    if field.type == "choice":
        return field.choices.index(value)
    return folded(value) if field.type == "text" else not value if field.type == "boolean" else value
