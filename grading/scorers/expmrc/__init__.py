"""ExpMRC: an answer, and the evidence for it from the passage.

`Dataset.about` has `version`, and `task`: "span" or "choice". An item's `question` has `question`, and for multiple
choice `options` (their texts; the letters run from A). Its `context` has `passage`, and for spans `title`. Its `label`
has the lists `answers` and `evidences`, and for spans `starts`. An answer is `{"answer": text, "evidence": text}`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import numpy as np

from grading.datasets import Dataset, Item
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput, Unavailable
from grading.reading.answers import PREDICTION_NAMES, AnswerFormat, AnswerOf, Match, limited_text
from grading.reading.fields import Fields
from grading.reading.records import Record, field_name, whole
from grading.reading.report import Fault, Report, quote
from grading.reading.roles import Role, is_single
from grading.reading.rules import current_rules
from grading.scorers import base
from grading.scorers.choices import LETTERS, describe_labels
from grading.scorers.choices.fields import ChoiceFields
from grading.scorers.expmrc.articles import document_of, read_articles
from grading.scorers.expmrc.punkt import HOW_TO_GET, check_punkt, find_punkt, punkt_present
from grading.scorers.expmrc.runner import ExpMRCRunner
from grading.scorers.expmrc.tokens import Tokenizer, load_tokenizer, pieces
from grading.scorers.rows import RowScorer
from grading.scorers.writing import json_by_id, json_lines

ANSWER_NAMES = (*PREDICTION_NAMES, "answer")
EVIDENCE_NAMES = ("predicted_evidence", "evidence", "evidence_text")
MOST_CHARACTERS = 20_000
MOST_SENTENCES = 400
DATASET_HELP = """\
One JSON object as ExpMRC has it, with `version` and `data`. It may be packed with gzip, zip or tar.

- Span answers, in SQuAD's shape: each of an article's `paragraphs` has `context` and `qas`, and each question has `id`,
  `question`, `answers` (each with `text`) and `evidences`.
- Multiple choice: an article has `id`, `article`, and the parallel lists `questions`, `options`, `answers` (letters)
  and `evidences`.
"""
PREDICTIONS_HELP = """\
One JSON object that maps each question's id to its answer and evidence:

```json
{{"{key}": {{"answer": "{answer}", "evidence": "The part of the passage that supports it."}}}}
```

{note}

A list of records, JSON Lines, and a CSV or TSV table, each with `id`, `answer` and `evidence`, are read too, plain or
packed with gzip, zip or tar. One archive may hold a file for each track. An unanswered question scores 0.
"""


class ExpMRCScorer(RowScorer):
    name = "expmrc"
    title = "Answers with evidence (ExpMRC)"
    suffix = ".json"
    dataset_help = DATASET_HELP
    publishes_digits = True
    contrasts = (("answer", "evidence_f1"),)
    explains_context = True
    runner = ExpMRCRunner()
    starter = Path(__file__).with_name("starter.py")
    command = f"{__name__}.command:app"
    checks = {"punkt": check_punkt}

    def pinned_settings(self) -> dict[str, Any]:
        return self.settings | {"punkt": self.settings.get("punkt", punkt_present())}

    def signature(self) -> str:
        return f"expmrc:1|nltk:{version('nltk')}|punkt:{'english' if self._punkt_model() else 'none'}"

    def _punkt_model(self) -> Path | None:
        pinned = self.settings.get("punkt")
        model = None if pinned is False else find_punkt()
        if pinned and not model:
            raise Unavailable(f"This track is scored with NLTK's English Punkt model, which is not here. {HOW_TO_GET}")
        return model

    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self._punkt_model())

    def warm_up(self) -> None:
        self._tokenizer().tokens("NLTK compiles its patterns. It does so once.")

    def metrics(self, dataset: Dataset) -> tuple[base.Metric, ...]:
        answer = base.Metric("answer", "Answer F1", "graded")
        if _is_choice(dataset):
            answer = base.Metric("answer", "Answer accuracy", "binary")
        return (
            base.Metric("overall_f1", "Overall F1", "graded"),
            answer,
            base.Metric("evidence_f1", "Evidence F1", "graded"),
        )

    def read_dataset(self, path: Path, limits: Limits = DEFAULT_LIMITS, fields: Fields = ()) -> base.DatasetReading:
        return read_articles(path, limits, labelled=True, fields=fields)

    def read_questions(self, path: Path, limits: Limits = DEFAULT_LIMITS) -> Dataset:
        return read_articles(path, limits, labelled=False).dataset

    def write_dataset(self, dataset: Dataset, out: IO[bytes]) -> None:
        out.writelines(json_lines([document_of(dataset)]))

    def answer_format(self, questions: Dataset, limits: Limits) -> AnswerFormat:
        reader = partial(_answer_reader, choice=_is_choice(questions), limits=limits)
        answer = Role("answer", PREDICTION_NAMES, ["answer"], takes=is_single)
        if _is_choice(questions):
            fields = ChoiceFields(
                lambda item: LETTERS[: len(item.question["options"])], lambda item: item.question["options"]
            )
            answer = replace(answer, could_be=fields.could_be)
        roles = [answer, Role("evidence", EVIDENCE_NAMES[:1], EVIDENCE_NAMES[1:])]
        return AnswerFormat(reader, ("answer", *PREDICTION_NAMES), unnamed=("answer", "evidence"), roles=roles)

    def predictions_help(self, questions: Dataset) -> str:
        if _is_choice(questions):
            note = (
                "The answer is a capital letter. A question's id is its article's id, a hyphen, and its index from 0."
            )
            return PREDICTIONS_HELP.format(key="article-0", answer="B", note=note)
        return PREDICTIONS_HELP.format(key="first-id", answer="a few words", note="Both are pieces of the passage.")

    def example_predictions(self, questions: Dataset) -> tuple[str, bytes]:
        answer = {"answer": "A" if _is_choice(questions) else "your answer", "evidence": "your evidence"}
        return "predictions.json", json_by_id((item.id, answer) for item in questions.items)

    def score(self, dataset: Dataset, answers: base.Answers) -> base.ItemScores:
        f1, choice = self._tokenizer().f1, _is_choice(dataset)
        answer, evidence = np.zeros(len(dataset)), np.zeros(len(dataset))
        for index, item in enumerate(dataset.items):
            if (given := answers.get(item.id)) is not None:
                expected = item.label["answers"]
                answer[index] = given["answer"] in expected if choice else f1(given["answer"], expected)
                evidence[index] = f1(given["evidence"], item.label["evidences"])
        return {"overall_f1": answer * evidence, "answer": answer, "evidence_f1": evidence}

    def relabelled(self, item: Item, label: Mapping[str, Any]) -> Item:
        if "starts" in item.label and label.get("answers", item.label["answers"]) != item.label["answers"]:
            kept = dict(zip(item.label["answers"], item.label["starts"], strict=True))
            passage = item.context.get("passage", "")
            label = {**label, "starts": [kept.get(text, passage.find(text)) for text in label["answers"]]}
        return super().relabelled(item, label)

    def explain(self, item: Item, answer: Any) -> base.Explanation:
        options = zip(LETTERS, item.question.get("options", ()), strict=False)
        choices = {letter: f"{letter}. {text}" for letter, text in options}
        given = answer or {"answer": "", "evidence": ""}
        return base.Explanation(
            question=item.question["question"],
            expected=tuple(dict.fromkeys(choices.get(each, each) for each in item.label.get("answers", ()))),
            given=choices.get(given["answer"], given["answer"]),
            choices=tuple(choices.values()),
            passage=item.context.get("passage", ""),
            evidence=given["evidence"],
            expected_evidence=tuple(dict.fromkeys(item.label.get("evidences", ()))),
        )


def _is_choice(dataset: Dataset) -> bool:
    return dataset.about.get("task") == "choice"


def _refuse_far_too_much(entries: Sequence[Match]) -> None:
    """Scoring takes time for each sentence. The allowance is the whole file's, so one runaway answer does no harm."""
    answered = len({item.id for item, _ in entries})
    characters, sentences = 1_000_000 + MOST_CHARACTERS * answered, 50_000 + MOST_SENTENCES * answered
    names = list(map(field_name, (*ANSWER_NAMES, *EVIDENCE_NAMES)))
    for text in (value for _, record in entries for value in map(record.fields.get, names) if isinstance(value, str)):
        characters, sentences = characters - len(text), sentences - pieces(text)
        if characters < 0 or sentences < 0:
            raise BadInput(
                f"The answers and evidence are far longer than any passage: over {MOST_CHARACTERS:,} characters or "
                f"{MOST_SENTENCES} sentences for each question. Give only the piece of the passage that is meant."
            )


def _answer_reader(entries: Sequence[Match], report: Report, *, choice: bool, limits: Limits) -> AnswerOf:
    if current_rules():
        _refuse_far_too_much(entries)

    def answer_of(item: Item, record: Record) -> dict[str, str]:
        if not record.has(*ANSWER_NAMES):
            raise Fault("no answer", 'The record has no "answer".')
        if not record.has(*EVIDENCE_NAMES):
            raise Fault("no evidence", 'The record has no "evidence". Give an empty one if the system cites none.')
        answer = limited_text(record.get(*ANSWER_NAMES), "answer", limits).strip()
        if whole(given := record.get(*ANSWER_NAMES)) is not given:
            message = f"The number {given} counts as that text, as in the official script, and not as {whole(given)}."
            report.warn("whole", message, record.where)
        if choice and answer not in (letters := list(LETTERS[: len(item.question["options"])])):
            message = (
                f"{quote(answer)} is not a choice of question {quote(item.id)}, which has {describe_labels(letters)}."
            )
            report.warn("no choice", f"{message} Only the capital letter counts, so it is wrong.", record.where)
        evidence = limited_text(record.get(*EVIDENCE_NAMES), "evidence", limits)
        return {"answer": answer, "evidence": evidence.strip()}

    return answer_of
