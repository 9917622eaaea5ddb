"""Plug-ins that only tests install."""

import json

import numpy as np

from grading.bundles.questions import Runner
from grading.problems import Finding
from grading.scorers.base import Dimension, Explanation, Metric
from grading.scorers.exams import ExamsScorer
from grading.scorers.rows import RowScorer

CLASSES = ("yes", "no", "maybe")


def macro_f1(sums):
    hits, guessed, true = sums
    return (2 * hits / np.maximum(guessed + true, 1e-9)).mean(axis=0)


MACRO_F1 = Metric("macro_f1", "Macro-F1", "graded", formula=macro_f1)


def class_statistics(true, guessed):
    """For one item or many, from the numbers of their classes."""
    said, meant = (np.asarray(each)[..., None] == np.arange(len(CLASSES)) for each in (guessed, true))
    return np.stack([said & meant, said, meant], axis=-2).astype(float)


class Echo(Runner):
    manifest = "# max_length = 64\n"

    def heads(self, dataset):
        return ("causal",)

    def defaults(self, head, given, length):
        return {"max_answer_tokens": 1}

    def predict(self, model, questions, settings):
        return json.dumps({question.id: CLASSES[0] for question in questions})


class Classes(RowScorer):
    name, title = "classes", "Classes"
    dimensions = (Dimension("topic", "Topic"),)
    blank_answer = ""
    runner = Echo()
    checks = {"lexicon": lambda tracks: Finding("ok", f"It serves {len(tracks)}.")}

    def metrics(self, dataset):
        return MACRO_F1, Metric("accuracy", "Accuracy", "binary")

    def score_item(self, item, answer):
        true, guessed = ((*CLASSES, each).index(each) for each in (item.label["answer"], answer))
        return {"macro_f1": class_statistics(true, guessed), "accuracy": true == guessed}


class Faulty(RowScorer):
    """Tests set what it declares and returns."""

    name, title = "faulty", "Faulty"
    declared = (Metric("share", "Share", "graded"),)
    returned = None

    def metrics(self, dataset):
        return self.declared

    def score(self, dataset, answers):
        return self.returned


class IdsOnly(ExamsScorer):
    """Holds the same items as EXAMS, and words them another way."""

    name = "ids_only"

    def write_dataset(self, dataset, out):
        out.write(" ".join(dataset.by_id).encode())

    def explain(self, item, answer):
        return Explanation(item.id, ())


class Lists(RowScorer):
    name, title = "lists", "Lists"

    def metrics(self, dataset):
        return (Metric("recall", "Recall", "graded"),)

    def read_answer(self, text):
        return [part.strip() for part in text.split(";")]

    def write_answer(self, answer):
        return "; ".join(answer)

    def score_item(self, item, answer):
        return {"recall": len({*answer} & {*item.label["answer"]}) / len(item.label["answer"])}
