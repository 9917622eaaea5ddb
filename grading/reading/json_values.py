"""JSON and JSON Lines, keeping what Python's `json` would drop in silence: repeated keys."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from grading.limits import Limits
from grading.problems import BadInput, error
from grading.reading.report import Report, quote
from grading.reading.text import Text

STARTS_AS_JSON = re.compile(r'\{|\[\s*(?:[\[\]{"\'-]|\d+\s*[,.]|$)')
SPACE = re.compile(r"[ \t\r\n]*")
CUT_OFF = re.compile(r'\s*+(?:"(?:[^"\\]|\\.?)*+|[\w.+\\-]{0,9})\s*')
BROKEN_LINES = 1000
LOOKED_AT = 2 * 1024**2
FIRST_KEY, NEXT_KEY = (re.compile(rf'\s*+{mark}\s*+"([^"\\]*+(?:\\.[^"\\]*+)*+)"\s*+:\s*+', re.ASCII) for mark in "{,")


class Repeating(dict[str, Any]):
    """An object in which some key is repeated."""

    pairs: list[tuple[str, Any]]


def pairs_of(value: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    return value.pairs if isinstance(value, Repeating) else value.items()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeating = Repeating(plain)
    repeating.pairs = pairs
    return repeating


DECODER = json.JSONDecoder(object_pairs_hook=_object)
_scan = DECODER.scan_once  # type: ignore[attr-defined]


def json_values(
    text: Text,
    limits: Limits,
    report: Report,
    shortcut: Callable[[str], Any] | None = None,
    too_large_whole: BadInput | None = None,
) -> Iterator[tuple[Any, int]]:
    """Each top-level value, with the line on which it starts. Broken lines of JSON Lines go to `report`.

    What `shortcut` makes of a line is given in place of its value. `too_large_whole` is raised if the text turns out to
    be one document of many lines, which would be parsed at once.
    """
    lines = text.lines()
    values = broken = 0
    for number, line in enumerate(lines, 1):
        if shortcut and (made := shortcut(line)):
            values += 1
            yield made, number
            continue
        # Joining files that have byte order marks leaves one at the start of a line.
        line = line.lstrip("\ufeff")
        if not line or line.isspace():
            continue
        try:
            found = [value for value, _ in _values_in(line, number, limits)]
        except json.JSONDecodeError as problem:
            # A first line that is only the start of a value means one indented document, and not JSON Lines.
            if not values + broken and CUT_OFF.fullmatch(line, problem.pos):
                if too_large_whole:
                    raise too_large_whole from None
                yield from _document(_joined(chain([line], lines)), number, limits)
                return
            report.error("syntax", _explained(problem), f"line {number}, column {problem.pos + 1}")
            broken += 1
            if broken == BROKEN_LINES:
                report.error("stopped", "Reading stopped here, after so many broken lines.", f"line {number}")
                return
        else:
            values += 1
            for value in found:
                yield value, number


def _joined(lines: Iterator[str]) -> str:
    parts = []
    while part := "".join(islice(lines, 1000)):
        parts.append(part.replace("\r\n", "\n").replace("\r", "\n"))
    return "".join(parts)


def _entries(source: str) -> Iterator[tuple[str, Any, int]]:
    """An object's entries up to its first error: each key with its escapes, its value, and where the value ends."""
    at, pattern = 0, FIRST_KEY
    with suppress(ValueError, RecursionError, StopIteration):
        while key := pattern.match(source, at):
            value, at = _scan(source, key.end())
            yield key[1], value, at
            pattern = NEXT_KEY


def all_taken(text: Text, take: Callable[[str, Any], bool]) -> bool:
    """Whether the text is one object, and `take` accepts each of its entries. It stops at the first that is refused.

    Only one value is alive at a time. Parsed whole, a large object sets off Python's cycle collector again and again.
    """
    source, end = text.reader().read(), 0
    for key, value, end in _entries(source):  # noqa: B007
        if "\\" in key or "\ufffd" in key or not take(key, value):
            return False
    return end > 0 and source[end:].strip(" \t\r\n") == "}"


def refuse_repeated_keys(text: Text) -> None:
    """Looks at the start of a very large object, which would take many times its size to parse whole."""
    keys = [key for key, _, _ in _entries(text.reader().read(LOOKED_AT))]
    if len(keys) > 3 * len(set(keys)) + 100:
        raise BadInput(f"The key {quote(Counter(keys).most_common(1)[0][0])} is repeated many times over. Keep one.")


def _document(source: str, line: int, limits: Limits) -> Iterator[tuple[Any, int]]:
    try:
        yield from _values_in(source, line, limits)
    except json.JSONDecodeError as problem:
        where = f"line {line + problem.lineno - 1}, column {problem.colno}"
        raise BadInput(error(_explained(problem), where)) from None


def _values_in(source: str, line: int, limits: Limits) -> Iterator[tuple[Any, int]]:
    counted_to = end = 0
    containers = source.count("[") + source.count("{")
    if containers > limits.json_containers:
        message = f"The JSON has over {limits.json_containers:,} lists and objects in one value, which is the limit."
        raise BadInput(error(f"{message} Write JSON Lines instead.", f"line {line}"))
    while (start := SPACE.match(source, end).end()) < len(source):  # type: ignore[union-attr]
        line += source.count("\n", counted_to, start)
        counted_to = start
        try:
            value, end = DECODER.raw_decode(source, start)
        except RecursionError:
            raise too_deep(limits.json_depth, line) from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise BadInput(error("A number has thousands of digits. Write it as text.", f"line {line}")) from None
        if containers > limits.json_depth and _deeper_than(value, limits.json_depth):
            raise too_deep(limits.json_depth, line)
        yield value, line


def _deeper_than(value: Any, limit: int) -> bool:
    containers = {dict, list, Repeating}
    level = [value] if type(value) in containers else []
    for _ in range(limit):
        inner = list(chain.from_iterable(each if type(each) is list else each.values() for each in level))
        if containers.isdisjoint(map(type, inner)):
            return False
        level = [each for each in inner if type(each) in containers]
    return True


def too_deep(limit: int, line: int) -> BadInput:
    return BadInput(error(f"The JSON is nested more than {limit} deep, which is the limit.", f"line {line}"))


def _explained(problem: json.JSONDecodeError) -> str:
    rest = problem.doc[problem.pos : problem.pos + 20]
    before = problem.doc[max(0, problem.pos - 200) : problem.pos].rstrip()
    if rest.startswith(("'", "None", "True", "False")):
        return "This is not valid JSON: it looks like printed Python. Write the file with json.dump."
    if rest.startswith("nan"):
        return "A value is NaN (not a number). Mend what wrote it, or leave that answer out."
    # Python points at the bracket before 3.13, and at the comma from then on.
    if (rest.startswith(("}", "]")) and before.endswith(",")) or "trailing comma" in problem.msg:
        return "This is not valid JSON: a comma stands before a closing bracket. Remove it."
    if CUT_OFF.fullmatch(problem.doc, problem.pos):
        return "The JSON stops before it is complete, so the file looks cut off. Write or copy it again."
    reason = problem.msg.removesuffix(" at").removesuffix(" starting")
    return f"This is not valid JSON: {reason[0].lower()}{reason[1:]} at {quote(rest.strip() or rest)}."
