"""What a scorer declares and returns, checked in this one place, with a message for its author."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from grading.datasets import Dataset
from grading.problems import BrokenScorer
from grading.reading.report import quote
from grading.scorers.base import Answers, ItemScores, Scorer
from grading.statistics import Floats, Metric

_KINDS = ("binary", "graded", "number", "note")
# `np.savez` takes arrays by keyword, and these are its own parameters.
_RESERVED = ("file", "allow_pickle")


def declared_metrics(scorer: Scorer, dataset: Dataset) -> tuple[Metric, ...]:
    given = scorer.metrics(dataset)
    metrics = tuple(given) if isinstance(given, Iterable) else ()
    if fault := next(_faults(scorer, metrics), None):
        raise BrokenScorer(scorer.name, fault)
    return metrics


def checked_scores(scorer: Scorer, dataset: Dataset, answers: Answers) -> ItemScores:
    """`Scorer.score`, once each metric that is not judged has a sound value for every item."""
    scores = scorer.score(dataset, answers)
    metrics = [metric for metric in scorer.metrics(dataset) if not metric.judged]
    return {metric.key: _checked(scorer.name, metric, scores, dataset) for metric in metrics}


def _faults(scorer: Scorer, metrics: tuple[Metric, ...]) -> Iterator[str]:
    if not metrics or not all(isinstance(each, Metric) for each in metrics):
        yield "metrics() must give a list of one Metric or more."
    keys = [metric.key for metric in metrics]
    for metric in metrics:
        if not metric.key or metric.key in _RESERVED or keys.count(metric.key) > 1:
            yield f"the metric {quote(metric.label)} needs a key of its own, and not {quote(metric.key)}."
        if metric.kind not in _KINDS:
            yield f"the kind of {quote(metric.key)} must be one of {', '.join(_KINDS)}."
        if metric.digits not in range(10):
            yield f"{quote(metric.key)} must have from 0 to 9 digits."
        if metric.formula and (metric.judged or metric.kind not in ("graded", "number")):
            yield f"{quote(metric.key)} has a formula, so it must be graded or a number, and not judged."
    if metrics[0].kind == "note":
        yield "the first metric ranks the board, so it cannot be a note."
    if all(metric.judged or metric.kind == "note" for metric in metrics):
        yield "it needs a score that is not judged, to rank by until the judge has loaded."
    if sum(metric.judged for metric in metrics) > bool(scorer.judge):
        yield "only one metric may be judged, and `judge` must then name a model."
    if not {each.key for each in scorer.dimensions}.issuperset(scorer.grid or ()):
        yield "its grid must name two of its dimensions."


def _checked(name: str, metric: Metric, scores: Any, dataset: Dataset) -> Floats:
    key, each = quote(metric.key), "an array of statistics" if metric.formula else "one number"
    try:
        values = np.asarray(scores[metric.key], dtype=np.float64)
    except (LookupError, TypeError, ValueError):
        values = np.empty(0)
    if values.shape[:1] != (len(dataset),) or (values.ndim > 1) != bool(metric.formula):
        raise BrokenScorer(name, f"score() must give {key} {each} for each item.")
    if metric.kind == "binary" and ((values > 0) & (values < 1)).any():
        raise BrokenScorer(name, f"{key} is binary, so each item must get 0 or 1. Declare it as graded.")
    if metric.formula and np.shape(metric.formula(np.stack([values.sum(axis=0)] * 2, axis=-1))) != (2,):
        raise BrokenScorer(name, f"the formula of {key} must keep the last axis, as by mean(axis=0).")
    # A formula's statistics may be anything, and it is their total that has bounds.
    bounded = np.array([metric.value(values)]) if metric.formula else values * metric.scale
    if len(faulty := np.flatnonzero(~(metric.allows(bounded) | (np.isnan(bounded) & (metric.kind == "note"))))):
        allowed = "from 0 to 1" if metric.in_percent else metric.allowed
        place = "Its formula gave" if metric.formula else f"Item {quote(dataset.items[faulty[0]].id)} got"
        raise BrokenScorer(name, f"{key} must be {allowed}.", f"{place} {bounded[faulty[0]] / metric.scale:g}.")
    return values
