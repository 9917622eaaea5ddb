"""From per-item scores to what is stored: one array file, and the totals that pages read."""

import zipfile
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from grading.problems import BrokenScorer
from grading.scorers.base import ItemScores
from grading.statistics import Estimate, Total, rows_by_name
from leaderboard import files
from leaderboard.benchmarks.datasets import clusters_of, load_items, set_facts
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.shares import shares_of
from leaderboard.benchmarks.sub_tracks import averaged, division_of, shares_in
from leaderboard.files.packed import load_arrays
from leaderboard.submissions.models import Evaluation, SliceTotal

_ROWS_AT_ONCE = 100


def store_item_scores(name: str, scores: ItemScores) -> None:
    """As `np.savez_compressed` would, whose level of compression takes several times as long."""
    out = BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for key, values in scores.items():
            with archive.open(f"{key}.npy", "w") as member:
                np.save(member, values, allow_pickle=False)
    files.save(name, out)


def load_item_scores(name: str) -> ItemScores:
    return load_arrays(name)


def totals(edition: Edition, cohort: str, scores: ItemScores, sub_track: str = "") -> dict[str, Any]:
    """An evaluation's `scores`, `private_scores` and `notes`, overall or in one sub-track."""
    shares, digest = shares_in(edition, cohort, sub_track), edition.version.test_digest
    noted = {each.key: each.value(scores[each.key][shares.public]) for each in edition.metrics if each.kind == "note"}
    return {
        "scores": totals_over(edition, digest, scores, shares.public),
        "private_scores": totals_over(edition, digest, scores, shares.private),
        "notes": {key: value for key, value in noted.items() if not np.isnan(value)},
    }


def totals_over(edition: Edition, digest: str, scores: ItemScores, share: NDArray[np.bool_]) -> dict[str, Total]:
    """Each metric with its interval, over a share of the test or dev set that `digest` names."""
    if not share.any():
        return {}
    clusters = clusters_of(digest)[share]
    estimates = {
        metric.key: averaged(edition, metric, share, digest).total(scores[metric.key][share], clusters)
        for metric in edition.score_metrics
        if metric.key in scores
    }
    if undefined := [key for key, each in estimates.items() if not np.isfinite(each.value)]:
        raise BrokenScorer(edition.scorer.name, f'the formula of "{undefined[0]}" must have a value on any items.')
    return {key: {"value": each.value, "low": each.low, "high": each.high} for key, each in estimates.items()}


def dev_set_totals(edition: Edition, cohort: str, scores: ItemScores, entered: Sequence[str]) -> dict[str, Total]:
    """Over the sub-tracks that were `entered`, where the edition has any."""
    digest = edition.version.dev_digest
    counted = edition.scorer.counted(load_items(digest), cohort)
    return totals_over(
        edition, digest, scores, counted & division_of(edition, digest).of(entered) if entered else counted
    )


def slice_totals(evaluation: Evaluation, scores: ItemScores) -> list[tuple[str, str, Estimate]]:
    """Each with the key of its dimension and its name. A partial entry has only its sub-tracks."""
    edition = evaluation.edition
    metric, digest = edition.metrics[0], edition.version.test_digest
    if metric.key not in scores:
        return []
    public = shares_of(edition, evaluation.submission.cohort).public
    keys = [dimension.key for dimension in edition.dimensions]
    if evaluation.not_entered:
        public, keys = public & division_of(edition).of(evaluation.entered), [edition.sub_tracks]
    return [
        (key, name, total)
        for key in keys
        for name, total in metric.by_slice(
            scores[metric.key], _clusters_within(digest, key), slice_rows(digest, key, public)
        ).items()
    ]


def store_slice_totals(evaluation: Evaluation, found: Sequence[tuple[str, str, Estimate]]) -> None:
    """Replaces the evaluation's slice totals. In plain SQL, since the ORM would take a tenth of a grading's time."""
    table = SliceTotal._meta.db_table
    rows = [(evaluation.pk, key, name, each.value, each.low, each.high, each.items) for key, name, each in found]
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE evaluation_id = %s", [evaluation.pk])
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            marks = ", ".join(["(%s, %s, %s, %s, %s, %s, %s)"] * len(batch))
            insert = f"INSERT INTO {table} (evaluation_id, dimension, name, value, low, high, items) VALUES {marks}"
            cursor.execute(insert, [cell for row in batch for cell in row])


def slice_rows(digest: str, dimension: str, share: NDArray[np.bool_]) -> dict[str, NDArray[np.intp]]:
    """The row numbers of each slice that has items in the share, in the order of the slices' names."""
    if share.all():
        return dict(_all_slice_rows(digest, dimension))
    within = {name: rows[share[rows]] for name, rows in _all_slice_rows(digest, dimension).items()}
    return {name: rows for name, rows in within.items() if len(rows)}


@set_facts.keeps
def _all_slice_rows(digest: str, dimension: str) -> dict[str, NDArray[np.intp]]:
    slices = rows_by_name([item.slices.get(dimension, "") for item in load_items(digest).items])
    return {name: rows for name, rows in slices.items() if name}


@set_facts.keeps
def _clusters_within(digest: str, dimension: str) -> NDArray[np.intp]:
    """Numbered afresh in each slice, since a total takes as long as its highest cluster's number."""
    clusters = clusters_of(digest).copy()
    for rows in _all_slice_rows(digest, dimension).values():
        clusters[rows] = np.unique(clusters[rows], return_inverse=True)[1]
    return clusters
