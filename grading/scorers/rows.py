"""A base class for tasks whose files have a row for each question. A task overrides only what is its own."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, ClassVar

import numpy as np

from grading.datasets import Dataset, Item
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput, BrokenScorer
from grading.reading.answers import PREDICTION_NAMES, AnswerFormat, answers_and_reading, limited_text
from grading.reading.fields import Fields, selectors
from grading.reading.items import ItemReader, items_and_reading
from grading.reading.keys import ID_NAMES
from grading.reading.owing import still_owed
from grading.reading.records import Record, as_text, field_name, whole
from grading.reading.report import Fault, Report, counted, examples
from grading.reading.rules import current_rules
from grading.reading.sources import Layout
from grading.reading.tables import Columns
from grading.scorers import base
from grading.scorers.writing import json_by_id, json_lines

PREDICTIONS_HELP = """\
One JSON object that maps each question's id to its answer:

```json
{}```

JSON Lines, and a CSV or TSV table, each with `id` and `prediction`, are read too, packed or not.
"""
ROLES = {"id": ID_NAMES, "question": ["question"], "context": ["context"], "answer": ["answer"], "cluster": ["cluster"]}


def id_of(record: Record) -> str:
    if not (key := record.key(*ID_NAMES)):
        raise Fault("no id", 'The question has no "id".')
    return key


def passage_of(record: Record, names: Sequence[str] = ("context",)) -> dict[str, Any]:
    """An item's `context`, from a text or a list of texts. A nested value is left out, or a fault if it was chosen."""
    name = next(filter(record.has, names), names[0])
    given = record.fields.get(field_name(name))
    parts = given if isinstance(given, list) else [given]
    if "context" not in record.chosen and any(isinstance(each, list | dict) for each in parts):
        return {}
    passage = "\n\n".join(as_text(each, name) for each in record.listed(name)) if parts is given else record.text(name)
    return {"passage": passage} if passage.strip() else {}


def cluster_of(passage: str) -> str:
    """Questions on one passage are not independent, so they share a cluster."""
    return hashlib.sha256(passage.encode()).hexdigest()[:16] if passage else ""


def _sliced(items_of: ItemReader, names: Sequence[str]) -> ItemReader:
    def read(record: Record, report: Report) -> Iterator[tuple[Item, str]]:
        plain = (name for name in names if type(record.fields.get(field_name(name))) in (str, int, float))
        slices = {name: value for name in plain if (value := record.key(name))}
        for item, where in items_of(record, report):
            yield replace(item, slices={**slices, **item.slices}) if slices else item, where

    return read if names else items_of


class RowScorer(base.Scorer):
    """By default a row has an `id`, a `question`, an `answer`, and perhaps a `context`, a `cluster` and its slices."""

    suffix = ".jsonl"
    dataset_help = "A table, or JSON Lines, with `id`, `question`, `answer`, and perhaps `context` and `cluster`."
    layout: ClassVar[Layout] = Layout(Columns([ID_NAMES, ["question"]]), ["question"], roles=ROLES, numbered=True)
    slice_fields: ClassVar[tuple[str, ...]] = ()
    """Fields that are sliced by where a dataset has them."""
    hidden_slices: ClassVar[tuple[str, ...]] = ()
    """Those that hint at the labels, so that participants do not get them."""
    version: ClassVar[int] = 1
    """Raise it whenever the same answers could get another score."""
    example_answer: ClassVar[Any] = "your answer"
    blank_answer: ClassVar[Any] = None
    """What an unanswered question is scored on. With None it gets the worst score, or the file is refused if a metric
    has no such thing."""

    def read_answer(self, text: str) -> Any:
        """A reference or a prediction, as a plain JSON value. Raises `Fault`."""
        return text

    def write_answer(self, answer: Any) -> str:
        """The text that `read_answer` reads as this list or object, for downloads and corrected labels."""
        raise BrokenScorer(self.name, f"read_answer() gives a {type(answer).__name__}, so it needs write_answer().")

    def score_item(self, item: Item, answer: Any) -> Mapping[str, Any]:
        """By metric key. The reference is `item.label["answer"]`."""
        raise NotImplementedError(f"{type(self).__name__} needs score_item(), or score().")

    def items_of(self, record: Record, report: Report, *, labelled: bool) -> Iterator[tuple[Item, str]]:
        key = id_of(record)
        if labelled:
            record.required("answer")
        label = {"answer": self.read_answer(record.key("answer"))} if labelled else {}
        slices = {each.key: record.text(each.key).strip() for each in self.dimensions}
        question = {"question": record.required("question")}
        yield Item(key, question, label, record.key("cluster") or key, slices, passage_of(record)), record.where

    def row_of(self, item: Item) -> dict[str, Any]:
        context = {"context": item.context["passage"]} if item.context else {}
        cluster = {"cluster": item.cluster} if item.label and item.cluster != item.id else {}
        label = dict(item.label)
        if type(self).read_answer is not RowScorer.read_answer and isinstance(label.get("answer"), list | dict):
            label["answer"] = self.write_answer(label["answer"])
        return {"id": item.id, **item.question, **context, **item.slices, **label, **cluster}

    def answer_format(self, questions: Dataset, limits: Limits) -> AnswerFormat:
        def answer_of(item: Item, record: Record) -> Any:
            if not record.has(*PREDICTION_NAMES):
                raise Fault("no answer", 'The record has no "prediction".')
            value = record.get(*PREDICTION_NAMES)
            return self.read_answer(
                limited_text(whole(value) if current_rules() else value, "prediction", limits).strip()
            )

        return AnswerFormat(lambda entries, report: answer_of, PREDICTION_NAMES)

    def signature(self) -> str:
        return "|".join([f"{self.name}:{self.version}", *(f"{k}:{v}" for k, v in sorted(self.settings.items()))])

    def read_dataset(self, path: Path, limits: Limits = DEFAULT_LIMITS, fields: Fields = ()) -> base.DatasetReading:
        return self._read_rows(path, partial(self.items_of, labelled=True), limits, fields)

    def _read_rows(
        self,
        path: Path,
        items_of: ItemReader,
        limits: Limits,
        fields: Fields,
        of_line: Callable[[str], Item | None] | None = None,
    ) -> base.DatasetReading:
        # Participants see slices, so a field that was chosen as the label must not become one.
        chosen = selectors(fields, [*self.layout.roles, "slice"]) if self.slice_fields else ()
        labels = {name for role, each in chosen if role == "answer" for name in each.names}
        names = [name for name in self.slice_fields if field_name(name) not in labels]
        read = items_and_reading(path, self.layout, _sliced(items_of, names), limits, fields, of_line)
        found = [name for name in names if any(name in item.slices for item in read.items)]
        about = {"slices": list(dict.fromkeys([*found, *read.slices]))} if found or read.slices else {}
        about |= {"hidden_slices": list(self.hidden_slices)} if self.hidden_slices else {}
        return base.DatasetReading(Dataset(read.items, about), read.warnings, read.reading)

    def read_questions(self, path: Path, limits: Limits = DEFAULT_LIMITS) -> Dataset:
        return self._read_rows(path, partial(self.items_of, labelled=False), limits, ()).dataset

    def write_dataset(self, dataset: Dataset, out: IO[bytes]) -> None:
        out.writelines(json_lines(map(self.row_of, dataset.items)))

    def read_predictions(
        self,
        path: Path,
        questions: Dataset,
        *,
        cohort: str = "",
        others: Mapping[str, Collection[str]] | None = None,
        limits: Limits = DEFAULT_LIMITS,
        fields: Fields = (),
    ) -> base.Predictions:
        form, wanted = self.answer_format(questions, limits), self.owed(questions, cohort)
        answers, warnings, reading = answers_and_reading(
            path, questions, form, wanted=wanted, others=others, limits=limits, fields=fields
        )
        owed = still_owed(wanted, answers) if self._needs_every_answer(questions) else ()
        if missing := [key for key in owed if key not in answers]:
            lacks = f"{counted(len(missing), 'question')}: {examples(missing)}"
            raise BadInput(f"This task cannot score a question without an answer, and the file has none for {lacks}.")
        return base.Predictions(answers, warnings, reading)

    def predictions_help(self, questions: Dataset) -> str:
        every = "Every question needs an answer.\n" * self._needs_every_answer(questions)
        return PREDICTIONS_HELP.format(json_by_id([("first-id", self.example_answer)]).decode()) + every

    def example_predictions(self, questions: Dataset) -> tuple[str, bytes]:
        return "predictions.json", json_by_id((item.id, self.example_answer) for item in questions.items)

    def score(self, dataset: Dataset, answers: base.Answers) -> base.ItemScores:
        given = ((item, answers.get(item.id, self.blank_answer)) for item in dataset.items)
        metrics = [each for each in self.metrics(dataset) if not each.judged]
        keys = {metric.key for metric in metrics if metric.kind != "note"}
        if self._needs_every_answer(dataset) and any(answer is None for answer in answers.values()):
            raise BrokenScorer(self.name, "read_answer() must not give None. Raise Fault to refuse an answer.")
        rows = [None if answer is None else self._scored(item, answer, keys) for item, answer in given]
        scores = {}
        for metric in metrics:
            # A number has no worst score, but such a task needs every answer, so this fills only uncounted items.
            worst = np.nan if metric.kind == "note" else float(metric.lower_is_better)
            try:
                unanswered = np.full_like(next((row.get(metric.key) for row in rows if row), 0), worst, float)
                values = np.array([unanswered if row is None else row.get(metric.key) for row in rows], float)
            except (TypeError, ValueError):
                fault = f'score_item() must give "{metric.key}" numbers, and as many for every item.'
                raise BrokenScorer(self.name, fault) from None
            scores[metric.key] = values
        return scores

    def _scored(self, item: Item, answer: Any, keys: set[str]) -> Mapping[str, Any]:
        row = self.score_item(item, answer)
        if not (isinstance(row, Mapping) and keys <= row.keys()):
            raise BrokenScorer(self.name, f"score_item() must return a dict with the keys {', '.join(sorted(keys))}.")
        return row

    def _needs_every_answer(self, questions: Dataset) -> bool:
        return self.blank_answer is None and any(m.formula or m.kind == "number" for m in self.metrics(questions))
