"""HotpotQA's rows to items and back: the official pairs, and the hub's parallel lists."""

from collections.abc import Iterator
from typing import Any

from grading.datasets import Item
from grading.reading.records import Record, as_number, as_text, whole
from grading.reading.report import Fault, Report, quote
from grading.reading.sources import Layout
from grading.reading.tables import Columns
from grading.scorers.rows import ROLES, id_of

SLICES = ("type", "level")
LAYOUT = Layout(Columns([["question"]]), ["question"], roles=ROLES, numbered=True)


def items_of(record: Record, report: Report, *, labelled: bool) -> Iterator[tuple[Item, str]]:
    key = id_of(record)
    documents = [
        [title, [as_text(each, "sentence") for each in (sentences if isinstance(sentences, list) else [sentences])]]
        for title, sentences in _titled(record, "context", "sentences")
    ]
    question = {"question": record.required("question")}
    label: dict[str, Any] = {}
    if labelled:
        if not record.key("answer"):
            raise Fault("no answer", 'The question has no "answer". A dataset needs its labels.')
        if not (facts := facts_in(record, "supporting_facts")):
            raise Fault("no facts", 'The question has no "supporting_facts". For answers alone, choose another task.')
        label = {"answer": record.key("answer"), "supporting_facts": facts}
    yield Item(key, question, label, record.key("cluster") or key, context={"documents": documents}), record.where


def facts_in(record: Record, name: str) -> list[list[Any]]:
    facts: dict[tuple[str, int], None] = {}
    for title, given in _titled(record, name, "sent_id"):
        number = as_number(given)
        if number is None or not isinstance(whole(number), int):
            raise Fault("fact", f"A supporting fact needs a sentence's number, and {quote(title)} has {quote(given)}.")
        facts[title, int(number)] = None
    return list(map(list, facts))


def _titled(record: Record, name: str, part: str) -> list[tuple[str, Any]]:
    """Pairs of a title and something, which may be given as objects, or as one object of two lists."""
    pairs = []
    for entry in record.listed(name):
        if isinstance(entry, dict):
            inner = record.child(entry, quote(name))
            titles, parts = inner.get("title"), inner.get(part)
            both = isinstance(titles, list) and isinstance(parts, list) and len(titles) == len(parts)
            found = list(zip(titles, parts, strict=True)) if both else [(titles, parts)]
        else:
            found = [tuple(entry) if isinstance(entry, list) else (entry,)]
        for pair in found:
            if len(pair) != 2 or None in pair or isinstance(pair[0], list | dict):
                raise Fault(
                    f"shape of {name}", f'{quote(name)} must be a list of pairs: a "title" and its {quote(part)}.'
                )
            pairs.append((as_text(pair[0], "title"), pair[1]))
    return pairs


def row_of(item: Item) -> dict[str, Any]:
    row = {"_id": item.id, **item.question, "context": item.context.get("documents", []), **item.label}
    if item.label and item.cluster != item.id:
        row["cluster"] = item.cluster
    return row | {name: value for name, value in item.slices.items() if name not in row}
