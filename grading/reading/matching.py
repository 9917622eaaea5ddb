"""Whether a file's keys can be trusted: not shifted, not in two fields, and not several runs in one."""

import json
from collections.abc import Collection, Sequence
from itertools import islice

from grading.datasets import Dataset, Item
from grading.problems import BadInput
from grading.reading.fields import Candidate, candidate, named, undecided, values_at
from grading.reading.keys import ID_NAMES, Finder, loose
from grading.reading.paths import leaves
from grading.reading.records import Record, whole
from grading.reading.report import examples, quote

MOST_RUNS = 6
COMPARED = 30
SHORTEST_TEXT = 10


def refuse_row_numbers(questions: Dataset, matched: Collection[str], unknown: Collection[str]) -> None:
    """Row numbers that fit some ids by chance would give each answer to another question."""
    keys = [key.removesuffix(".0") for key in (*unknown, *matched)]
    if len(matched) == len(questions) or not all(key.isdecimal() and len(key) < 10 for key in keys):
        return
    numbers = set(map(int, keys))
    first = min(numbers)
    if first in (0, 1) and len(numbers) > 1 and max(numbers) - first + 1 == len(numbers):
        raise BadInput(
            f"The file numbers its answers from {first}, by position, and the questions' ids are other ones: the first "
            f"is {quote(questions.items[0].id)}. Give each answer with its question's own id."
        )


def like_row_numbers(questions: Dataset, keys: Collection[str], *, indexed: bool) -> tuple[str, bool]:
    """For keys that all match ids: why they may be row numbers anyway (or blank), and whether that is likely."""
    first = next((at for at in (0, 1) if str(at) in keys), None)
    if first is None or len(keys) < 2:
        return "", False
    counted = list(map(str, range(first, first + len(keys))))
    ids = list(islice(questions.by_id, len(keys) + 1))
    if first and ids == ["0", *counted] and set(keys) == set(counted):
        cause = f"The file counts from 1 to {len(keys)} and the questions from 0, so each answer may be one place off."
        return cause, len(ids) < len(questions)
    if list(keys) == counted != ids[: len(keys)]:
        return f"The file counts from {first}, as row numbers do, and the questions' ids run {examples(ids)}.", indexed
    return "", False


def _questions_named(path: str, records: Sequence[Record], finder: Finder) -> list[str | None]:
    values = (whole(value) for value in values_at(path, records))
    found = (finder.named(str(value).strip()) if type(value) in (str, int) else [] for value in values)
    return [items[0].id if items else None for items in found]


def ask_for_id(records: Sequence[Record], finder: Finder) -> None:
    """No key matched. Raises `Undecided` if another field holds the questions' ids."""
    fitting = []
    for path in leaves(records):
        if 2 * len(set(_questions_named(path, records, finder)) - {None}) > len(records):
            fitting.append(candidate("id", path, values_at(path, records)))
    if fitting:
        names = named(each.path for each in fitting[:4])
        raise undecided(f"No field is plainly the id. It could be: {names}. Say which.", fitting)


def refuse_two_ids(records: Sequence[Record], finder: Finder) -> None:
    """Raises `Undecided` if two fields name different questions, as a row's number in "id" beside a "qid" does."""
    paths = [records[0].spelling(name) for name in ID_NAMES if records[0].has(name)]
    found = [_questions_named(path, records, finder) for path in paths] if len(paths) > 1 else []
    rivals = [
        path
        for path, own in zip(paths[1:], found[1:], strict=False)
        if 2 * len(set(own) - {None}) > len(records) and any(a and a != b for a, b in zip(own, found[0], strict=True))
    ]
    if rivals:
        candidates = [candidate("id", path, values_at(path, records)) for path in (paths[0], *rivals)]
        cause = f"{quote(paths[0])} and {quote(rivals[0])} could both be the id, and they disagree. Say which."
        raise undecided(cause, candidates, contested=True)


def refuse_other_questions(entries: Sequence[tuple[Item, Record]], questions: Dataset) -> None:
    """Refuse records that hold the text of another question than their id's: the set was numbered in another order."""

    def texts(item: Item) -> set[str]:
        return {each.strip() for each in item.question.values() if isinstance(each, str) and len(each) >= SHORTEST_TEXT}

    sample = entries[:: len(entries) // COMPARED + 1]
    records = [record for _, record in sample]
    if all(len(record.fields) <= 2 for record in records):
        return
    owners = {text: item for item in questions.items for text in texts(item)}
    for path in leaves(records):
        values = (value.strip() if isinstance(value, str) else "" for value in values_at(path, records))
        copies = [(item, text) for (item, _), text in zip(sample, values, strict=True) if text in owners]
        if 2 * len(copies) <= len(sample):
            continue
        for item, text in copies:
            if loose(text) not in map(loose, texts(item)):
                raise BadInput(
                    f"The record with the id {quote(item.id)} has the {quote(path)} of question "
                    f"{quote(owners[text].id)}, so the file numbers the questions in another order than this set does. "
                    "Give each answer with its question's own id."
                )


def ask_for_run(entries: Sequence[tuple[Item, Record]], path: str) -> None:
    """Ids are repeated with different answers. Raises `Undecided` if one field tells whole runs apart."""
    questions = len({item.id for item, _ in entries})
    records = [record for _, record in entries]
    for name in records[0].spelt():
        values = [record.spelt().get(name) for record in records]
        if not (name.isascii() and name.isidentifier() and all(type(value) in (str, int) for value in values)):
            continue
        runs = list(dict.fromkeys(values))
        distinct = len({(item.id, value) for (item, _), value in zip(entries, values, strict=True)})
        whole_runs = len(runs) * questions == len(entries) == distinct
        if 1 < len(runs) <= MOST_RUNS and whole_runs and name != path and all(str(run).isprintable() for run in runs):
            candidates: list[Candidate] = []
            for run in runs:
                test = f"{name}=='{run}'" if str(run) == run and "'" not in str(run) else f"{name}==`{json.dumps(run)}`"
                own = [record for record, value in zip(records, values, strict=True) if value == run]
                chosen = f"{test} && ({path})" if "||" in path else f"{test} && {path}"
                candidates.append(candidate("answer", chosen, values_at(path, own[:3])))
            cause = f"Each question is answered once for each {quote(name)}: {', '.join(map(quote, runs))}. Say which."
            raise undecided(cause, candidates, contested=True)
