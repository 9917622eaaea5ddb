"""Writing an evaluation's per-item scores again after damage. The evaluation and its place on the board stay."""

from itertools import product
from math import isclose
from typing import Any

import numpy as np

from grading.problems import Unavailable
from grading.scorers.contract import checked_scores
from leaderboard.benchmarks.datasets import load_items
from leaderboard.evaluating.jobs.judging import StoredVerdicts, judge_of
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.predictions import predictions_of
from leaderboard.submissions.results import store_item_scores, totals


def rebuild_item_scores(evaluation: Evaluation) -> None:
    """Raises `Unavailable` unless grading it again gives the totals that it has."""
    edition = evaluation.edition
    dataset, answers = load_items(edition.version.test_digest), predictions_of(evaluation).answers
    scores = checked_scores(edition.scorer, dataset, answers)
    stored: dict[str, Any] = {"": evaluation} | {each.name: each for each in evaluation.sub_tracks.all()}
    if (judged := edition.judged_metric) and any(judged.key in each.scores for each in stored.values()):
        verdicts = judge_of(edition).verdicts(edition.scorer.judge_cases(dataset, answers), StoredVerdicts())
        scores[judged.key] = np.array(verdicts, dtype=np.float64)
    for (name, kept), share in product(stored.items(), ("scores", "private_scores")):
        again = totals(edition, evaluation.submission.cohort, scores, name)
        for key, total in getattr(kept, share).items():
            # The marked score is not among them: it comes from people's marks.
            if key in scores and not isclose(total["value"], again[share][key]["value"], abs_tol=1e-9):
                raise Unavailable("Grading it again on this machine gives other scores than it has.")
    store_item_scores(evaluation.items_file, scores)
