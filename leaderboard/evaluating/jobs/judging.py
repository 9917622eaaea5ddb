"""The judge stage: the metric that a model gives."""

import time
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from grading.datasets import Dataset
from grading.endpoints.asking import Progress
from grading.endpoints.models import is_remote
from grading.judge.bem.checkpoints import HUB_NAME
from grading.judge.bem.pinning import as_pinned
from grading.judge.loading import load_judge
from grading.judge.protocol import Judge, NoVerdict
from grading.problems import Unavailable
from grading.scorers.base import Answers, ItemScores
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.models import Edition
from leaderboard.endpoints.judges import remote_judge
from leaderboard.endpoints.settling import HELD
from leaderboard.endpoints.turns import one_turn
from leaderboard.evaluating.models import Verdict
from leaderboard.evaluating.recording import record_scores
from leaderboard.evaluating.time_limits import for_judging
from leaderboard.files import Damaged
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.queue.registry import performs
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.predictions import predictions_of
from leaderboard.submissions.results import load_item_scores

_SLOW_FAILURE_SECONDS = 1
_LONGEST_REST_SECONDS = 600

_resting: dict[str, tuple[float, str]] = {}
"""Hub models that were slow to fail in this process: until when each is left alone, and why."""


class StoredVerdicts:
    """Shared by all workers, so that a later submission or a re-grading pays only for new answers."""

    def get(self, keys: Collection[str]) -> Mapping[str, bool]:
        return {key: row.accepted for key, row in Verdict.objects.in_bulk(list(keys)).items()}

    def put(self, verdicts: Mapping[str, bool]) -> None:
        # Sorted, or two workers that insert the same keys could deadlock.
        rows = [Verdict(key, accepted) for key, accepted in sorted(verdicts.items())]
        Verdict.objects.bulk_create(rows, ignore_conflicts=True)


@performs(Evaluation, Stage.JUDGE, for_judging)
def judge(lease: leases.Lease[Evaluation]) -> None:
    evaluation = lease.job
    edition = evaluation.edition
    try:
        unjudged = load_item_scores(evaluation.items_file)
    except Damaged:
        leases.advance(lease, Stage.SCORE)
        return
    try:
        model = judge_of(edition)
        dataset, answers = load_items(edition.version.test_digest), predictions_of(evaluation).answers
        with one_turn(lease) if is_remote(edition.scorer.judge) else nullcontext() as progress:
            record_scores(lease, unjudged | judged_scores(lease, model, dataset, answers, progress))
    except NoVerdict:
        # Its message counts the answers by cause, and a model could use those counts to leak hidden questions.
        raise Unavailable(f"The judge gave no verdict on some answers. {HELD}") from None
    except Unavailable as reason:
        _postpone_others(edition, str(reason))
        raise


def judged_scores(
    lease: leases.Lease[Any], model: Judge, dataset: Dataset, answers: Answers, progress: Progress | None = None
) -> ItemScores:
    """The judged metric of the job's edition, with progress shown on the job."""
    edition, progress = lease.job.edition, progress or partial(leases.show_progress, lease)
    verdicts = model.verdicts(edition.scorer.judge_cases(dataset, answers), StoredVerdicts(), progress)
    return {edition.judged_metric.key: np.array(verdicts, dtype=np.float64)}


def judge_of(edition: Edition) -> Judge:
    """The first judge to load pins the edition's signature. No other judges for it after that."""
    name = edition.scorer.judge
    assert name
    model = remote_judge(edition) if is_remote(name) else _load_unless_resting(name)
    Edition.objects.filter(pk=edition.pk, judge_signature="").update(judge_signature=model.signature, judge_problem="")
    edition.refresh_from_db(fields=["judge_signature"])
    model = as_pinned(model, edition.judge_signature)
    if model.signature != edition.judge_signature:
        raise Unavailable(
            f"This board is judged by {edition.judge_signature}, and the worker that took the job has "
            f"{model.signature}. It needs the same judge, or a new edition from the organisers."
        )
    return model


def _load_unless_resting(name: str) -> Judge:
    """A hub that does not answer takes seconds to fail. Not asking again for a while lets other judges' jobs run."""
    started = time.monotonic()
    until, why = _resting.get(name, (started, ""))
    if started < until:
        raise Unavailable(why)
    try:
        return load_judge(name)
    except Unavailable as reason:
        if HUB_NAME.fullmatch(name) and (took := time.monotonic() - started) >= _SLOW_FAILURE_SECONDS:
            _resting[name] = (time.monotonic() + min(10 * took, _LONGEST_REST_SECONDS), str(reason))
        raise


def _postpone_others(edition: Edition, reason: str) -> None:
    """The edition's other jobs would meet the same failure, so they wait without trying."""
    Edition.objects.filter(pk=edition.pk, judge_signature="").update(judge_problem=reason)
    leases.postpone(edition.evaluations.filter(stage=Stage.JUDGE), reason)
