"""From a program's output to an entry's scores: first on the organisers' example, then on each submission."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import Any

import numpy as np

from grading.datasets import Dataset
from grading.limits import DEFAULT_LIMITS, Limits
from grading.reading.report import examples
from grading.sandbox.jobs import Failure
from grading.scorers.base import ItemScores
from grading.scorers.program import ProgramScorer, declared, metric_of
from grading.scorers.program.files import Files, placings
from grading.scorers.program.protocol import Output
from grading.scorers.program.scores import Unscored, disagreement, items_in, scaled_totals, totals_in

_MOST_TRIES = 9


@dataclass(frozen=True)
class Grade:
    """`scores` are in the dataset's order. `doubt` says why they were left out, and is for organisers.

    `left_out` names the slices for which the program wrote no row. Their items have a score of 0 that means nothing.
    """

    totals: Mapping[str, float]
    scores: ItemScores = field(default_factory=dict)
    doubt: str = ""
    left_out: frozenset[str] = frozenset()


def first_trial(run: Callable[[Files, Files], Output], reference: Files, example: Files) -> tuple[Files, Files, Output]:
    """The reference, the example and the output of the first run that gives scores, or else of the first run.

    Each run uses another of their `placings`: a wrapping folder mostly comes from zipping, but some programs need it.
    """
    tries = []
    for placed in islice(product(placings(reference), placings(example)), _MOST_TRIES):
        tries.append((*placed, output := run(*placed)))
        try:
            totals_in(output)
        except Unscored:
            if output.outcome.failure not in (None, Failure.CRASH):
                break
        else:
            return tries[-1]
    return tries[0]


def learn_from_example(
    output: Output,
    dataset: Dataset,
    metrics: Sequence[Mapping[str, Any]],
    limits: Limits = DEFAULT_LIMITS,
    settings: Mapping[str, Any] | None = None,
    ranking: str = "",
) -> tuple[Dataset, list[dict[str, Any]], Grade]:
    """The set with the items that the program scores, and the metrics, each marked if it is `itemised`.

    Items, clusters and slices are fixed here, so that no submission can move them. Raises `Unscored`.
    """
    metrics = metrics or list(map(declared, totals_in(output, (), settings)))
    shown = sorted(map(metric_of, metrics), key=lambda each: each.key != ranking)
    totals = scaled_totals(output, shown, settings)
    found = items_in(output, totals, limits)
    marked = [{**each, "itemised": each["key"] in found.scores} for each in metrics]
    if doubt := disagreement(shown, totals, found.scores):
        raise Unscored("wrote per-item scores that do not fit its totals", doubt)
    slices = list(found.items[0].slices) if found.items else []
    with_items = replace(dataset, items=found.items, about={"slices": slices} if slices else {})
    return with_items, marked, Grade(totals, found.scores)


def grade_of(
    output: Output,
    scorer: ProgramScorer,
    dataset: Dataset,
    limits: Limits = DEFAULT_LIMITS,
    ranking: str = "",
    apart: str = "",
) -> Grade:
    """Raises `Unscored`. If only the per-item scores are faulty, the totals count, and the grade has a `doubt`.

    `apart` is the dimension of the sub-tracks, whose slices a submission may leave out whole.
    """
    metrics = sorted(scorer.metrics(dataset), key=lambda each: each.key != ranking)
    totals = scaled_totals(output, metrics, scorer.settings)
    if not dataset.items:
        return Grade(totals)
    try:
        found = items_in(output, scorer.itemised, limits)
    except Unscored as failure:
        return Grade(totals, doubt=str(failure))
    rows = {item.id: row for row, item in enumerate(found.items)}
    lacking = set(scorer.itemised) - (found.scores.keys() & totals.keys())
    entered = {item.slices.get(apart, "") for item in dataset.items if item.id in rows}
    owed = {item.id for item in dataset.items if item.slices.get(apart, "") in entered}
    if odd := [*(rows.keys() ^ (owed or dataset.by_id.keys())), *lacking]:
        return Grade(totals, doubt=f"Its items or columns are not those of the example: {examples(sorted(odd))}.")
    if doubt := disagreement(metrics, totals, found.scores):
        return Grade(totals, doubt=doubt)
    places = [rows.get(key, -1) for key in dataset.by_id]
    scores = {key: np.append(values, 0)[places] for key, values in found.scores.items()}
    return Grade(totals, scores, left_out=frozenset(item.slices.get(apart, "") for item in dataset.items) - entered)
