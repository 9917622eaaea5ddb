"""The paths that a sender may be offered: each plain value of a record, and the ways that tools spread out scores."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product, takewhile
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from grading.reading.fields import LONGEST_PATH, opened
from grading.reading.records import Record, field_name
from grading.reading.report import UNPRINTABLE

DEEPEST_LEAF = 7
MOST_LEAVES = 300
MOST_SHAPES = 6


def leaves(records: Iterable[Record]) -> list[str]:
    """The path of each plain value, or list of them, in these records."""
    found: dict[str, None] = {}
    grown = Counter[str]()
    for record in records:
        for name, value in opened(record).items():
            if len(found) > MOST_LEAVES:
                break
            # An object that has new keys in record after record is keyed by data, so its keys are no field names.
            if grown[name] > MOST_SHAPES:
                continue
            before = len(found)
            nested = isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict))
            for path in _leaves(_step(name), value, DEEPEST_LEAF) if nested or not field_name(name) else [name]:
                found[path] = None
                if len(found) > MOST_LEAVES:
                    break
            grown[name] += len(found) > before
    return [path for path in found if len(path) <= LONGEST_PATH and not UNPRINTABLE.search(path)]


def _leaves(path: str, value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items() if depth else ():
            yield from _leaves(f"{path}.{_step(name)}", inner, depth - 1)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for at in (0, -1)[: len(value)] if depth else ():
            yield from _leaves(f"{path}[{at}]", value[at], depth - 1)
    else:
        yield path


def lettered(paths: Sequence[str], records: Iterable[Record]) -> list[str]:
    """Columns such as ll_A, ll_B or p0, p1 and so on, each set of them as one path."""
    known, runs = set(paths), []
    for path in paths:
        for first in re.finditer("[Aa01]", path):
            series = next(each for each in (ascii_uppercase, ascii_lowercase, digits) if first[0] in each)
            names = [f"{path[: first.start()]}{mark}{path[first.end() :]}" for mark in series]
            start = series.index(first[0])
            if not (start and names[0] in known):
                runs.append([*takewhile(known.__contains__, names[start:])])
    steps = _steps(records)
    return [f"[{', '.join(steps.get(each, each) for each in run)}]" for run in runs if len(run) > 1]


def listed(columns: Iterable[str]) -> str:
    return f"[{', '.join(map(_step, columns))}]"


def first_of(path: str, records: Iterable[Record]) -> str:
    return f"{_steps(records).get(path, path)}[0]"


def by_class(paths: Sequence[str], records: Iterable[Record], classes: Sequence[str]) -> dict[str, list[str]]:
    """Columns such as prob_neg and prob_pos. Each set has one path, which keys them by class."""
    spelt, steps, found = {field_name(path): path for path in paths}, _steps(records), {}
    for name in spelt if 1 < len(classes) <= len(spelt) else ():
        before, mark, after = name.rpartition(field_name(classes[0]) or "-")
        members = [spelt.get(f"{before}{field_name(each)}{after}", "") for each in classes] if mark else [""]
        if all(members):
            pairs = (f"{_step(key)}: {steps.get(each, each)}" for key, each in zip(classes, members, strict=True))
            found[f"{{{', '.join(pairs)}}}"] = members
    return {path: members for path, members in found.items() if len(path) <= LONGEST_PATH}


def best_scored(records: Iterable[Record]) -> list[str]:
    """The text of the best entry in a list such as [{"label": …, "score": …}, …], if that is not always the first."""
    found: dict[str, None] = {}
    for path, entries in (each for record in records for each in _lists("", opened(record), depth=1)):
        floats, texts = ([key for key, value in entries[0].items() if type(value) is kind] for kind in (float, str))
        for score, text in product(floats[:2], texts[:3]):
            scores = [each.get(score) for each in entries]
            if all(type(each) in (int, float) for each in scores) and max(scores) > scores[0]:
                found[f"max_by({path}, &{_step(score)}).{_step(text)}"] = None
    return [path for path in found if len(path) <= LONGEST_PATH][:MOST_LEAVES]


def _lists(start: str, fields: Mapping[str, Any], depth: int) -> Iterator[tuple[str, list[Any]]]:
    """Each list of several objects, with its path."""
    for name, value in islice(fields.items(), MOST_LEAVES):
        if isinstance(value, dict) and depth:
            yield from _lists(f"{start}{_step(name)}.", value, depth - 1)
        elif isinstance(value, list) and value[1:] and all(isinstance(each, dict) for each in value):
            yield f"{start}{_step(name)}", value


def _steps(records: Iterable[Record]) -> dict[str, str]:
    return {name: _step(name) for record in records for name in record.spelt()}


def _step(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else json.dumps(name)
