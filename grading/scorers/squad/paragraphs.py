"""SQuAD's nested JSON and the hub's rows, to items and back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, repeat
from typing import Any

from grading.datasets import Dataset, Item
from grading.reading.records import Record, field_name
from grading.reading.report import Fault, Report, quote
from grading.reading.sources import Layout
from grading.reading.tables import Columns
from grading.scorers.languages import CODES
from grading.scorers.rows import ROLES, cluster_of, id_of, passage_of
from grading.scorers.texts import reference_texts, start_of

ALL_ANSWERABLE, WITH_UNANSWERABLE = "1.1", "v2.0"
ANSWERABLE = "answerable"
LEVELS = ("data", "paragraphs", "qas")
ANSWER_NAMES = ("answers", "answer", "answers.text", "answer_text")
CONTEXT_NAMES = ("context", "passage", "paragraph")
TYDI_ID = re.compile(r"([a-z]+)--?\d{6,}-\d+")


def _questions_in(records: Iterator[Record], report: Report) -> Iterator[Record]:
    for record in records:
        if record.in_table or not record.has(*LEVELS):
            yield record
            continue
        for row in _flattened(record.spelt(), {}, report, record.where):
            key = row.get("id")
            yield Record.of_object(row, record.place if key is None else f"question {quote(key)}")


def _flattened(value: Any, outer: Mapping[str, Any], report: Report, where: str) -> Iterator[dict[str, Any]]:
    """Each question, with the fields of the paragraph, the article and the file that hold it."""
    if not isinstance(value, dict):
        report.error("shape", f"Expected an article, a paragraph or a question, and found {quote(value)}.", where)
    elif level := next((name for name in value if field_name(name) in LEVELS), None):
        shared = {name: each for name, each in value.items() if name != level and field_name(name) != "id"}
        for inner in value[level] if isinstance(value[level], list) else [value[level]]:
            yield from _flattened(inner, {**outer, **shared}, report, where)
    else:
        yield {**outer, **value}


LAYOUT = Layout(
    Columns([["question"]]),
    ("question", *LEVELS),
    roles={**ROLES, "context": CONTEXT_NAMES, "answer": ANSWER_NAMES},
    numbered=True,
    rows=_questions_in,
)


@dataclass
class Reader:
    """Reads one file's questions, and notes whether it is of version 2.0."""

    labelled: bool
    is_version_2: bool = False

    def __call__(self, record: Record, report: Report) -> Iterator[tuple[Item, str]]:
        key = id_of(record)
        if not (context := passage_of(record, CONTEXT_NAMES)):
            raise Fault("no context", 'The question has no "context".')
        version = str(record.get("version")).lstrip("vV")
        question, context = {"question": record.required("question")}, context | {"title": record.text("title")}
        label = _label(record, report) if self.labelled else {}
        unanswerable = self.labelled and not label["references"]
        if unanswerable and not (version == "2.0" or record.get("is_impossible")):
            report.warn("unanswerable", "The question has no answers, so only a blank one is right.", record.where)
        self.is_version_2 = self.is_version_2 or unanswerable or version == "2.0"
        language = record.key("language", "lang") or _language_in(key)
        cluster = record.key("cluster") or cluster_of(context["passage"])
        slices = {"language": language} if language else {}
        yield Item(key, question, label, cluster, slices, context), record.where

    def versioned(self, dataset: Dataset) -> Dataset:
        if not self.is_version_2:
            return Dataset(dataset.items, {**dataset.about, "version": ALL_ANSWERABLE})
        slices = {"slices": [ANSWERABLE, *dataset.about.get("slices", ())], "hidden_slices": [ANSWERABLE]}
        items = tuple(map(with_answerable, dataset.items)) if self.labelled else dataset.items
        return Dataset(items, {"version": WITH_UNANSWERABLE, **slices})


def _language_in(key: str) -> str:
    """TyDi QA's ids start with their language."""
    found = TYDI_ID.fullmatch(key)
    return found[1] if found and found[1] in CODES else ""


def _label(record: Record, report: Report) -> dict[str, Any]:
    impossible = record.key("is_impossible").lower() in ("true", "1")
    if not (record.has(*ANSWER_NAMES) or impossible):
        raise Fault("no answer", 'The question has no "answers". A dataset needs its labels.')
    references, starts = [], []
    further = [name for name in record.fields if re.fullmatch(r"answer\d+", name) and "answer" not in record.chosen]
    for value in (*record.listed(*ANSWER_NAMES), *(each for name in further for each in record.listed(name))):
        places = record.child(value, "an answer").listed("answer_start") if isinstance(value, dict) else []
        texts = reference_texts(value, record)
        for text, place in zip(texts, chain(places, repeat(None)), strict=False):
            if text.strip():
                references.append(text)
                starts.append(start_of(place))
    if impossible and references:
        report.warn("impossible", '"is_impossible" is set, but the question has answers. They count.', record.where)
    return {"references": references} | ({"starts": starts} if starts else {})


def with_answerable(item: Item) -> Item:
    return replace(
        item, slices={**item.slices, ANSWERABLE: "Has an answer" if item.label["references"] else "No answer"}
    )


def document_of(dataset: Dataset) -> dict[str, Any]:
    version = dataset.about["version"]
    data = [
        {
            "title": title,
            "paragraphs": [
                {"context": passage, "qas": [_question(item, version) for item in asked]}
                for passage, asked in groupby(items, lambda item: item.context.get("passage", ""))
            ],
        }
        for title, items in groupby(dataset.items, lambda item: item.context.get("title", ""))
    ]
    return {"version": version, "data": data}


def _question(item: Item, version: str) -> dict[str, Any]:
    row = {"id": item.id, **item.question}
    if "language" in item.slices:
        row["language"] = item.slices["language"]
    if item.label:
        passage, references = item.context.get("passage", ""), item.label["references"]
        row["answers"] = list(_spans(passage, references, item.label.get("starts", ())))
        if version == WITH_UNANSWERABLE:
            row["is_impossible"] = not references
        if item.cluster != cluster_of(passage):
            row["cluster"] = item.cluster
    return row


def _spans(passage: str, references: Sequence[str], starts: Sequence[int]) -> Iterator[dict[str, Any]]:
    """A reference that was corrected, or came with no `answer_start`, gets that of its first occurrence."""
    for text, start in zip(references, chain(starts, repeat(-1)), strict=False):
        fits = start >= 0 and passage.startswith(text, start)
        yield {"text": text, "answer_start": start if fits else passage.find(text)}
