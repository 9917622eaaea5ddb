"""The records in a JSON value: alone, listed, wrapped, keyed by id, or laid out as pandas writes a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from grading.reading.json_values import pairs_of
from grading.reading.keys import ID_NAMES, NOT_BY_POSITION
from grading.reading.records import Record, field_name
from grading.reading.report import Report, quote
from grading.reading.rules import current_rules

WRAPPERS = ("predictions", "data", "results", "answers", "rows", "records", "items", "questions", "samples")
ANSWER_FIELDS = frozenset(("prediction", "answer", "answerkey"))
WIDEST_RECORD = 200
IDS_TRIED = 20


class Shapes:
    """The arguments are those of `grading.reading.sources.Layout`."""

    def __init__(
        self,
        marks: Sequence[str],
        keyed_as: str,
        shortcut: Callable[[str, Any], bool] | None,
        is_id: Callable[[str], bool] | None,
        report: Report,
    ) -> None:
        self.marks = frozenset(map(field_name, marks))
        self.keyed_as, self.shortcut, self.report = keyed_as, shortcut, report
        self.is_id = is_id if current_rules() else None

    def records(self, value: Any, place: str) -> Iterator[Record]:
        if isinstance(value, dict) and len(value) <= WIDEST_RECORD:
            record = Record.of_object(value, place)
            if not self.marks.isdisjoint(record.fields):
                yield from _transposed(value) or [record]
                return
            if (rows := self._by_index(value)) is not None:
                yield from rows
                return
            if (wrapped := self._wrapped(record)) is not None:
                yield from self.records(wrapped, place)
                return
            if rows := self._by_id(value):
                yield from rows
                return
            if not self.keyed_as or not ANSWER_FIELDS.isdisjoint(record.fields) or self._names_its_question(value):
                yield record
                return
        if isinstance(value, dict) and self.keyed_as:
            yield from self._keyed(value)
        elif isinstance(value, list) and self._are_pairs(value):
            for number, (key, inner) in enumerate(value, 1):
                yield Record({"id": key, self.keyed_as: inner}, f"record {number}")
        elif isinstance(value, list):
            for number, inner in enumerate(value, 1):
                if not isinstance(inner, dict):
                    self._not_an_object(inner, f"record {number}")
                    return
                yield from self.records(inner, f"record {number}")
        else:
            self._not_an_object(value, place)

    def _are_pairs(self, rows: list[Any]) -> bool:
        pairs = all(type(row) is list and len(row) == 2 for row in rows)
        return pairs and self._has_ids(key for key, _ in rows if type(key) is str)

    def _not_an_object(self, value: Any, place: str) -> None:
        advice = f" {NOT_BY_POSITION}" * bool(self.is_id)
        self.report.error(
            "not an object", f"Expected an object with named fields, and found {quote(value)}.{advice}", place
        )

    def _keyed(self, value: dict[str, Any]) -> Iterator[Record]:
        taken = self.shortcut
        for key, inner in pairs_of(value):
            if taken and taken(key, inner):
                continue
            record = Record.of_object(inner if isinstance(inner, dict) else {self.keyed_as: inner})
            if record.has(*ID_NAMES):
                # The key is then a row number, as when pandas writes a table by its index.
                record.place = f"entry {quote(key)}"
            else:
                record.fields["id"] = key
                record.indexed = isinstance(inner, dict) and len(inner) == 1
            yield record

    def _wrapped(self, record: Record) -> Any:
        """The list or object of records inside a wrapper such as {"model": …, "predictions": […]}, or None."""
        wrapped = [record.fields[name] for name in WRAPPERS if isinstance(record.fields.get(name), list | dict)]
        if len(wrapped) == 1:
            are_references = type(wrapped[0]) is list and all(type(each) is str for each in wrapped[0])
            if are_references and self._names_its_question(record.source):
                return None
            # Beside another object keyed by ids, this one is a column and not a wrapper.
            return None if len(self._columns(record.source)) > 1 and self._by_id(record.source) else wrapped[0]
        if not current_rules() or self._has_ids(record.source):
            return None
        lists = [each for each in record.fields.values() if isinstance(each, list) and each and type(each[0]) is dict]
        marked = [each for each in lists if not self.marks.isdisjoint(map(field_name, each[0]))]
        marked = marked or [each for each in lists if self._names_its_question(each[0])]
        return marked[0] if len(marked) == 1 and not self._names_its_question(record.source) else None

    def _has_ids(self, keys: Any) -> bool:
        return self.is_id is not None and any(map(self.is_id, islice(keys, IDS_TRIED)))

    def _names_its_question(self, value: dict[str, Any]) -> bool:
        """Whether it is a record with its id under an unknown name, and not an object keyed by ids."""
        if not self.is_id or len(value) < 2 or any(map(self.is_id, value)):
            return False
        inner = (each for nested in value.values() if isinstance(nested, dict) for each in nested.values())
        # Keys with digits are more likely the ids of another set than the names of fields.
        named = not all(any(map(str.isdigit, name)) for name in value)
        return named and self._has_ids(str(each) for each in (*value.values(), *inner) if type(each) in (str, int))

    def _columns(self, value: dict[str, Any]) -> dict[str, dict[str, Any]]:
        return {name: each for name, each in value.items() if isinstance(each, dict) and self._has_ids(each)}

    def _by_id(self, value: dict[str, Any]) -> Iterator[Record] | None:
        """Columns that are each keyed by id, as pandas writes a table whose index holds the ids."""
        if not self.is_id or self._has_ids(value) or not (columns := self._columns(value)):
            return None
        first = next(iter(columns.values()))
        cells = [*pairs_of(first), *((key, None) for each in columns.values() for key in each if key not in first)]
        name = next(iter(columns))
        rows = (
            {"id": key} | {other: each.get(key) for other, each in columns.items()} | {name: cell}
            for key, cell in cells
        )
        return (replace(Record.of_object(row), indexed=True) for row in rows)

    def _by_index(self, value: dict[str, Any]) -> Iterator[Record] | None:
        """pandas' "split" layout, of a table or of one column."""
        data, index, columns = value.get("data"), value.get("index"), value.get("columns")
        if not isinstance(data, list) or not current_rules():
            return None
        if value.keys() == {"name", "index", "data"}:
            columns, data = [value["name"] or self.keyed_as], [[each] for each in data]
        if not isinstance(columns, list) or any(not isinstance(row, list) or len(row) != len(columns) for row in data):
            return None
        names = list(map(str, columns))
        indexed = False
        if isinstance(index, list) and len(index) == len(data) and self.marks.isdisjoint(map(field_name, names)):
            indexed = True
            names, data = ["id", *names], [[key, *row] for key, row in zip(index, data, strict=True)]
        return (
            Record(Record.of(zip(names, row, strict=True)).fields, f"record {number}", source=names, indexed=indexed)
            for number, row in enumerate(data, 1)
        )


def _transposed(columns: dict[str, Any]) -> Iterator[Record] | None:
    """The rows of an object of columns, which is what pandas writes unless it is told otherwise."""
    first = next(iter(columns.values()))
    if not isinstance(first, list | dict) or not first or {"doc", "data"} & set(map(field_name, columns)):
        return None
    if any(type(column) is not type(first) or len(column) != len(first) for column in columns.values()):
        return None
    if isinstance(first, dict) and any(column.keys() != first.keys() for column in columns.values()):
        return None
    rows = first if isinstance(first, dict) else range(len(first))
    return (
        Record.of_object({name: column[row] for name, column in columns.items()}, f"record {number}")
        for number, row in enumerate(rows, 1)
    )
