"""EXAMS's rows to items and back: the official form, the hub's parallel lists, and a spreadsheet's columns."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from grading.datasets import Item
from grading.reading.keys import ID_NAMES
from grading.reading.records import Record, as_number
from grading.reading.report import Report
from grading.reading.sources import Layout
from grading.reading.tables import Columns
from grading.scorers.choices import LETTERS
from grading.scorers.choices.keys import Keys
from grading.scorers.choices.rows import (
    CHOICE_NAMES,
    KEY_NAMES,
    POSITION_NAMES,
    STEM_NAMES,
    answer_key,
    choices_of,
    nested_in,
    stem_of,
)
from grading.scorers.exams.names import slices_of
from grading.scorers.rows import ROLES, id_of, passage_of

LAYOUT = Layout(
    Columns([ID_NAMES, STEM_NAMES]),
    STEM_NAMES,
    roles={**ROLES, "question": STEM_NAMES, "choices": CHOICE_NAMES, "answer": (*KEY_NAMES, *POSITION_NAMES)},
    numbered=True,
)
_NEEDS_CARE = re.compile(r"\\(?:u0000|u[dD]|\\)")
_LABELS = [list(LETTERS[:count]) for count in (4, 5, 3)]


def official_item(line: str) -> Item | None:
    """For speed: what `items_of` gives for a sound line in the official form. None for any other line."""
    try:
        row = from_json(line, cache_strings="keys")
        key, asked, answer, info = row["id"], row["question"], row["answerKey"], row["info"]
        stem, grade, subject, language = asked["stem"], info["grade"], info["subject"], info["language"]
        labels, texts = [each["label"] for each in asked["choices"]], [each["text"] for each in asked["choices"]]
        if not (key == key.strip() and key and stem.strip() and "".join(texts) and type(grade) is int):
            return None
        subject, language = subject.strip(), language.strip()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    quotes = line.count('"')
    if "\\" in line:
        quotes = 0 if _NEEDS_CARE.search(line) else quotes - line.count('\\"')
    # The official form has 14 strings, and 4 more for each choice. An extra or repeated field would add quotes.
    if quotes != 28 + 8 * len(labels) or labels not in _LABELS or answer not in labels:
        return None
    question = {
        "stem": stem,
        "labels": labels,
        "choices": texts,
        "grade": grade,
        "subject": subject,
        "language": language,
    }
    return Item(key, question, {"answer": answer}, key, slices_of(language, subject)) if 0 <= grade < 100 else None


def items_of(record: Record, report: Report, *, labelled: bool, keys: Keys | None = None) -> Iterator[tuple[Item, str]]:
    key = id_of(record)
    stem = stem_of(record, key, report)
    labels, texts, paragraphs = choices_of(record)
    info = nested_in(record, "info") or record
    language, subject = info.text("language", "lang", "info.language"), info.text("subject", "info.subject")
    question = {
        "stem": stem,
        "labels": labels,
        "choices": texts,
        "grade": _grade(info.key("grade", "info.grade")),
        "subject": subject.strip(),
        "language": language.strip(),
    }
    item = Item(
        id=key,
        question=question,
        label={"answer": answer_key(record, key, labels, texts, keys or Keys(), report)} if labelled else {},
        cluster=record.key("cluster") or key,
        slices=slices_of(language.strip(), subject.strip()),
        context=passage_of(record) | ({"paragraphs": paragraphs} if any(paragraphs) else {}),
    )
    yield item, record.where


def row_of(item: Item) -> dict[str, Any]:
    question = item.question
    pairs = zip(question["choices"], question["labels"], strict=True)
    choices = [{"text": text, "label": label} for text, label in pairs]
    for choice, paragraph in zip(choices, item.context.get("paragraphs", ()), strict=False):
        choice["para"] = paragraph
    row: dict[str, Any] = {"id": item.id, "question": {"stem": question["stem"], "choices": choices}}
    if "passage" in item.context:
        row["context"] = item.context["passage"]
    if item.label:
        row["answerKey"] = item.label["answer"]
    row["info"] = {name: question[name] for name in ("grade", "subject", "language")}
    if item.label and item.cluster != item.id:
        row["cluster"] = item.cluster
    return row


def _grade(text: str) -> int | str | None:
    number = as_number(text)
    return int(number) if number is not None and 0 <= number < 100 and number % 1 == 0 else text or None
