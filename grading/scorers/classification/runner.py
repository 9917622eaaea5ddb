"""How a checkpoint classifies: the classes' names are its choices."""

from dataclasses import replace
from typing import Any

from grading.bundles.questions import Question, questions_of
from grading.datasets import Dataset
from grading.scorers.choices.runner import ChoiceRunner
from grading.scorers.classification.classes import Classes


class ClassificationRunner(ChoiceRunner):
    def questions(self, dataset: Dataset) -> list[Question]:
        classes = Classes(dataset.about["classes"])
        # A language model is likelier to answer a question with "yes" than with "true" or "1".
        spoken = {classes.known[word]: word for word in ("no", "yes") if word in classes.known}
        choices = tuple(spoken.get(name, name.replace("_", " ")) for name in classes.names)
        return [replace(each, choices=choices) for each in questions_of(dataset)]

    def answer(self, question: Question, probabilities: list[float]) -> Any:
        return question.choices[probabilities.index(max(probabilities))]
