"""Decides which field holds a system's answer. A file has one plain meaning, or its sender is asked."""

from collections.abc import Mapping, Sequence
from itertools import islice, starmap
from typing import Any

from grading.datasets import Item
from grading.reading.fields import (
    MOST_CANDIDATES,
    PASSED_OVER,
    Candidate,
    Selector,
    candidate,
    named,
    undecided,
    values_at,
)
from grading.reading.keys import ID_NAMES
from grading.reading.paths import listed
from grading.reading.records import Record, field_name
from grading.reading.report import Fault, Report, counted, quote
from grading.reading.rivals import Rivals, Sample
from grading.reading.roles import Role, is_nested
from grading.reading.signs import Given, is_named_for, is_recoding, outer_and_inner

SAMPLED = 100


class Decision:
    """Finds each role's field in one file's entries. `chosen` are the fields that the sender named."""

    def __init__(
        self, roles: Sequence[Role], entries: list[tuple[Item, Record]], chosen: Mapping[str, Selector], report: Report
    ) -> None:
        self.roles, self.entries, self.chosen, self.report = roles, entries, chosen, report
        # The sample is spread evenly, and also has an entry for each field, however few records have or fill it.
        self.entry_with: dict[str, tuple[Item, Record]] = {}
        for entry in entries:
            if not entry[1].fields.keys() <= self.entry_with.keys():
                self.entry_with = dict.fromkeys(entry[1].fields, entry) | self.entry_with
        spread = [*entries[:: len(entries) // SAMPLED + 1], *list(self.entry_with.values())[:SAMPLED]]
        for name in list(self.entry_with)[:SAMPLED]:
            if not any(record.fields.get(name) for _, record in spread):
                spread += islice((entry for entry in entries if entry[1].fields.get(name)), 1)
        self.sample = Sample(list({id(entry[1]): entry for entry in spread}.values()))

    def settle(self) -> dict[str, str]:
        """The path of each role. Fields that could be mistaken for it are taken out of the entries.

        Raises `Undecided`.
        """
        if not self.entries:
            return {}
        paths = {role.name: self._path(role) for role in self.roles}
        doubts = {role.name: found for role in self.roles if (found := self._doubts(role, paths))}
        if doubts:
            candidates = [each for found in doubts.values() for each in found]
            cause = " ".join(self._cause(role, paths[role], found) for role, found in doubts.items())
            contested = any(each.path == paths[each.role] for each in candidates)
            raise undecided(f"{cause} Say which field is the system's.", candidates, contested=contested)
        self._warn_of_a_copied_row(paths)
        self._take_chosen()
        for role in self.roles:
            if role.name not in self.chosen and field_name(paths[role.name]) in map(field_name, role.sure):
                for name in self.entry_with.keys() & map(field_name, role.unsure):
                    for _, record in self.entries:
                        record.fields.pop(name, None)
        return {role: path for role, path in paths.items() if path}

    def _warn_of_a_copied_row(self, paths: Mapping[str, str]) -> None:
        """If a record is a dataset's row with a prediction added, its "evidence" may be the reference too."""
        if "answer" not in self.entry_with or field_name(paths.get("answer", "answer")) == "answer":
            return
        for role, path in paths.items():
            if role != "answer" and role not in self.chosen and path and "pred" not in field_name(path):
                message = f'"answer" is passed over as the reference, and {quote(path)} is read as the system\'s.'
                self.report.warn("copied row", f"{message} If it is the reference too, take it out.")

    def _spelt(self, names: Sequence[str]) -> list[str]:
        plain = dict.fromkeys(map(field_name, names))
        return [self.entry_with[name][1].spelling(name) for name in plain if name in self.entry_with]

    def _path(self, role: Role) -> str:
        """The field that is read unless there is a doubt. Blank if none has a known name."""
        if role.name in self.chosen:
            return self.chosen[role.name].path
        if sure := self._spelt(role.sure):
            return sure[0]
        if columns := self._spelt(role.columns(self.entries)):
            return listed(columns)
        return next(iter(self._spelt(role.unsure)), "")

    def _doubts(self, role: Role, paths: Mapping[str, str]) -> list[Candidate]:
        """The fields that the sender must choose among. Empty if the role's path can be trusted."""
        path = paths[role.name]
        taken = [*ID_NAMES, *(each.path for each in self.chosen.values())]
        taken += (name for other in self.roles if other is not role for name in (*other.names, paths[other.name]))
        rivals = Rivals(self.sample, role, path, set(map(field_name, taken)))
        if role.name in self.chosen:
            is_there = any(value is not None for _, value in self.sample.given(path))
            return [] if is_there else self._candidates(role, rivals.competing(()))
        own = self.sample.filled(path) if path else []
        unreadable = not path or bool(own and not any(starmap(role.takes, own)))
        # A language model may write an object now and then. If most values are objects, the answer is a part of them.
        objects = sum(is_nested(cell) and not role.takes(item, cell) for item, cell in self.sample.cells(path))
        if unreadable or 2 * objects > len(own):
            others = rivals.competing(())
            inside = rivals.parts(others)
            if field_name(path) in role.scores:
                inside = [*(each for each in others if Selector(each).root != path), *inside]
            if inside or unreadable:
                found = self._candidates(role, inside or others)
                may_lack = found and not path and role.name != "answer"
                return [*found[: MOST_CANDIDATES - 1], Candidate(role.name, "''", "none")] if may_lack else found
        differing = self._differing(role, rivals, own)
        if differing and field_name(path) == role.name and own and all(role.is_reference(value) for _, value in own):
            return self._candidates(role, differing)
        return self._candidates(role, [path, *differing]) if differing else []

    def _differing(self, role: Role, rivals: Rivals, own: Given) -> list[str]:
        """Other fields that could play the role, and would give other answers than the values `own`."""
        path, sure = rivals.path, self._spelt(role.sure)
        are_scores = field_name(path) in role.scores or path.startswith("[")
        found = [name for name in sure[1:] if (given := self.sample.filled(name)) and role.could_be(given, own)]
        if are_scores or not sure:
            others = rivals.competing(own or [(item, "") for item, _ in self.sample.entries])
            if are_scores and own and role.could_be(own, ()):
                # Beside sound scores, a plain "answer" or "label" is the reference.
                others = [each for each in others if is_named_for(role.name, each) or each.endswith("[0]")]
                others = [each for each in others if outer_and_inner(each)[1] not in ("answer", "answers")]
            found += others
        found = [each for each in dict.fromkeys(found) if each != path and self._differ(role, path, each)]
        if role.name == "answer" and len(self.sample.entries) > 1 and not (found or sure or are_scores):
            return [each for each in rivals.constants() if self._differ(role, path, each)]
        return found

    def _differ(self, role: Role, path: str, other: str) -> bool:
        both = self.entries
        if field_name(other) in map(field_name, role.names):
            # Records joined from two runs may each use one of the names, so only those with both are compared.
            both = [entry for entry in both if entry[1].has(path) and entry[1].has(other)]
        compared = Sample(both)
        given = compared.given(other)
        own, theirs = role.meanings(compared.given(path)), role.meanings(given)
        return own != theirs and (any(theirs) or not role.classes or not is_recoding(own, given))

    def _candidates(self, role: Role, paths: Sequence[str]) -> list[Candidate]:
        first = [record for _, record in (*self.entries[:3], *self.sample.entries[3:])]
        found = [candidate(role.name, path, values_at(path, first)) for path in paths]
        if len({each.sample for each in found}) < len(found):
            # A good system's first answers are the references, so records are shown in which the fields differ.
            first.sort(key=lambda record: -len({str(values_at(path, [record])) for path in paths[:MOST_CANDIDATES]}))
            return [candidate(role.name, path, values_at(path, first)) for path in paths]
        return found

    def _cause(self, role: str, path: str, found: Sequence[Candidate]) -> str:
        if role in self.chosen:
            return self.chosen[role].missed
        names = named(each.path for each in found[:4] if each.path != "''")
        if found[0].path == path:
            return f"{counted(len(found), 'field')} could be the {role}, and they disagree: {names}."
        return f"No field is plainly the {role}. It could be: {names}."

    def _take_chosen(self) -> None:
        """Put the chosen values where the task's reader looks, and drop the records that fail a path's condition."""
        picked = [(role, self.chosen[role.name]) for role in self.roles if role.name in self.chosen]
        if not picked:
            return
        kept, found = [], set()
        for item, record in self.entries:
            try:
                values = [selector.of(record) for _, selector in picked]
            except Fault as fault:
                self.report.fault(fault, record.where)
                continue
            if any(value is PASSED_OVER for value in values):
                continue
            for (role, selector), value in zip(picked, values, strict=True):
                if value is None:
                    message = f"The record has nothing at {quote(selector.path)}, so its {role.name} is blank."
                    self.report.warn(f"blank {role.name}", message, record.where)
                else:
                    found.add(role.name)
                _apply(role, selector, record, value)
            kept.append((item, record))
        for role, selector in picked:
            if role.name not in found:
                self.report.error(f"no {role.name}", selector.missed)
                self.report.finish()
        self.entries[:] = kept


def _apply(role: Role, selector: Selector, record: Record, value: Any) -> None:
    """Leave the record with this value as its only one for the role."""
    kept = selector.root if selector.root in role.sure else role.sure[0]
    for name in role.names:
        record.fields.pop(field_name(name), None)
    record.fields[field_name(kept)] = value
