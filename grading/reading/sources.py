"""Records from any file, whichever format it is in, and the choice of one file from an archive."""

import math
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from grading.datasets import Item
from grading.limits import DEFAULT_LIMITS, MIB, Limits
from grading.problems import BadInput, Problem, error
from grading.reading.archives import Member, members
from grading.reading.fields import Undecided
from grading.reading.json_values import (
    STARTS_AS_JSON,
    all_taken,
    json_values,
    refuse_repeated_keys,
    too_deep,
)
from grading.reading.memory import MOST_GROWTH, check_memory
from grading.reading.records import Record, field_name
from grading.reading.report import EXAMPLES, Fault, Report, SheetName, Unrelated, either, examples, inside, quote
from grading.reading.rules import current_rules
from grading.reading.shapes import Shapes
from grading.reading.tables import Columns, table_records
from grading.reading.text import Text, open_text

T = TypeVar("T")


@dataclass(frozen=True)
class Layout:
    """What records look like. A JSON object with one of the fields in `marks` is a record.

    Any other object holds the records in a list, or, if `keyed_as` is set, maps ids to values: each entry is then
    a record with an "id", and its value under that name. `longest_text` is the limit on an answer, if any.
    With no `columns`, the records cannot be a table.
    """

    columns: Columns | None
    marks: Sequence[str]
    keyed_as: str = ""
    longest_text: int = 0
    shortcut: Callable[[str, Any], bool] | None = None
    """Is offered each entry of a keyed object first. One that it takes does not become a record."""
    is_id: Callable[[str], bool] | None = None
    """Tells an object keyed by ids from a record or a set of columns, where their names do not."""
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The names that each of a dataset's roles is read under. With none, its fields cannot be chosen."""
    numbered: bool = False
    """Whether a dataset with no ids has its rows numbered."""
    rows: Callable[[Iterator[Record], Report], Iterator[Record]] = lambda records, report: records
    """From a dataset's records to one for each question, where a record may hold several."""


def records_in(
    member: Member, layout: Layout, limits: Limits, report: Report, of_line: Callable[[str], Any] | None = None
) -> Iterator[Any]:
    """The file's records. Where `of_line` makes an item of a line, the pair (item, line number) comes instead."""
    text = open_text(member.content)
    head = text.head()
    if not head:
        raise Unrelated("The file is empty.")
    is_json = bool(STARTS_AS_JSON.match(head))
    if is_json and re.match(rf'(?:\s*(?:\[|\{{\s*"[^"]*"\s*:)){{{limits.json_depth + 1}}}', head):
        raise too_deep(limits.json_depth, 1)
    bounded = bool(layout.longest_text) and current_rules()
    if bounded and head.startswith("{") and member.content.seek(0, os.SEEK_END) > 8 * MIB:
        refuse_repeated_keys(text)
    too_large_whole = check_memory(text, is_json, limits) if bounded else None
    if layout.longest_text:
        most_lines = 2 * limits.json_containers if bounded else math.inf
        _refuse_endless(text, '"' if is_json else "\r\n", layout.longest_text, most_lines)
    if not is_json:
        if layout.columns is None:
            raise Unrelated(f"This is not JSON: it starts with {quote(head.splitlines()[0])}.")
        yield from table_records(text, layout.columns, report)
        return
    shapes = Shapes(layout.marks, layout.keyed_as, layout.shortcut, layout.is_id, report)
    for value, line in json_values(text, limits, report, of_line, too_large_whole):
        if type(value) is Item:
            yield value, line
        else:
            yield from shapes.records(value, f"line {line}")


def is_plain_object(member: Member, take: Callable[[str, Any], bool], limits: Limits) -> bool:
    """Only for speed: whether the file is one object of modest size, all of whose entries `take` took."""
    text, size = open_text(member.content), member.content.seek(0, os.SEEK_END)
    return size * MOST_GROWTH <= limits.predictions_memory and text.head().startswith("{") and all_taken(text, take)


def _refuse_endless(text: Text, ends: str, limit: int, most_lines: float) -> None:
    """Refuse a value far past the limit before it is held in memory. JSON's escape of a character may take 12."""
    run = lines = 0
    for chunk in text.chunks():
        run = 0 if any(end in chunk for end in ends) else run + len(chunk)
        if run > 12 * limit + MIB:
            raise BadInput(f"A value runs on for over {run:,} characters, and the limit for an answer is {limit:,}.")
        lines += max(chunk.count("\n"), chunk.count("\r"))
        if lines > most_lines + MIB:
            raise BadInput(f"The file has over {most_lines:,} lines, which is the limit.")


@dataclass(frozen=True)
class Attempt(Generic[T]):
    """What came of reading one member: a result, or the refusal."""

    name: str
    result: T | None = None
    refusal: BadInput | None = None


def attempts(path: Path, size_limit: int, limits: Limits, read: Callable[[Member, Report], T]) -> list[Attempt[T]]:
    made: list[Attempt[T]] = []
    for member in members(path, size_limit, limits):
        report = Report(member.name)
        try:
            made.append(Attempt(member.name, read(member, report)))
        except BadInput as refusal:
            found = () if isinstance(refusal, Unrelated | Undecided) else report.problems()
            problems = [inside(member.name, problem) for problem in refusal.problems if problem not in found]
            refusal.problems = (*problems, *found)
            # Its traceback would keep all the file's records alive.
            made.append(Attempt(member.name, refusal=refusal.with_traceback(None)))
    if not made:
        raise BadInput("The archive holds no files to read.")
    return made


def nothing_usable(made: Sequence[Attempt[Any]]) -> BadInput:
    if asking := next((each.refusal for each in made if isinstance(each.refusal, Undecided)), None):
        return asking
    refusals = sorted(filter(None, (each.refusal for each in made)), key=lambda each: isinstance(each, Unrelated))
    problems: list[Problem] = [problem for refusal in refusals[:EXAMPLES] for problem in refusal.problems]
    if len(made) > 1:
        whole, parts = _words_for([each.name for each in made])
        problems.insert(0, error(f"None of the {len(made):,} {parts} in the {whole} can be used."))
    return BadInput(problems)


def several_candidates(names: Sequence[str]) -> BadInput:
    whole, parts = _words_for(names)
    return BadInput(f"The {whole} holds {len(names)} {parts} that could be meant: {examples(names)}. Keep only one.")


def _words_for(names: Sequence[str]) -> tuple[str, str]:
    return ("workbook", "sheets") if isinstance(names[0], SheetName) else ("archive", "files")


def read_one(path: Path, size_limit: int, limits: Limits, read: Callable[[Member, Report], T]) -> T:
    """Read a file, or the one file in an archive that `read` does not call `Unrelated`."""
    made = attempts(path, size_limit, limits, read)
    related = [each for each in made if not isinstance(each.refusal, Unrelated)]
    if len(related) > 1:
        raise several_candidates([each.name for each in related])
    if not related or related[0].result is None:
        raise nothing_usable(related or made)
    return related[0].result


def read_table(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> list[Record]:
    """The records of a JSON, JSON Lines, CSV or TSV file, packed or not. Raises `BadInput`.

    `columns` and `optional` map a name to the other names that the column may have. `record.get(name)` and its
    kin then find the value whichever name the file used. Other columns are there under their own names.
    """
    needed = [(name, *others) for name, others in columns.items()]
    known = needed + [(name, *others) for name, others in (optional or {}).items()]
    layout = Layout(Columns(needed), [name for names in needed for name in names])

    def read(member: Member, report: Report) -> list[Record]:
        records = list(records_in(member, layout, limits, report))
        if not report.failed and not any(record.has(*layout.marks) for record in records):
            raise Unrelated(f"The file has no records with {either(layout.marks)}.")
        for record in records:
            for names in known:
                try:
                    if record.has(*names):
                        record.fields[field_name(names[0])] = record.get(*names)
                    elif names in needed:
                        raise Fault(f"no {names[0]}", f"The record has no {either(names)}.")
                except Fault as fault:
                    report.fault(fault, record.where)
        report.finish()
        return records

    return read_one(path, limits.predictions_bytes, limits, read)
