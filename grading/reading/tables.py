"""CSV and TSV: finds the delimiter and the header by the columns that are wanted."""

import importlib.util
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from grading.problems import BadInput, error
from grading.reading.keys import NOT_BY_POSITION
from grading.reading.records import Record, field_name
from grading.reading.report import Report, Unrelated, either, examples
from grading.reading.rules import current_rules
from grading.reading.text import Text

DELIMITERS = ",\t;"
LINES_ABOVE_HEADER = 50
LONGEST_HEADER = 20_000
MOST_COLUMNS = 256

# csv's limit on a cell's size is global, so it is lifted in a private copy of the module. Whole files are limited.
_spec: Any = importlib.util.find_spec("_csv")
csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(csv)
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Columns:
    """`needed` lists the columns that a header must have, each by all its names.

    `unnamed` gives names to the cells of a first row that is data and not a header, or else returns none.
    With `any_header`, a table that lacks a needed column is read all the same, so that its sender can name one.
    """

    needed: Sequence[Sequence[str]]
    unnamed: Callable[[list[str]], Sequence[str]] = lambda cells: ()
    any_header: bool = False
    by_position: Sequence[str] = ()
    """The names for a table with no header whose rows are numbered."""

    def lacking(self, names: Sequence[str]) -> list[Sequence[str]]:
        present = set(map(field_name, names))
        return [column for column in self.needed if present.isdisjoint(map(field_name, column))]


@dataclass(frozen=True)
class _Header:
    names: Sequence[str]
    delimiter: str
    lines: int
    is_written: bool = True
    height: int = 1
    """A quoted name may have line breaks in it."""


def table_records(text: Text, columns: Columns, report: Report) -> Iterator[Record]:
    header = _find_header(text, columns)
    width = len(header.names)
    if width > MOST_COLUMNS:
        raise BadInput(error(f"The table has over {MOST_COLUMNS} columns, which is the limit.", f"line {header.lines}"))
    literal = header.delimiter == "\t" and _quotes_are_text(text, header)
    rows = csv.reader(
        islice(text.lines(), header.lines, None),
        delimiter=header.delimiter,
        strict=True,
        skipinitialspace=header.delimiter != "\t",
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    )
    line, short = header.lines + 1, ""
    names = list(map(field_name, header.names))
    distinct = len(set(names)) == width
    try:
        for cells in rows:
            where, line = f"line {line}", header.lines + rows.line_num + 1
            if not "".join(cells).strip() or cells == header.names:
                continue
            if len(cells) > width and "".join(cells[width:]).strip():
                message = f"The row has {len(cells)} cells, and the header has {width}. "
                report.error("wide row", f"{message}Put quotes around text with {header.delimiter!r} in it.", where)
                continue
            short = where if len(cells) < width else ""
            cells += [""] * (width - len(cells))
            pairs = zip(names, cells, strict=False)
            fields = dict(pairs) if distinct else Record.of(pairs).fields
            yield Record(fields, where, True, header.names, indexed=not header.is_written)
    except csv.Error as problem:
        message = "Text follows a closing quote. Put the whole cell in quotes, and double the quotes inside it."
        if "end of data" in str(problem):
            message = "A quote opens here and never closes. The file is cut off, or the quote must be doubled."
        raise BadInput(error(message, f"line {line}")) from None
    if short and not _ends_with_line_end(text):
        report.error("cut off", "The last row stops short, so the file looks cut off. Write or copy it again.", short)


def _find_header(text: Text, columns: Columns) -> _Header:
    numbered = ((number, line) for number, line in enumerate(text.reader(), 1) if line.strip(f"{DELIMITERS} \r\n"))
    top = [(at, line[:LONGEST_HEADER]) for at, line in islice(numbered, LINES_ABOVE_HEADER)]
    tried = [
        _row_at(top[place:], delimiter)
        for place, (_, line) in enumerate(top)
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
    ]
    for header in tried:
        if not columns.lacking(header.names):
            return header
    for header in tried[: len(DELIMITERS)]:
        if names := columns.unnamed(list(header.names)):
            return _Header(names, header.delimiter, header.lines - header.height, is_written=False)
    if headless := _without_header(tried, columns):
        return headless
    if below := next((header for header in tried if header.names[0].lstrip().startswith(("{", "[{"))), None):
        raise Unrelated(error("JSON starts here, below other text. Remove all but the JSON.", f"line {below.lines}"))
    nearest = min(tried, key=lambda header: len(columns.lacking(header.names)), default=None)
    if columns.any_header and nearest and (found := _likeliest(tried, nearest, columns)):
        return found
    lacking = columns.lacking(nearest.names if nearest else ())
    wanted = ", and one named ".join(map(either, lacking))
    if columns.by_position and columns.needed[0] in lacking:
        wanted += f". {NOT_BY_POSITION.removesuffix('.')}"
    if (
        nearest is None
        or len(lacking) == len(columns.needed)
        or (columns.by_position and nearest.lines > 1 == len(nearest.names))
    ):
        raise Unrelated(f"This is not JSON, and not a table with a header. A table needs a column named {wanted}.")
    message = f"The header has {examples(nearest.names)}. It needs a column named {wanted}."
    raise Unrelated(error(message, f"line {nearest.lines}"))


def _row_at(lines: Sequence[tuple[int, str]], delimiter: str) -> _Header:
    start, first = lines[0]
    rows = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        if current_rules() and delimiter != "\t" and (names := next(rows)) and rows.line_num > 1:
            end = lines[rows.line_num - 1][0]
            return _Header([" ".join(name.split()) for name in names], delimiter, end, height=end - start + 1)
    return _Header(next(csv.reader([first], delimiter=delimiter, skipinitialspace=True)), delimiter, start)


def _without_header(tried: Sequence[_Header], columns: Columns) -> _Header | None:
    """For a table whose first row has an unknown id. If that is shaped like a later row's id, the row is data."""
    for first in tried[: len(DELIMITERS)]:
        for later in tried:
            alike = later.delimiter == first.delimiter and len(later.names) == len(first.names) > 1
            if alike and re.search(r"\d", first.names[0]) and _shape(later.names[0]) == _shape(first.names[0]):
                names = columns.unnamed(list(later.names)) or (first.names[0] in ("0", "1") and columns.by_position)
                if names and len(names) == len(first.names):
                    return _Header(names, first.delimiter, first.lines - first.height, is_written=False)
    return None


def _shape(key: str) -> str:
    return re.sub(r"[\da-f]+", "0", key.strip())


def _likeliest(tried: Sequence[_Header], nearest: _Header, columns: Columns) -> _Header | None:
    """The header of a table that lacks a needed column: the line that has the others, or the first of usual width."""
    if len(columns.lacking(nearest.names)) < len(columns.needed) and len(nearest.names) > 1:
        # A row of data may have a cell such as "A", so a full line above it is the header.
        shape = nearest.delimiter, len(nearest.names)
        full = (each for each in tried if (each.delimiter, len(each.names)) == shape and all(each.names))
        return min(nearest, next(full, nearest), key=lambda each: each.lines)
    shapes = Counter((each.delimiter, len(each.names)) for each in tried if len(each.names) > 1)
    for (delimiter, width), count in shapes.most_common(1):
        if count > 1 and 2 * count * len(DELIMITERS) >= len(tried):
            alike = [each for each in tried if (each.delimiter, len(each.names)) == (delimiter, width)]
            return next((each for each in alike if sum(map(bool, each.names)) > 1), None)
    return None


def _quotes_are_text(text: Text, header: _Header) -> bool:
    """Whether a TSV was written by joining with tabs: each line is a whole row, and reading it with quoting fails."""
    if not any('"' in chunk for chunk in text.chunks()):
        return False
    body = (line for line in islice(text.lines(), header.lines, None) if line.strip())
    if any(line.count("\t") != len(header.names) - 1 for line in body):
        return False
    rows = csv.reader(islice(text.lines(), header.lines, None), delimiter="\t", strict=True)
    whole = 0
    try:
        for whole, _ in enumerate(rows, 1):
            if rows.line_num != whole:
                return True
    except csv.Error as problem:
        cut_off = "end of data" in str(problem) and rows.line_num == whole + 1 and not _ends_with_line_end(text)
        return not cut_off
    return False


def _ends_with_line_end(text: Text) -> bool:
    last = ""
    for chunk in text.chunks():
        last = chunk[-1:] or last
    return last in "\r\n"
