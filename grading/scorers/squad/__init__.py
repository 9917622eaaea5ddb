"""SQuAD 1.1 and 2.0, and the sets in its shape: exact match and F1 for a piece of a passage.

An item's `question` has `question`, and its `context` has `passage` and `title`. Its `label` has the list
`references`, which is empty if there is no answer, and otherwise their `starts` too. `Dataset.about` has `version`. An
answer is a text, and a blank one says that there is no answer.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from grading.datasets import Dataset, Item
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput
from grading.reading.answers import AnswerFormat, AnswerOf, Match
from grading.reading.fields import Fields
from grading.reading.report import Report
from grading.scorers import base, languages
from grading.scorers.lexical import overlap_f1
from grading.scorers.squad.paragraphs import ANSWERABLE, LAYOUT, WITH_UNANSWERABLE, Reader, document_of, with_answerable
from grading.scorers.squad.runner import SquadRunner
from grading.scorers.texts import ANSWER, ANSWER_NAMES, TextScorer, answer_reader
from grading.scorers.writing import json_lines

NO_ANSWER = "(no answer)"
FEWEST_TO_EXPECT_A_BLANK = 20
DATASET_HELP = """\
SQuAD's JSON (`data`, `paragraphs`, `context`, `qas`), as XQuAD, MLQA and TyDi QA's gold passages have it too. Or rows
with `id`, `context`, `question` and `answers`, as on the Hugging Face hub.

A question with no answers is unanswerable, and the set is then scored as SQuAD 2.0 is.
"""
PREDICTIONS_HELP = """\
One JSON object that maps each question's id to a piece of its passage:

```json
{{"first-id": "a few words"{blank}}}
```

{note}A question that is left out scores 0.

A list of records, JSON Lines, and a CSV or TSV table, each with `id` and `prediction` or `prediction_text`, are read
too, packed or not.
"""


class SquadScorer(TextScorer):
    name = "squad"
    title = "Spans of a passage (SQuAD, XQuAD, MLQA)"
    suffix = ".json"
    dataset_help = DATASET_HELP
    options = (
        base.Option(
            "language",
            "Language",
            "",
            "A code such as \"zh\", for MLQA's rules. Leave it empty for SQuAD's English rules. A question that names "
            'its own language is scored by that, unless this is "squad".',
        ),
    )
    unset_language = languages.EACH
    explains_context = True
    publishes_digits = True
    layout = LAYOUT
    runner = SquadRunner()
    starter = Path(__file__).with_name("starter.py")

    def signature(self) -> str:
        return f"squad:1|norm:{self.rules}"

    def metrics(self, dataset: Dataset) -> tuple[base.Metric, ...]:
        return base.Metric("f1", "F1", "graded"), base.Metric("exact_match", "Exact match", "binary")

    def read_dataset(self, path: Path, limits: Limits = DEFAULT_LIMITS, fields: Fields = ()) -> base.DatasetReading:
        reader = Reader(labelled=True)
        read = self._read_rows(path, reader, limits, fields)
        if not any(item.label["references"] for item in read.dataset.items):
            raise BadInput('No question has "answers". A dataset needs its labels.')
        return replace(read, dataset=reader.versioned(read.dataset))

    def read_questions(self, path: Path, limits: Limits = DEFAULT_LIMITS) -> Dataset:
        reader = Reader(labelled=False)
        return reader.versioned(self._read_rows(path, reader, limits, ()).dataset)

    def write_dataset(self, dataset: Dataset, out: IO[bytes]) -> None:
        out.writelines(json_lines([document_of(dataset)]))

    def answer_format(self, questions: Dataset, limits: Limits) -> AnswerFormat:
        reader = _reader_with_blanks if questions.about["version"] == WITH_UNANSWERABLE else answer_reader
        return AnswerFormat(partial(reader, limits=limits), (*ANSWER_NAMES, "answer"), roles=[ANSWER])

    def predictions_help(self, questions: Dataset) -> str:
        if questions.about["version"] != WITH_UNANSWERABLE:
            return PREDICTIONS_HELP.format(blank="", note="")
        note = "Some passages do not answer their question: say so with an empty text. "
        return PREDICTIONS_HELP.format(blank=', "second-id": ""', note=note)

    def score(self, dataset: Dataset, answers: base.Answers) -> base.ItemScores:
        f1, exact = np.zeros(len(dataset)), np.zeros(len(dataset))
        is_version_2 = dataset.about["version"] == WITH_UNANSWERABLE
        for row, item in enumerate(dataset.items):
            if (answer := answers.get(item.id)) is None:
                continue
            tokens = self.tokenizer(item)
            given, references = tokens(answer), list(map(tokens, item.label["references"]))
            if empty_is_right := is_version_2 or not references:
                references = list(filter(None, references)) or [[]]
            exact[row] = given in references
            overlap = max(overlap_f1(Counter(given), Counter(each)) for each in references)
            f1[row] = max(overlap, exact[row]) if empty_is_right else overlap
        return {"f1": f1, "exact_match": exact}

    def dimensions_with(self, columns: Sequence[str]) -> tuple[base.Dimension, ...]:
        found = super().dimensions_with(columns)
        return tuple(replace(each, label="Kind of question") if each.key == ANSWERABLE else each for each in found)

    def relabelled(self, item: Item, label: Mapping[str, Any]) -> Item:
        changed = super().relabelled(item, label)
        return with_answerable(changed) if ANSWERABLE in item.slices else changed

    def explain(self, item: Item, answer: Any) -> base.Explanation:
        return base.Explanation(
            question=item.question["question"],
            expected=tuple(dict.fromkeys(item.label["references"] or [NO_ANSWER])) if item.label else (),
            given="" if answer is None else answer or NO_ANSWER,
            passage=item.context.get("passage", ""),
        )


def _reader_with_blanks(entries: Sequence[Match], report: Report, *, limits: Limits) -> AnswerOf:
    given = (record.get(*ANSWER_NAMES, "answer") for _, record in entries)
    if len(entries) >= FEWEST_TO_EXPECT_A_BLANK and all(each not in (None, []) and str(each).strip() for each in given):
        advice = 'Only an empty text says "no answer": no word does, and "no_answer_probability" is not read.'
        report.warn("no blank", f"No answer is blank, and some of this set's questions have no answer. {advice}")
    return answer_reader(entries, report, limits=limits)
