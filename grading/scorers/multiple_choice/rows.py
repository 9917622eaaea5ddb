"""Multiple-choice rows to items and back."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from grading.datasets import Item
from grading.reading.records import Record, is_list
from grading.reading.report import Fault, Report, quote
from grading.reading.sources import Layout
from grading.reading.tables import Columns
from grading.scorers.choices import MOST_CHOICES, letters
from grading.scorers.choices import rows as shared
from grading.scorers.choices.keys import Keys
from grading.scorers.rows import ROLES, cluster_of, id_of, passage_of

STEM_NAMES = (*shared.STEM_NAMES, "ctx")
CHOICE_NAMES = (*shared.CHOICE_NAMES, "endings")
CONTEXT_NAMES = ("context", "passage", "article", "flores_passage")


def _one_question_each(records: Iterator[Record], report: Report) -> Iterator[Record]:
    """RACE has an id only for each article, so a question's is that, a hyphen, and its index from 0."""
    asked: Counter[str] = Counter()
    for record in records:
        try:
            if record.has("article") and record.has("questions"):
                yield from _questions_of(record)
                continue
            if record.has("article") and not record.has("id") and (article := record.key("example_id")):
                record.fields["id"] = f"{article}-{asked[article]}"
                asked[article] += 1
            yield record
        except Fault as fault:
            report.fault(fault, record.where)


def _questions_of(article: Record) -> Iterator[Record]:
    lists = {"question": article.listed("questions"), "options": article.listed("options")}
    if article.has("answers"):
        lists["answer"] = article.listed("answers")
    if len(set(map(len, lists.values()))) > 1:
        raise Fault("parallel lists", 'The article\'s "questions", "options" and "answers" differ in length.')
    common = {name: value for name, value in article.spelt().items() if not isinstance(value, list)}
    for index, values in enumerate(zip(*lists.values(), strict=True)):
        key = {"id": f"{article.key('id')}-{index}"} if article.has("id") else {}
        yield Record.of_object(common | key | dict(zip(lists, values, strict=True)), article.place)


LAYOUT = Layout(
    Columns([STEM_NAMES]),
    (*STEM_NAMES, "article"),
    roles={
        **ROLES,
        "question": STEM_NAMES,
        "context": CONTEXT_NAMES,
        "choices": CHOICE_NAMES,
        "answer": (*shared.KEY_NAMES, *shared.POSITION_NAMES),
    },
    numbered=True,
    rows=_one_question_each,
)


def items_of(record: Record, report: Report, *, labelled: bool, keys: Keys | None = None) -> Iterator[tuple[Item, str]]:
    key = id_of(record)
    stem, context = shared.stem_of(record, key, report, STEM_NAMES), passage_of(record, CONTEXT_NAMES)
    # MMLU-Pro lists one choice for a few questions. A lone text is more likely several that were not told apart.
    fewest = 1 if any(is_list(record.get(name)) for name in CHOICE_NAMES) else 2
    labels, texts, _ = shared.choices_of(record, CHOICE_NAMES, range(fewest, MOST_CHOICES + 1))
    if len(texts) == 1:
        report.warn("one choice", f"The question {quote(key)} has only one choice.", record.where)
    label = {"answer": shared.answer_key(record, key, labels, texts, keys or Keys(), report)} if labelled else {}
    # Belebele's translations of a passage have the address of its source in common.
    source = record.key("link") if record.has("flores_passage") else ""
    cluster = record.key("cluster") or source or cluster_of(context.get("passage", "")) or key
    yield Item(key, {"stem": stem, "labels": labels, "choices": texts}, label, cluster, context=context), record.where


def row_of(item: Item) -> dict[str, Any]:
    asked, passage = item.question, item.context.get("passage", "")
    row = {"id": item.id, **({"context": passage} if passage else {})}
    row |= {"question": asked["stem"], "choices": asked["choices"]}
    if asked["labels"] != letters(len(asked["choices"])):
        row["choice_labels"] = asked["labels"]
    if item.label and item.cluster != (cluster_of(passage) or item.id):
        row["cluster"] = item.cluster
    return row | {name: value for name, value in item.slices.items() if name not in row} | dict(item.label)
