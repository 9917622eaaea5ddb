"""What reading any predictions involves: the right file, each answer to its question, and what is missing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from grading.datasets import Dataset, Item
from grading.limits import Limits
from grading.problems import BadInput, Problem
from grading.reading import logs
from grading.reading.archives import Member
from grading.reading.choosing import FileAnswers, choose_file, origin_of
from grading.reading.deciding import Decision
from grading.reading.fields import Fields, Reading, Selector, candidate, selectors, undecided
from grading.reading.keys import ID_NAMES, NOT_BY_POSITION, Finder
from grading.reading.matching import (
    ask_for_id,
    ask_for_run,
    like_row_numbers,
    refuse_other_questions,
    refuse_row_numbers,
    refuse_two_ids,
)
from grading.reading.owing import still_owed
from grading.reading.records import Record, as_text, field_name
from grading.reading.report import EXAMPLES, Fault, Report, Unrelated, counted, examples, quote, shortened
from grading.reading.roles import Role
from grading.reading.rules import current_rules
from grading.reading.sources import Layout, attempts, is_plain_object, records_in
from grading.reading.tables import Columns

PREDICTION_NAMES = ("prediction", "predictions", "predicted_answer", "pred", "predicted", "prediction_text")
MOST_REPEATS = 3
SPARE_ENTRIES = 10_000
SPARE_STRAYS = 200_000
FIRST_RECORDS = 100

Match = tuple[Item, Record]
"""A question, and the record that answers it."""
AnswerOf = Callable[[Item, Record], Any]


@dataclass(frozen=True)
class AnswerFormat:
    """How one scorer's answers are written.

    `reader` is given all of a file's entries, since one may settle how another is read. It returns a function that
    gives an entry's answer in the normal form, or raises `Fault`.
    """

    reader: Callable[[Sequence[Match], Report], AnswerOf]
    names: Sequence[str]
    """The names that the answer's column may have."""
    unnamed: Sequence[str] = ("prediction",)
    """The columns after the id, in a table with no header."""
    text_field: str = ""
    """The field of a question's text, if a record may give that in place of an id."""
    plain: Callable[[Item, Any], Any] | None = None
    """For speed: the answer for the value under an id, if `reader` would give it with no warning. Otherwise None."""
    roles: Sequence[Role] = ()
    """The parts of an answer that a sender may choose a field for."""

    @property
    def parts(self) -> Sequence[Role]:
        """`roles`, or else one role made from `names`."""
        if self.roles:
            return self.roles
        sure = [name for name in self.names if name in PREDICTION_NAMES] or self.names[:1]
        return [Role("answer", sure, [name for name in self.names if name not in sure], takes=lambda *_: True)]


def read_answers(
    path: Path,
    questions: Dataset,
    form: AnswerFormat,
    *,
    wanted: Sequence[str] | None = None,
    others: Mapping[str, Collection[str]] | None,
    limits: Limits,
) -> tuple[dict[str, Any], tuple[Problem, ...]]:
    """Answers by id, and the warnings. `wanted` are the ids that count, if not all do."""
    return answers_and_reading(path, questions, form, wanted=wanted, others=others, limits=limits)[:2]


def answers_and_reading(
    path: Path,
    questions: Dataset,
    form: AnswerFormat,
    *,
    wanted: Sequence[str] | None = None,
    others: Mapping[str, Collection[str]] | None,
    limits: Limits,
    fields: Fields = (),
) -> tuple[dict[str, Any], tuple[Problem, ...], Reading]:
    finder = Finder(questions, form.text_field)
    chosen = dict(selectors(fields, ["id", *(role.name for role in form.parts)]))

    def read(member: Member, report: Report) -> FileAnswers:
        return _File(finder, form, dict(chosen), limits, report).read(member)

    # The values of `others` are asked for only if the file has unknown ids, so a caller may load them lazily.
    related = others or {}
    found, notes = choose_file(attempts(path, limits.predictions_bytes, limits, read), questions, related)
    report = found.report
    if found.unknown:
        message = f"The file has {counted(len(found.unknown), 'id')} that no question here has"
        origin = origin_of(found.unknown, related)
        report.warn("unknown", f"{message}: {examples(found.unknown)}.{origin} Such answers are ignored.")
    ids = still_owed(questions.by_id if wanted is None else wanted, found.answers or found.matched)
    missing = [key for key in ids if key not in found.matched]
    if len(missing) == len(ids):
        report.error("none count", "The file answers only questions that do not count for this entry.")
    elif missing:
        message = f"There is no answer to {len(missing):,} of the {counted(len(ids), 'question')}: {examples(missing)}."
        report.warn("missing", f"{message} An unanswered question counts as wrong.")
    return found.answers, (*report.finish(), *notes), Reading(found.fields)


def first_answers(answers: Mapping[str, Any]) -> list[list[str]]:
    """The first few ids and their answers, as short texts to show the sender."""

    def shown(answer: Any) -> str:
        if isinstance(answer, dict):
            return "; ".join(f"{name}: {shortened(part)}" for name, part in answer.items())
        return shortened(answer)

    return [[shortened(key), shown(answer)] for key, answer in islice(answers.items(), EXAMPLES)]


def limited_text(value: Any, what: str, limits: Limits) -> str:
    text = as_text(value, what)
    if len(text) > limits.answer_characters:
        message = f"The {what} has {len(text):,} characters, and the limit is {limits.answer_characters:,}."
        raise Fault(f"long {what}", message)
    return text


class _File:
    """One file, from its records to its answers."""

    def __init__(
        self, finder: Finder, form: AnswerFormat, chosen: dict[str, Selector], limits: Limits, report: Report
    ) -> None:
        self.finder, self.form, self.chosen, self.limits, self.report = finder, form, chosen, limits, report
        self.keys = (*ID_NAMES[:1], *filter(None, [form.text_field]), *ID_NAMES[1:])
        self.answers: dict[str, Any] = {}
        self.entries: list[Match] = []
        self.unknown: dict[str, None] = {}
        self.first: list[Record] = []
        self.id_was_chosen = "id" in chosen

    def read(self, member: Member) -> FileAnswers:
        answers, entries, report = self.answers, self.entries, self.report
        self._match(member)
        if current_rules():
            self._check_keys()
        if not (entries or self.unknown or answers):
            report.finish()
            raise Unrelated("The file holds no answers.")
        fields = Decision(self.form.parts, entries, self.chosen, report).settle() if current_rules() else {}
        if entries and not (answers or fields) and current_rules() and entries[0][1].in_table:
            raise Unrelated(f"The table has no column that could be the answer. Name it {quote(self.form.names[0])}.")
        answer_of = self.form.reader(entries, report)
        repeated = False
        for item, record in entries:
            try:
                answer = answer_of(item, record)
                if answers.setdefault(item.id, answer) != answer:
                    repeated = True
                    raise Fault("repeated id", f"{quote(item.id)} is repeated with different answers. Keep one.")
            except Fault as fault:
                report.fault(fault, record.where)
        if repeated and "answer" in fields:
            ask_for_run(entries, fields["answer"])
        matched = {*answers, *(item.id for item, _ in entries)}
        return FileAnswers(answers, matched, self.unknown, report, self._id_field() | fields)

    def _layout(self) -> Layout:
        form, finder = self.form, self.finder

        def unnamed(cells: list[str]) -> Sequence[str]:
            return ("id", *form.unnamed) if len(cells) == 1 + len(form.unnamed) and finder.knows(cells[0]) else ()

        named = {role: [each.path, each.root] for role, each in self.chosen.items()}
        needed = [named.get("id", self.keys), named.get("answer", form.names)]
        columns = Columns(needed, unnamed, current_rules(), ("id", *form.unnamed))
        shortcut = None if self.chosen else _shortcut(form, finder.questions, self.answers)
        marks = (*self.keys, "doc", *named.get("id", ()))
        return Layout(columns, marks, "prediction", self.limits.answer_characters, shortcut, finder.knows)

    def _match(self, member: Member) -> None:
        entries, limits, chosen = self.entries, self.limits, self.chosen
        most_entries = MOST_REPEATS * len(self.finder.questions) + SPARE_ENTRIES
        most_strays = most_entries + SPARE_STRAYS if current_rules() else limits.answer_records
        layout = self._layout()
        if layout.shortcut and is_plain_object(member, layout.shortcut, limits):
            return
        self.answers.clear()  # The quick way may have given up halfway.
        for number, record in enumerate(records_in(member, layout, limits, self.report)):
            if number == limits.answer_records:
                raise BadInput(f"The file has over {limits.answer_records:,} records, which is the limit.")
            if len(entries) > most_entries:
                raise BadInput("The file answers the same questions many times over. Keep one answer to each.")
            if number - len(entries) > most_strays:
                raise BadInput(
                    f"Over {most_strays:,} of the file's records are for no question here. "
                    "Check that it is for this track, and keep only this track's answers."
                )
            if number < FIRST_RECORDS:
                self.first.append(record)
                if number == 0 and current_rules():
                    # A known tool's log brings its own choice of fields, which the sender's overrides.
                    chosen.update(dict(selectors(logs.log_fields(record), ("id", "answer"))) | chosen)
            try:
                if "id" in chosen:
                    record = self._with_chosen_id(record)
                elif "doc" in record.fields and record.has(logs.HARNESS_RESPONSES):
                    record = logs.from_harness(record, self.keys)
                found = self.finder.find(record)
            except Fault as fault:
                self.report.fault(fault, record.where)
                continue
            if isinstance(found, str):
                self.unknown[found] = None
            else:
                entries.append((found, record))

    def _with_chosen_id(self, record: Record) -> Record:
        fields = record.fields | {"id": self.chosen["id"].of(record)}
        return Record(fields, record.place, record.in_table, record.source)

    def _check_keys(self) -> None:
        matched = dict.fromkeys([*self.answers, *(item.id for item, _ in self.entries)])
        if not matched and not self.report.has("two keys", "ambiguous key", "no doc id"):
            ask_for_id(self.first, self.finder)
        elif matched and self.first and "id" not in self.chosen:
            refuse_two_ids(self.first, self.finder)
        if not matched and not self.unknown and self.first and self.first[0].in_table:
            wanted = self.chosen["id"].path if "id" in self.chosen else "id"
            has = examples(self.first[0].spelt())
            needs = f"The header has {has}. It needs a column named {quote(wanted)}."
            cause = f"The column {quote(wanted)} is blank." if self.first[0].has(wanted) else needs
            raise Unrelated(f"{cause} {NOT_BY_POSITION}")
        text_field = self.form.text_field
        if not (text_field and self.first and self.first[0].has(text_field)):
            self._check_numbering(matched)
        refuse_other_questions(self.entries, self.finder.questions)

    def _check_numbering(self, matched: Collection[str]) -> None:
        questions = self.finder.questions
        if self.unknown:
            refuse_row_numbers(questions, matched, self.unknown)
            return
        cause, likely = like_row_numbers(questions, matched, indexed=any(each.indexed for each in self.first))
        if likely and not self.id_was_chosen:
            in_doc = self.first and self.first[0].has("doc")
            path = self._id_field().get("id", "doc.id" if in_doc else "id")
            advice = "Give each answer with its question's own id, or say that these numbers are the ids."
            raise undecided(f"{cause} {advice}", [candidate("id", path, matched)], contested=True)
        if cause:
            self.report.warn("numbered", f"{cause} The numbers are read as ids. {NOT_BY_POSITION}")

    def _id_field(self) -> dict[str, str]:
        if "id" in self.chosen:
            return {"id": self.chosen["id"].path}
        spelt = {field_name(name): name for record in self.first[:1] for name in record.spelt()}
        return next(({"id": spelt[name]} for name in map(field_name, self.keys) if name in spelt), {})


def _shortcut(form: AnswerFormat, questions: Dataset, answers: dict[str, Any]) -> Callable[[str, Any], bool] | None:
    """Puts plain answers straight into `answers`. A repeated id is left to the reader, which compares the two."""
    plain, items = form.plain, questions.by_id
    if plain is None:
        return None

    def take(key: str, value: Any) -> bool:
        item = items.get(key)
        if item is None or key in answers or (answer := plain(item, value)) is None:
            return False
        answers[key] = answer
        return True

    return take
