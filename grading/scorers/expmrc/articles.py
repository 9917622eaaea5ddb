"""ExpMRC's two shapes of dataset, to items and back."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from grading.datasets import Dataset, Item
from grading.limits import Limits
from grading.problems import BadInput
from grading.reading.fields import Fields
from grading.reading.items import items_and_reading
from grading.reading.records import Record, as_text
from grading.reading.report import Fault, Report, quote
from grading.reading.sources import Layout
from grading.scorers.base import DatasetReading
from grading.scorers.choices import LETTERS, describe_labels, find_label
from grading.scorers.rows import cluster_of
from grading.scorers.texts import start_of

LAYOUT = Layout(None, ["data"])
Placed = Iterator[tuple[Item, str]]


def read_articles(path: Path, limits: Limits, *, labelled: bool, fields: Fields = ()) -> DatasetReading:
    versions: list[str] = []

    def items_of(record: Record, report: Report) -> Placed:
        versions.append(record.text("version"))
        for number, value in enumerate(record.listed("data"), 1):
            try:
                article = record.child(value, "an article")
                article.place = f"article {number}"
                read = _span_items if article.has("paragraphs") else _choice_items
                yield from read(article, report, labelled)
            except Fault as fault:
                report.fault(fault, f"article {number}")

    read = items_and_reading(path, LAYOUT, items_of, limits, fields)
    items = read.items
    tasks = {"choice" if "options" in item.question else "span" for item in items}
    if len(tasks) > 1:
        raise BadInput("The file mixes span and multiple-choice questions. Make a track for each.")
    if labelled and not any(item.label["answers"] for item in items):
        raise BadInput('No question has "answers". A dataset needs its labels.')
    return DatasetReading(Dataset(items, {"version": max(versions), "task": tasks.pop()}), read.warnings, read.reading)


def _span_items(article: Record, report: Report, labelled: bool) -> Placed:
    for value in article.listed("paragraphs"):
        paragraph = article.child(value, "a paragraph")
        context = {"passage": paragraph.required("context"), "title": article.text("title")}
        cluster = cluster_of(context["passage"])
        for entry in paragraph.listed("qas"):
            where = article.where
            try:
                question = paragraph.child(entry, "a question")
                if not (key := question.key("id")):
                    raise Fault("no id", 'A question has no "id".')
                where = f"question {quote(key)}"
                label = _span_label(question, report, where) if labelled else {}
                yield Item(key, {"question": question.required("question")}, label, cluster, context=context), where
            except Fault as fault:
                report.fault(fault, where)


def _span_label(question: Record, report: Report, where: str) -> dict[str, Any]:
    given = [each if isinstance(each, dict) else {"text": each} for each in question.listed("answers")]
    answers = [question.child(each, "an answer") for each in given]
    return {
        "answers": _references([answer.get("text") for answer in answers], "answer", report, where),
        "starts": [start_of(answer.get("answer_start")) for answer in answers],
        "evidences": _references(question.listed("evidences"), "evidence", report, where),
    }


def _choice_items(article: Record, report: Report, labelled: bool) -> Placed:
    if not article.has("questions"):
        raise Fault("shape", 'An article needs "paragraphs" (span answers) or "questions" (multiple choice).')
    if not (name := article.key("id")):
        raise Fault("no id", 'The article has no "id".')
    context = {"passage": article.required("article")}
    cluster = cluster_of(context["passage"])
    questions, options, answers = (article.listed(each) for each in ("questions", "options", "answers"))
    if labelled and questions and not answers:
        raise Fault("no key", 'The article has no "answers". A dataset needs its labels.')
    evidences = article.listed("evidences") or [[]] * len(questions)
    parallel = {"options": options} | ({"answers": answers, "evidences": evidences} if labelled else {})
    for what, values in parallel.items():
        if len(values) != len(questions):
            raise Fault(f"lists {what}", f'The article has {len(questions)} "questions" and {len(values)} "{what}".')
    for index, text in enumerate(questions):
        key = f"{name}-{index}"
        where = f"question {quote(key)}"
        if not isinstance(options[index], list) or not 2 <= len(options[index]) <= len(LETTERS):
            raise Fault("options", f"The {where} needs a list of 2 to {len(LETTERS)} options.")
        texts = [as_text(option, "options") for option in options[index]]
        label = {}
        if labelled:
            cited = evidences[index] if isinstance(evidences[index], list) else [evidences[index]]
            label = {
                "answers": [_key(as_text(answers[index], "answers"), LETTERS[: len(texts)], report, where)],
                "evidences": _references(cited, "evidence", report, where),
            }
        question = {"question": as_text(text, "questions"), "options": texts}
        yield Item(key, question, label, cluster, context=context), where


def _key(given: str, letters: str, report: Report, where: str) -> str:
    if not given.strip():
        raise Fault("no key", f"The {where} has no answer. A dataset needs its labels.")
    if letter := find_label(given.strip(), list(letters)):
        return letter
    message = f"The key {quote(given)} matches no choice, of {describe_labels(letters)}. It is wrong for everyone."
    report.warn("bad key", message, where)
    return given


def _references(values: list[Any], what: str, report: Report, where: str) -> list[str]:
    texts = [as_text(value, what) for value in values]
    if not texts:
        report.warn(f"no {what}", f"There is no reference {what}, so every {what} scores 0.", where)
    elif not all(map(str.strip, texts)):
        report.warn(f"empty {what}", f"A reference {what} is empty, so an empty {what} gets full marks.", where)
    return texts


def document_of(dataset: Dataset) -> dict[str, Any]:
    if dataset.about["task"] == "choice":
        articles = groupby(dataset.items, lambda item: item.id.rpartition("-")[0])
        data = [_choice_article(name, list(items)) for name, items in articles]
    else:
        data = [
            {"title": title, "paragraphs": [_paragraph(list(each)) for _, each in groupby(items, lambda i: i.cluster)]}
            for title, items in groupby(dataset.items, lambda item: item.context.get("title", ""))
        ]
    return {"version": dataset.about["version"], "data": data}


def _paragraph(items: Sequence[Item]) -> dict[str, Any]:
    questions = []
    for item in items:
        question = {"id": item.id, "question": item.question["question"]}
        if item.label:
            spans = zip(item.label["answers"], item.label["starts"], strict=True)
            question["answers"] = [{"text": text, "answer_start": start} for text, start in spans]
            question["evidences"] = item.label["evidences"]
        questions.append(question)
    return {"context": items[0].context.get("passage", ""), "qas": questions}


def _choice_article(name: str, items: Sequence[Item]) -> dict[str, Any]:
    article = {
        "id": name,
        "article": items[0].context.get("passage", ""),
        "questions": [item.question["question"] for item in items],
        "options": [item.question["options"] for item in items],
    }
    if items[0].label:
        article["answers"] = [item.label["answers"][0] for item in items]
        if any(item.label["evidences"] for item in items):
            article["evidences"] = [item.label["evidences"] for item in items]
    return article
