"""What the multiple-choice tasks share.

An item's `question` has `stem`, and the parallel lists `labels` and `choices` (their texts). Its `label` has `answer`.
An answer is the chosen label, or "" for one that is no choice.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from grading.datasets import Dataset, Item
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput, warning
from grading.reading.answers import AnswerFormat, AnswerOf, Match
from grading.reading.fields import Fields
from grading.reading.report import Report
from grading.scorers import base
from grading.scorers.choices import BEYOND, NO_CHOICE, Rule, built_in_rule
from grading.scorers.choices.fields import ChoiceFields
from grading.scorers.choices.keys import Keys
from grading.scorers.choices.reader import COLUMN_NAMES, ChoiceReader, plain_choice
from grading.scorers.rows import RowScorer
from grading.scorers.writing import json_by_id

ACCURACY = base.Metric("accuracy", "Accuracy", "binary")
NONE_FOUND = base.Metric("no_choice", "No choice found (%)", "note")
PATTERN = base.Option(
    "pattern",
    "Pattern for free text",
    "",
    r"A regular expression whose first group is the choice, such as answer is \(?([A-J])\)?. Its first match counts. "
    "Leave it empty for the built-in rule.",
    earlier="",
)
PREDICTIONS_HELP = """\
One JSON object that maps each question's id to a letter, or to a score for each choice:

```json
{"first-id": "B", "second-id": [0.1, 0.2, 0.6, 0.1]}
```

Scores may be probabilities or logits, and the first largest is the answer. Do not pad negative logits with zeros.

A list of records such as `{"id": "first-id", "answer_key": "B"}`, JSON Lines, a CSV or TSV table with the columns `id`
and `prediction`, and lm-evaluation-harness's `--log_samples` file are read too, plain or packed with gzip, zip or tar.
An unanswered question counts as wrong.
"""
BUILT_IN_HELP = """
A language model's own text will do. Its choice is a bare one (`**B**`, `B. plum`), a choice's exact text, or the last
answer that it states ("The answer is (B)"). Text with no choice, or with two at once, is wrong.
"""
PATTERN_HELP = """
A language model's own text will do. Its choice is the first group of this pattern's first match, and text with no match
is wrong:

    {}
"""


def none_found(given: Sequence[Any]) -> NDArray[np.float64]:
    """The values of `NONE_FOUND`, for each item's answer or None."""
    values = {None: np.nan, NO_CHOICE: 100.0}
    return np.fromiter(map(values.get, given, repeat(0.0)), np.float64, len(given))


class ChoiceScorer(RowScorer):
    """A subclass offers the option `PATTERN`, and its `items_of` takes `keys`."""

    item_of_line: ClassVar[Any] = None
    """Only for speed: from a line of the usual form to its item."""

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        if self.settings["pattern"]:
            from grading.scorers.choices.pattern import check_pattern

            check_pattern(self.settings["pattern"])
            if not self.reads_free_text:
                raise BadInput(
                    "A pattern is for free text, and only letters and scores count here. Drop one of the two."
                )

    @property
    def reads_free_text(self) -> bool:
        return True

    @property
    def pattern_signature(self) -> str:
        return f"|pattern:{self.settings['pattern']}" if self.settings["pattern"] else ""

    def metrics(self, dataset: Dataset) -> tuple[base.Metric, ...]:
        return (ACCURACY, NONE_FOUND) if self.reads_free_text else (ACCURACY,)

    def read_dataset(self, path: Path, limits: Limits = DEFAULT_LIMITS, fields: Fields = ()) -> base.DatasetReading:
        items_of: Callable[..., Any] = partial(self.items_of, labelled=True)
        keys = Keys()
        try:
            read = self._read_rows(path, partial(items_of, keys=keys), limits, fields, self.item_of_line)
            if not (way := keys.better_way()):
                return read
        except BadInput:
            if not (way := keys.better_way()):
                raise
        read = self._read_rows(path, partial(items_of, keys=Keys(way)), limits, fields)
        return replace(read, warnings=(*read.warnings, warning(f"The keys are read as {way}.")))

    def answer_format(self, questions: Dataset, limits: Limits) -> AnswerFormat:
        fields = ChoiceFields(lambda item: item.question["labels"], lambda item: item.question["choices"])

        def reader(entries: Sequence[Match], report: Report) -> AnswerOf:
            return ChoiceReader(entries, report, fields.labels_of, limits, fields.texts_of, self._rule())

        return AnswerFormat(
            reader,
            COLUMN_NAMES,
            plain=lambda item, value: plain_choice(item.question["labels"], value),
            roles=[fields.role()],
        )

    def _rule(self) -> Rule | None:
        if not self.settings["pattern"]:
            return built_in_rule if self.reads_free_text else None
        from grading.scorers.choices.pattern import PatternRule

        return PatternRule(self.settings["pattern"])

    def predictions_help(self, questions: Dataset) -> str:
        if pattern := self.settings["pattern"]:
            return PREDICTIONS_HELP + PATTERN_HELP.format(pattern)
        return PREDICTIONS_HELP + BUILT_IN_HELP * self.reads_free_text

    def example_predictions(self, questions: Dataset) -> tuple[str, bytes]:
        return "predictions.json", json_by_id((item.id, item.question["labels"][0]) for item in questions.items)

    def score(self, dataset: Dataset, answers: base.Answers) -> base.ItemScores:
        given = list(map(answers.get, dataset.by_id))
        right = np.fromiter(map(operator.eq, given, dataset.labels("answer")), np.bool_, len(dataset))
        note = {"no_choice": none_found(given)} if self.reads_free_text else {}
        return {"accuracy": right.astype(np.float64), **note}

    def explain(self, item: Item, answer: Any) -> base.Explanation:
        pairs = zip(item.question["labels"], item.question["choices"], strict=True)
        choices = {label: f"{label}. {text}" for label, text in pairs}
        return base.Explanation(
            question=item.question["stem"],
            expected=tuple(choices.get(key, key) for key in item.label.values()),
            given="" if answer is None else choices.get(answer, BEYOND),
            choices=tuple(choices.values()),
            passage=item.context.get("passage", ""),
        )
