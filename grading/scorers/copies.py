"""Answers that are the references themselves, which nearly always means that the wrong field was read."""

from itertools import compress, islice

from grading.datasets import Dataset
from grading.problems import warning
from grading.scorers.base import Answers, ItemScores, Scorer

COPIED = warning("The answers equal the references throughout. Check that the field read holds the system's answers.")
FEWEST_ANSWERS = 3
# Not 1, since a set may have a few items on which even the reference does not score.
SHARE = 0.995


def equals_references(scorer: Scorer, dataset: Dataset, answers: Answers, scores: ItemScores) -> bool:
    for metric in scorer.metrics(dataset):
        if metric.key in scores and metric.kind in ("binary", "graded") and not (metric.judged or metric.formula):
            best = scores[metric.key] == float(not metric.lower_is_better)
            wrong = filter(answers.__contains__, compress(dataset.by_id, (~best).tolist()))
            allowed = int(best.sum() * (1 - SHARE) / SHARE)
            if best.sum() >= FEWEST_ANSWERS and next(islice(wrong, allowed, None), None) is None:
                return True
    return False
