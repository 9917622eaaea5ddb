"""What reading any predictions involves: the right file, each answer to its question, and what is missing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from grading.datasets import Dataset, Item
from grading.limits import Limits
from grading.problems import BadInput, Problem, warning
from grading.reading import logs
from grading.reading.archives import Member
from grading.reading.deciding import Decision
from grading.reading.fields import Fields, Reading, Selector, Undecided, candidate, selectors, undecided
from grading.reading.keys import ID_NAMES, NOT_BY_POSITION, Finder
from grading.reading.logs import HARNESS_RESPONSES as HARNESS_RESPONSES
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
from grading.reading.rules import careful
from grading.reading.sources import (
    Attempt,
    Layout,
    attempts,
    is_plain_object,
    nothing_usable,
    records_in,
    several_candidates,
)
from grading.reading.tables import Columns

PREDICTION_NAMES = ("prediction", "predictions", "predicted_answer", "pred", "predicted", "prediction_text")
STRAY_SHARE = 0.01
MOST_REPEATS = 3
SPARE_ENTRIES = 10_000
SPARE_STRAYS = 200_000
SAMPLED_IDS = 100

Match = tuple[Item, Record]
"""A question, and the record that answers it."""
AnswerOf = Callable[[Item, Record], Any]


@dataclass(frozen=True)
class AnswerFormat:
    """How one scorer's answers are written.

    `reader` sees all of a file's entries first, since one may settle how another is read. What it returns gives an
    entry's answer in the normal form, or raises `Fault`. `names` are those that the answer's column may have, and
    `unnamed` the columns after the id in a table with no header. `plain` is only for speed: it gives the answer for a
    value under an id that `reader` would take without remark, and None for any other. `roles` are the parts of an
    answer that a sender may choose a field for.
    """

    reader: Callable[[Sequence[Match], Report], AnswerOf]
    names: Sequence[str]
    unnamed: Sequence[str] = ("prediction",)
    text_field: str = ""
    plain: Callable[[Item, Any], Any] | None = None
    roles: Sequence[Role] = ()

    @property
    def parts(self) -> Sequence[Role]:
        if self.roles:
            return self.roles
        sure = [name for name in self.names if name in PREDICTION_NAMES] or self.names[:1]
        return [Role("answer", sure, [name for name in self.names if name not in sure], takes=lambda *_: True)]


@dataclass(frozen=True)
class _Reading:
    answers: dict[str, Any]
    matched: set[str]
    unknown: dict[str, None]
    report: Report
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_strays(self) -> bool:
        return len(self.unknown) > STRAY_SHARE * len(self.matched)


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

    def read(member: Member, report: Report) -> _Reading:
        return _File(finder, form, dict(chosen), limits, report).read(member)

    made = attempts(path, limits.predictions_bytes, limits, read)
    # Its values are asked for only if the file has unknown ids, so a caller may load them lazily.
    related = others or {}
    reading, notes = _choose(made, questions, related)
    report = reading.report
    if reading.unknown:
        message = f"The file has {counted(len(reading.unknown), 'id')} that no question here has"
        home = _home(reading.unknown, related)
        report.warn("unknown", f"{message}: {examples(reading.unknown)}.{home} Such answers are ignored.")
    ids = still_owed(questions.by_id if wanted is None else wanted, reading.answers or reading.matched)
    missing = [key for key in ids if key not in reading.matched]
    if len(missing) == len(ids):
        report.error("none count", "The file answers only questions that do not count for this entry.")
    elif missing:
        message = f"There is no answer to {len(missing):,} of the {counted(len(ids), 'question')}: {examples(missing)}."
        report.warn("missing", f"{message} An unanswered question counts as wrong.")
    return reading.answers, (*report.finish(), *notes), Reading(reading.fields)


def first_answers(answers: Mapping[str, Any]) -> list[list[str]]:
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

    def read(self, member: Member) -> _Reading:
        answers, entries, report = self.answers, self.entries, self.report
        self._match(member)
        if careful():
            self._check_keys()
        if not (entries or self.unknown or answers):
            report.finish()
            raise Unrelated("The file holds no answers.")
        fields = Decision(self.form.parts, entries, self.chosen, report).settle() if careful() else {}
        if entries and not (answers or fields) and careful() and entries[0][1].in_table:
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
        return _Reading(answers, matched, self.unknown, report, self._id_field() | fields)

    def _layout(self) -> Layout:
        form, finder = self.form, self.finder

        def unnamed(cells: list[str]) -> Sequence[str]:
            return ("id", *form.unnamed) if len(cells) == 1 + len(form.unnamed) and finder.knows(cells[0]) else ()

        named = {role: [each.path, each.root] for role, each in self.chosen.items()}
        needed = [named.get("id", self.keys), named.get("answer", form.names)]
        columns = Columns(needed, unnamed, careful(), ("id", *form.unnamed))
        shortcut = None if self.chosen else _shortcut(form, finder.questions, self.answers)
        marks = (*self.keys, "doc", *named.get("id", ()))
        return Layout(columns, marks, "prediction", self.limits.answer_characters, shortcut, finder.knows)

    def _match(self, member: Member) -> None:
        entries, limits, chosen = self.entries, self.limits, self.chosen
        most_entries = MOST_REPEATS * len(self.finder.questions) + SPARE_ENTRIES
        most_strays = most_entries + SPARE_STRAYS if careful() else limits.answer_records
        layout = self._layout()
        if layout.shortcut and is_plain_object(member, layout.shortcut, limits):
            return
        self.answers.clear()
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
            if number < SAMPLED_IDS:
                self.first.append(record)
                if not number and careful():
                    chosen.update(dict(selectors(logs.log_fields(record), ("id", "answer"))) | chosen)
            try:
                if "id" in chosen:
                    record = self._with_chosen_id(record)
                elif "doc" in record.fields and record.has(HARNESS_RESPONSES):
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
    """Puts plain answers straight into `answers`. An id that comes again goes the long way, and is compared."""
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


def _choose(
    made: list[Attempt[_Reading]], questions: Dataset, related: Mapping[str, Collection[str]]
) -> tuple[_Reading, list[Problem]]:
    read = [each.result for each in made if each.result]
    matching = [each for each in read if each.matched]
    if not matching or any(isinstance(each.refusal, Undecided) and each.refusal.contested for each in made):
        raise nothing_usable([_refused(each, questions, related) for each in made])
    # A copy of the questions has the right ids and no answers.
    matching = [each for each in matching if each.answers] or matching
    ours = [each for each in matching if not _is_for_another_set(each, matching, related)] or matching
    if len(ours) > 1:
        raise several_candidates([each.report.member for each in ours])
    chosen = ours[0]
    broken = [each.name for each in made if each.refusal and not isinstance(each.refusal, Unrelated)]
    passed_over = [each.report.member for each in matching if each is not chosen] + broken
    note = f"The answers were read from {quote(chosen.report.member)}, and not from {examples(passed_over)}."
    return chosen, [warning(note)] if passed_over else []


def _is_for_another_set(reading: _Reading, rivals: list[_Reading], related: Mapping[str, Collection[str]]) -> bool:
    """Sets may share ids, as EXAMS's two test sets do. A file for the other one gives itself away by the rest."""
    if not reading.has_strays:
        return False
    stray = next(iter(reading.unknown))
    if any(stray in ids and {*reading.matched, *reading.unknown}.issubset(ids) for ids in related.values()):
        return True
    return any(not rival.has_strays and len(rival.matched) >= len(reading.matched) for rival in rivals)


def _refused(made: Attempt[_Reading], questions: Dataset, related: Mapping[str, Collection[str]]) -> Attempt[_Reading]:
    if not made.result:
        return made
    unknown, report = made.result.unknown, made.result.report
    home = _home(unknown, related) or f" The ids here look like {quote(questions.items[0].id)}."
    message = f"No id in the file matches a question here. It has {counted(len(unknown), 'id')}: {examples(unknown)}."
    report.error("no match", f"{message}{home} Check that it is for this track.")
    return Attempt(made.name, refusal=BadInput(report.problems()))


def _home(unknown: Collection[str], related: Mapping[str, Collection[str]]) -> str:
    """A sentence that names the set which these ids come from, if most come from one."""
    # A caller may answer `in` without loading a set, so only the likeliest is gone through.
    sample = list(unknown)[:: len(unknown) // SAMPLED_IDS + 1]
    hits = {name: sum(key in ids for key in sample) for name, ids in related.items()}
    name = max(hits, key=hits.__getitem__, default="")
    shared = len(set(unknown).intersection(related[name])) if name and hits[name] else 0
    if not shared or shared * 2 < len(unknown):
        return ""
    return f" {'These' if shared == len(unknown) else 'Most of these'} are the ids of {name}."
