"""How a checkpoint answers from a passage: with a span, or in a language model's own words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grading.bundles.questions import Question, questions_of
from grading.bundles.runners.passages import PassageRunner
from grading.datasets import Dataset
from grading.scorers.squad.paragraphs import WITH_UNANSWERABLE


@dataclass(frozen=True)
class PerhapsUnanswerable(Question):
    """A question of a set in which some have no answer, so that a model may abstain."""


class SquadRunner(PassageRunner):
    def questions(self, dataset: Dataset) -> list[Question]:
        kind = PerhapsUnanswerable if dataset.about["version"] == WITH_UNANSWERABLE else Question
        return [kind(**vars(each)) for each in questions_of(dataset)]

    def predict(self, model: Any, questions: Sequence[Question], settings: Mapping[str, Any]) -> str:
        found = self.answers(model, questions, settings, may_abstain=isinstance(questions[0], PerhapsUnanswerable))
        return json.dumps({question.id: answer for question, (answer, _) in zip(questions, found, strict=True)})

    def advice(self, dataset: Dataset) -> str:
        return 'If the text does not say, reply "unanswerable".' * (dataset.about["version"] == WITH_UNANSWERABLE)

    def output(self, questions: Sequence[Question], answers: Sequence[Any]) -> str:
        texts = ("" if answer.strip('".').lower() == "unanswerable" else answer for answer in answers)
        return json.dumps({question.id: text for question, text in zip(questions, texts, strict=True)})
