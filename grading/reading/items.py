"""What reading any dataset involves: one file, its fields in their roles, records to items, and no id twice."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grading.datasets import Item
from grading.limits import Limits
from grading.problems import BadInput, Problem
from grading.reading.archives import Member
from grading.reading.fields import (
    Fields,
    Reading,
    Selector,
    candidate,
    named,
    selectors,
    undecided,
    values_at,
)
from grading.reading.keys import ID_NAMES
from grading.reading.paths import leaves, lettered
from grading.reading.records import Record, as_text, field_name, is_list, whole
from grading.reading.report import Fault, Report, Unrelated, either, quote, shortened
from grading.reading.sources import Layout, read_one, records_in
from grading.reading.spellings import warn_of_split_slices
from grading.reading.usage import MOST_NAMES, Usage, Watched

ItemReader = Callable[[Record, Report], Iterable[tuple[Item, str]]]
"""The items in a record, each with its place. It raises `Fault` if the whole record is unusable."""
FLAG = "--dataset-field"
SAMPLED = 20
ROW_NUMBER = "row_number()"
"""Chosen as the id, it has the rows numbered whatever fields they have."""


@dataclass(frozen=True)
class ItemsRead:
    """`slices` names the dimensions that the organiser's choice of fields added to the items."""

    items: tuple[Item, ...]
    warnings: tuple[Problem, ...]
    reading: Reading
    slices: Sequence[str]


def read_items(
    path: Path, layout: Layout, items_of: ItemReader, limits: Limits
) -> tuple[tuple[Item, ...], tuple[Problem, ...]]:
    read = items_and_reading(path, layout, items_of, limits)
    return read.items, read.warnings


def items_and_reading(
    path: Path,
    layout: Layout,
    items_of: ItemReader,
    limits: Limits,
    fields: Fields = (),
    of_line: Callable[[str], Item | None] | None = None,
) -> ItemsRead:
    """`of_line` is for speed: the item of a line of JSON, if `items_of` would use all of it with no warning."""
    if fields and not layout.roles:
        raise BadInput("This task's datasets have one shape, so their fields cannot be chosen.")
    chosen = selectors(fields, [*layout.roles, "slice"])
    labels = [each.path for role, each in chosen if role == "answer"] or layout.roles.get("answer", ())
    for role, each in chosen:
        if role in ("slice", "context") and field_name(each.path) in map(field_name, labels):
            raise BadInput(f"{quote(each.path)} holds the labels, and participants would see it as a {role}.")

    def read(member: Member, report: Report) -> ItemsRead:
        return _File(layout, items_of, chosen, report).read(member, limits, None if chosen else of_line)

    return read_one(path, limits.dataset_bytes, limits, read)


def in_a_form(message: str, advice: str = "enter {entry} as {Role} in the form below.") -> str:
    """A message that ends in a flag to add, reworded for someone who has a form instead."""
    found = re.fullmatch(rf"(.*?)(?:add )?{FLAG} (['\"]?)(\w+)=(.*?)\2( There are [\d,]+ like this.*)?", message)
    if not found:
        return message
    start, _, role, path, count = found.groups("")
    entry = "its name" if path in ("NAME", "PATH") else path
    return start + advice.format(entry=entry, path=path, role=role, Role=role.capitalize()) + count


class _File:
    def __init__(
        self, layout: Layout, items_of: ItemReader, chosen: Sequence[tuple[str, Selector]], report: Report
    ) -> None:
        self.items_of, self.report = items_of, report
        self.by_row = layout.numbered and ("id", ROW_NUMBER) in [(role, each.path) for role, each in chosen]
        chosen = [(role, each) for role, each in chosen if not (self.by_row and role == "id")]
        self.chosen = {role: selector for role, selector in chosen if role != "slice"}
        self.slices = {each.path.rpartition(".")[2].strip('"')[:60]: each for role, each in chosen if role == "slice"}
        self.layout = self._with_chosen(layout)
        self.items: dict[str, Item] = {}
        self.first: list[Record] = []
        self.usage = Usage()
        self.names, self.used = self.usage.names, self.usage.used
        self.roots = set[str]().union(*(each.names for _, each in chosen))
        self.found: set[str] = set()
        self.numbering = False
        self.counters: dict[Selector, dict[int, None]] = {}
        """If there are no ids: the fields that have a different whole number in every row so far, with the numbers."""

    def _with_chosen(self, layout: Layout) -> Layout:
        if not layout.roles or layout.columns is None:
            return layout
        question = self.chosen.get("question")
        marks = [question.path, question.root] if question else layout.marks
        return replace(layout, columns=replace(layout.columns, needed=[marks], any_header=True), marks=marks)

    def read(self, member: Member, limits: Limits, of_line: Callable[[str], Item | None] | None) -> ItemsRead:
        layout, report, items = self.layout, self.report, self.items
        record: Any
        related, number = False, -1
        # The first line is never read the quick way, so that its fields' names are noted.
        quick = (lambda line: of_line(line) if items and not self.numbering else None) if of_line else None
        for number, record in enumerate(layout.rows(records_in(member, layout, limits, report, quick), report)):
            if type(record) is tuple:
                item, line = record
                _add(items, item, f"line {line}", report)
                continue
            related = related or record.has(*layout.marks)
            if number < SAMPLED:
                self.first.append(record)
            elif not related and layout.roles:
                break
            try:
                self._take(record, number)
            except Fault as fault:
                report.fault(fault, record.where)
        if number >= 0 and not related:
            raise self._unrelated()
        self._ask_for_missing()
        if not items and not report.failed:
            raise Unrelated("The file holds no questions.")
        if self.numbering and not self.by_row:
            self._ask_for_id()
            report.warn("numbered", f"There are no ids, so the rows are numbered from 0. Or add {FLAG} id=NAME")
        warn_of_split_slices(items.values(), report)
        return ItemsRead(tuple(items.values()), report.finish(), self._reading(), list(self.slices))

    def _take(self, record: Record, number: int) -> None:
        roles = self.layout.roles
        slices = {name: as_text(whole(self._value(each, record)), name).strip() for name, each in self.slices.items()}
        values = {role: self._value(each, record) for role, each in self.chosen.items()}
        self.usage.note(record)
        fields = record.fields
        if values:
            displaced = {field_name(name) for role in values for name in roles[role]}
            fields = {name: value for name, value in fields.items() if name not in displaced}
            fields |= {field_name(roles[role][0]): value for role, value in values.items()}
        if self.layout.numbered:
            has_id = not self.by_row and ("id" in values or record.has(*ID_NAMES))
            self.numbering = self.numbering if number else not has_id
            if self.numbering and has_id:
                raise Fault("some ids", 'This question has an "id", and the first has none. Give each one, or none.')
            if self.numbering:
                fields = fields | {"id": str(number)}
                self._count(record, number)
        watched = Watched(fields, record.place, record.in_table, record.source, values.keys(), usage=self.usage)
        for item, where in self.items_of(watched, self.report):
            _add(self.items, replace(item, slices={**item.slices, **slices}) if slices else item, where, self.report)

    def _count(self, record: Record, number: int) -> None:
        if not number:
            self.counters = {Selector(path): {} for path in leaves([record])}
        for selector, seen in list(self.counters.items()):
            try:
                text = str(whole(selector.of(record))).strip().removesuffix(".0")
            except Fault:
                text = ""
            if text.isdecimal() and len(text) < 10 and int(text) not in seen:
                seen[int(text)] = None
            else:
                del self.counters[selector]

    def _ask_for_id(self) -> None:
        """Refuse to number the rows if a field numbers them otherwise: answers keyed by it would go to wrong rows."""
        rivals = [
            candidate("id", selector.path, seen)
            for selector, seen in self.counters.items()
            if field_name(selector.path) not in self.used | self.roots
            if min(seen) < len(seen) > 1 and list(seen) != list(range(len(seen)))
        ]
        if rivals:
            cause = f"There are no ids, and the rows' numbers differ from {named(each.path for each in rivals)}."
            by_row = candidate("id", ROW_NUMBER, range(len(self.items)))
            raise undecided(f"{cause} Say which the answers will have.", [*rivals, by_row], flag=FLAG)

    def _value(self, selector: Selector, record: Record) -> Any:
        if (value := selector.of(record)) is not None:
            self.found.add(selector.path)
        return value

    def _unrelated(self) -> BadInput:
        message = f"This is not a dataset of this kind: its records have no {either(self.layout.marks)}."
        if self.layout.roles and (paths := leaves(self.first)):
            message += f" If one of {named(paths[:10])} is the question, add {FLAG} question=NAME"
        return Unrelated(message)

    def _ask_for_missing(self) -> None:
        """Where a role has no field at all, the file's unused ones are offered."""
        for selector in (*self.chosen.values(), *self.slices.values()):
            if self.first and selector.path not in self.found:
                has = named(leaves(self.first)[:12])
                raise BadInput(f"{selector.missed} The records have {has}.")
        if self.items or not self.layout.roles:
            return
        lacking = [role for role in ("choices", "answer") if role in self.layout.roles and not self._path(role)]
        unused = [path for path in leaves(self.first) if field_name(path) not in self.used | self.roots]
        if lacking and unused and self.report.has("choices" if lacking[0] == "choices" else "no key", "no answer"):
            cause = f"No field is plainly the {lacking[0]}."
            if lacking[0] == "choices":
                lists = [path for path in unused if any(map(is_list, values_at(path, self.first)))]
                if not (offered := [*lettered(unused, self.first), *lists]):
                    advice = f"If some of {named(unused[:10])} hold one each, add {FLAG} 'choices=[FIRST, SECOND]'"
                    raise BadInput(f"{cause} {advice}")
                unused = offered
            candidates = [candidate(lacking[0], path, values_at(path, self.first)) for path in unused]
            raise undecided(cause, candidates, flag=FLAG)

    def _path(self, role: str) -> str:
        if role in self.chosen:
            return self.chosen[role].path
        known = dict.fromkeys(map(field_name, self.layout.roles[role]))
        return ", ".join(self.names[name] for name in known if name in self.used and name in self.names)

    def _reading(self) -> Reading:
        paths: Mapping[str, str] = {role: shortened(path) for role in self.layout.roles if (path := self._path(role))}
        if self.slices:
            paths = {**paths, "slice": ", ".join(each.path for each in self.slices.values())}
        used = self.used - {field_name(self.layout.roles[role][0]) for role in self.chosen} | self.roots
        left_out = [spelt for name, spelt in self.names.items() if name not in used]
        left_out += [*self._beside_chosen(), *self.usage.left_out_inside()]
        return Reading(paths, left_out=[shortened(path) or "(no name)" for path in left_out[:MOST_NAMES]])

    def _beside_chosen(self) -> list[str]:
        """The other parts of the fields from which only a part was chosen."""
        chosen = [*self.chosen.values(), *self.slices.values()]
        ends, partial = set[str]().union(*(each.ends for each in chosen)), self.roots - self.used
        parts = (Selector(path) for path in (leaves(self.first) if chosen else ()))
        return [each.path for each in parts if field_name(each.root) in partial and ends.isdisjoint(each.names)]


def _add(items: dict[str, Item], item: Item, where: str, report: Report) -> None:
    earlier = items.setdefault(item.id, item)
    if earlier is item:
        return
    if earlier == item:
        report.warn("copy", f"The id {quote(item.id)} is repeated with the same content. It counts once.", where)
    else:
        message = f"The id {quote(item.id)} is repeated with different content. Give each question its own id."
        report.error("repeated id", message, where)
