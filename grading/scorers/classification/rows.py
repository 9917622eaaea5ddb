"""Labelled texts to items and back, and the classes that a file has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from grading.datasets import Dataset, Item
from grading.problems import BadInput, warning
from grading.reading.fields import candidate, undecided
from grading.reading.items import FLAG
from grading.reading.records import Record
from grading.reading.report import EXAMPLES, Fault, Report, examples, quote
from grading.reading.sources import Layout
from grading.reading.spellings import splits
from grading.reading.tables import Columns
from grading.scorers.base import DatasetReading
from grading.scorers.classification.classes import class_name, spelling
from grading.scorers.rows import ROLES, cluster_of, id_of, passage_of

TEXT_NAMES = ("question", "hypothesis", "claim", "statement", "sentence2", "text", "sentence")
CONTEXT_NAMES = ("context", "passage", "premise", "sentence1")
LABEL_NAMES = ("label", "answer", "gold_label", "class", "final_decision")
LAYOUT = Layout(
    Columns([TEXT_NAMES]),
    TEXT_NAMES,
    roles={**ROLES, "question": TEXT_NAMES, "context": CONTEXT_NAMES, "answer": LABEL_NAMES},
    numbered=True,
)
# Each entry's scores hold three numbers for every item and class.
MOST_CLASSES, MOST_CELLS = 500, 10_000_000


@dataclass
class Reader:
    """Reads one file's questions, and notes the `classes` that its rows list."""

    labelled: bool
    listed: dict[str, None] = field(default_factory=dict)

    def __call__(self, record: Record, report: Report) -> Iterator[tuple[Item, str]]:
        key = id_of(record)
        listed = list(filter(None, map(class_name, record.listed("classes"))))
        self.listed |= dict.fromkeys(listed)
        question, context = {"question": record.required(*TEXT_NAMES)}, passage_of(record, CONTEXT_NAMES)
        label = {"answer": _label(record, listed)} if self.labelled else {}
        cluster = record.key("cluster") or cluster_of(context.get("passage", "")) or key
        yield Item(key, question, label, cluster, context=context), record.where

    def with_classes(self, read: DatasetReading) -> DatasetReading:
        """Labels that differ only in case or spacing are one class."""
        items = read.dataset.items
        counts = Counter(item.label["answer"] for item in items if item.label)
        spelt: dict[str, str] = {}
        for name in (*self.listed, *(name for name, _ in counts.most_common())):
            spelt.setdefault(spelling(name), name)
        # Sorted, since the order in which they occur would give the first labels away.
        classes = sorted(spelt.values())
        if len(classes) < 2:
            raise BadInput(f"There is only one class, or none: {examples(classes)}. A dataset needs its labels.")
        if len(classes) > (most := min(MOST_CLASSES, max(MOST_CELLS // len(items), 2))):
            advice = "If its answers are free text, choose another task."
            raise BadInput(f"There are {len(classes):,} classes, and a set of this size may have {most:,}. {advice}")
        remarks = [
            warning(f"{quote(name)} is counted as a class. If it marks items with no label, remove those.")
            for name in ("-1", "-")
            if name in classes and len(classes) > 2
        ]
        remarks += map(warning, islice(splits(classes, "classes"), EXAMPLES))
        if rare := [name for name, count in counts.items() if count == 1 and len(items) > 50 * len(classes)]:
            remarks.append(warning(f"Only one item has the label {examples(rare)}. Each class weighs the same in F1."))
        if self.labelled:
            items = tuple(replace(each, label={"answer": spelt[spelling(each.label["answer"])]}) for each in items)
        dataset = Dataset(items, {**read.dataset.about, "classes": classes})
        return replace(read, dataset=dataset, warnings=(*read.warnings, *remarks))


def _label(record: Record, listed: Sequence[str]) -> str:
    present = list(filter(record.has, LABEL_NAMES))
    if len(present) > 1 and len({spelling(class_name(record.get(name))) for name in present[:2]}) > 1:
        found = [candidate("answer", record.spelling(name), [record.get(name)]) for name in present]
        cause = f"{quote(found[0].path)} and {quote(found[1].path)} could both be the label, and they differ."
        raise undecided(cause, found, flag=FLAG)
    if not (label := class_name(record.get(*LABEL_NAMES))):
        raise Fault("no answer", 'The question has no "label". A dataset needs its labels.')
    if listed and spelling(label) not in map(spelling, listed):
        raise Fault("unlisted", f"The label {quote(label)} is not one of the classes: {examples(listed)}.")
    return label


def row_of(item: Item, classes: Sequence[str]) -> dict[str, Any]:
    passage = item.context.get("passage", "")
    row = {"id": item.id, **({"context": passage} if passage else {}), **item.question, "classes": classes}
    if item.label:
        row["label"] = item.label["answer"]
        if item.cluster != (cluster_of(passage) or item.id):
            row["cluster"] = item.cluster
    return row | {name: value for name, value in item.slices.items() if name not in row}
