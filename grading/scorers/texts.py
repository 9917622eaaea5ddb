"""What the tasks share whose answers are short texts: reading them and their references, and the language's rules."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from grading.datasets import Dataset, Item
from grading.limits import Limits
from grading.problems import Problem
from grading.reading.answers import PREDICTION_NAMES, AnswerOf, Match, limited_text
from grading.reading.logs import HARNESS_RESPONSES
from grading.reading.records import Record, as_number, as_text, field_name, is_printed, literal, unpacked, whole
from grading.reading.report import Fault, Report
from grading.reading.roles import Role
from grading.reading.rules import current_rules
from grading.scorers import languages
from grading.scorers.lexical import Tokenizer
from grading.scorers.rows import RowScorer

FLOAT = re.compile(r"(?:-?\d{1,15}\.\d+)?", re.ASCII)

ANSWER_NAMES = (*PREDICTION_NAMES, "model_answer", "output", "response", HARNESS_RESPONSES)
ANSWER = Role(
    "answer",
    (*PREDICTION_NAMES, "model_answer", HARNESS_RESPONSES),
    ("output", "response", "answer"),
    is_reference=lambda value: isinstance(value, list) or (isinstance(value, str) and is_printed(value)),
)


def reference_texts(value: Any, record: Record) -> list[str]:
    """References, which may be a printed list, or an object as the hub keeps SQuAD's and TriviaQA's."""
    if isinstance(value, str) and is_printed(value):
        value = literal(value, "answer")
    if isinstance(value, dict):
        inner = record.child(value, "the references")
        if not inner.has("text", "value", "aliases"):
            raise Fault("references", "The references are an object. Say which part: --dataset-field answer=PATH")
        value = [each for name in ("text", "value", "aliases") for each in inner.listed(name)]
    return [as_text(whole(each), "answer") for each in (value if isinstance(value, list) else [value])]


def start_of(given: Any) -> int:
    """A reference's place in its passage, or -1 if the file gives no usable one."""
    start = as_number(given)
    return int(start) if start is not None and 0 <= start < 2**31 else -1


def answer_reader(entries: Sequence[Match], report: Report, *, limits: Limits) -> AnswerOf:
    # "answer" is where the references are kept. It is the prediction only as plain text, in a file with no other.
    has_predictions = any(record.has(*ANSWER_NAMES) for _, record in entries)
    names = ANSWER_NAMES if has_predictions else ("answer",)
    if not has_predictions and any(isinstance(record.fields.get("answer"), str) for _, record in entries):
        report.warn("answer", 'There is no "prediction", so "answer" is read as the system\'s answer.')

    used = [name for name in names if entries and entries[0][1].has(name)][:1]
    cells = [record.fields.get(field_name(name)) for _, record in entries for name in used]
    # A language model may write one answer that looks printed. If most do, a script printed its values.
    mostly_printed = 2 * sum(isinstance(cell, str) and is_printed(cell) for cell in cells) > len(entries)
    # A table has only text, so "1871.0" is taken for a float only if its whole column is of floats.
    all_floats = current_rules() and all(isinstance(cell, str) and FLOAT.fullmatch(cell) for cell in cells)
    if current_rules() and len(cells) > 1 and all((as_number(cell) or 0) % 1 for cell in cells):
        report.warn("fractions", "Every answer is a number with decimals. Check that they are answers, and not scores.")

    def answer_of(item: Item, record: Record) -> str:
        value = record.get(*names)
        if isinstance(value, str) and mostly_printed:
            value = literal(value, record.spelling(used[0]))
        elif record.in_table and isinstance(value, str) and value.lstrip().startswith(("['", '["')):
            value = unpacked(value)
        if not record.has(*names) or (isinstance(value, list) and not has_predictions):
            raise Fault("no answer", 'The record has no "prediction". References in the file are ignored.')
        if isinstance(value, list):
            value = value[0] if value else ""
        if all_floats and record.in_table and str(value).endswith(".0") and FLOAT.fullmatch(value):
            value = float(value)
        if current_rules() and whole(value) is not value:
            message = f"The number {value} is read as {whole(value)}. To keep its decimals, write it as text."
            report.warn("whole", message, record.where)
            value = whole(value)
        return limited_text(value, "prediction", limits).strip()

    return answer_of


class TextScorer(RowScorer):
    """A subclass has the option `language`. An item's `label` has the list `references`."""

    slice_fields = ("language",)
    unset_language: ClassVar[str]
    """The `language` to use if the option is left blank."""

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        self.language = languages.checked_language(self.settings["language"]) or self.unset_language

    def tokenizer(self, item: Item) -> Tokenizer:
        return languages.tokenizer(languages.language_of(item, self.language))

    def settings_for(self, dataset: Dataset) -> dict[str, Any]:
        settings = {key: value for key, value in self.settings.items() if key != "item_languages"}
        found = sorted({languages.language_of(item, self.language) for item in dataset.items})
        return settings if found == self._languages(settings) else settings | {"item_languages": found}

    def _languages(self, settings: Mapping[str, Any]) -> list[str]:
        return settings.get("item_languages") or [languages.SQUAD if self.language == languages.EACH else self.language]

    @property
    def rules(self) -> str:
        """The rules of all the items, for the signature."""
        return languages.describe(self._languages(self.settings))

    def cautions(self, dataset: Dataset) -> tuple[Problem, ...]:
        """None for an organiser who asked for SQuAD's own rules by name."""
        asked = languages.code_of(self.settings["language"]) == languages.SQUAD
        return () if asked else languages.unsuited(dataset, self.language)
