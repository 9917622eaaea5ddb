"""Recording a stage's scores: all of them at once, and only if the worker still holds its lease."""

from collections.abc import Callable, Mapping
from typing import Any

from grading.scorers.base import ItemScores
from grading.statistics import Total
from leaderboard import files
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.submissions.models import Evaluation, SubTrackTotal
from leaderboard.submissions.results import slice_totals, store_item_scores, store_slice_totals, totals

before_ranking: list[Callable[[Evaluation, str, dict[str, Total]], None]] = []
"""Each is given an evaluation, its file of item scores and its public totals, before any board shows them."""


def record_scores(
    lease: leases.Lease[Evaluation], scores: ItemScores, bare: Mapping[str, float] | None = None, **results: Any
) -> None:
    """Finishes the evaluation, or hands it to the judge if a metric is still to come.

    `bare` are the totals, with no interval, of metrics that have no per-item scores. `results` are fields of the
    evaluation, and `entered` among them decides which totals it gets.
    """
    evaluation = lease.job
    edition = evaluation.edition
    name = f"results/{evaluation.submission_id}/{lease.token}.npz"
    if scores:
        store_item_scores(name, scores)
    results |= {"items_file": name if scores else "", "reached_hidden": True}
    cohort, evaluation.entered = evaluation.submission.cohort, results.get("entered", evaluation.entered)
    # An entry that left sub-tracks out gets no overall score, since it could not be compared with the others.
    results |= (
        {"scores": {}, "private_scores": {}, "notes": {}} if evaluation.not_entered else totals(edition, cohort, scores)
    )
    apart = [
        SubTrackTotal(evaluation=evaluation, name=each, **totals(edition, cohort, scores, each))
        for each in evaluation.entered
    ]
    for key, value in (bare or {}).items():
        results["scores"].setdefault(key, {"value": value, "low": None, "high": None})
    slices = slice_totals(evaluation, scores)
    for prepare in before_ranking:
        prepare(evaluation, results["items_file"], results["scores"])
    try:
        with leases.brief_transaction():
            if edition.judged_metric and edition.judged_metric.key not in scores:
                leases.advance(lease, Stage.JUDGE, **results)
            else:
                leases.finish(lease, **results)
            store_slice_totals(evaluation, slices)
            if apart:
                evaluation.sub_tracks.all().delete()
                SubTrackTotal.objects.bulk_create(apart)
    except leases.LeaseLost:
        files.delete(name)
        raise
