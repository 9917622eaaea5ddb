"""Keeping each entry's marked score in step with the marks."""

from collections.abc import Collection

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from grading.statistics import Total
from grading.statistics.marked import MARKED, Sample
from leaderboard.benchmarks.models import Edition
from leaderboard.marking.eligible import graded, scored
from leaderboard.marking.models import Paper, Response
from leaderboard.marking.samples import samples_of
from leaderboard.submissions.models import Evaluation


def forget(edition: Edition) -> None:
    """Drop the papers and marked scores of an edition whose sample has changed. The track must be locked."""
    Paper.objects.filter(evaluation__edition=edition).delete()
    marked = Q(scores__has_key=MARKED.key) | Q(private_scores__has_key=MARKED.key)
    for key in edition.evaluations.filter(marked).values_list("pk", flat=True):
        for private in (False, True):
            _put_total(Evaluation.objects.filter(pk=key), private, None)


def papers_changed_by(answers: Collection[str]) -> set[int]:
    """Those that hold one of the answers, and either have a marked score or are now fully marked."""
    unmarked = Response.objects.filter(paper=OuterRef("pk"), answer__isnull=False, answer__verdict=None)
    current = Paper.objects.filter(graded("evaluation__"), ~Exists(unmarked) | ~Q(residuals=b""))
    holding = Response.objects.filter(answer__in=answers).values("paper")
    return set(current.filter(pk__in=holding).values_list("pk", flat=True))


def total_again(papers: Collection[int]) -> None:
    """Work out their marked scores from the marks as they now stand. The track must be locked."""
    samples: dict[tuple[int, str], dict[bool, Sample]] = {}
    for key in sorted(papers):
        paper = Paper.objects.select_related("evaluation__submission").get(pk=key)
        evaluation, cohort = paper.evaluation, paper.evaluation.submission.cohort
        if (which := (evaluation.edition_id, cohort)) not in samples:
            samples[which] = samples_of(evaluation.edition, cohort, evaluation.edition.sample_size)
        total_paper(paper, samples[which][paper.private])


def total_paper(paper: Paper, sample: Sample) -> None:
    rows = list(paper.responses.order_by("row").values_list("answer", "answer__verdict", "automatic"))
    marks = np.array([verdict if answer else 0 for answer, verdict, _ in rows], np.float64)
    total, residuals = None, b""
    if not np.isnan(marks).any():
        found = sample.correct(marks, np.array([row[2] for row in rows]), paper.automatic_mean)
        total = {"value": found.total.value, "low": found.total.low, "high": found.total.high}
        residuals = found.residuals.astype("<f8").tobytes()
    if residuals != bytes(paper.residuals):
        Paper.objects.filter(pk=paper.pk).update(residuals=residuals)
    as_read = Evaluation.objects.filter(scored(), pk=paper.evaluation_id, items_file=paper.source)
    _put_total(as_read, paper.private, total)


def _put_total(evaluation: QuerySet[Evaluation], private: bool, total: Total | None) -> None:
    """The row is locked and read afresh, since the judge's worker may be about to write its own scores there."""
    field = "private_scores" if private else "scores"
    for scores in evaluation.select_for_update(no_key=True).values_list(field, flat=True):
        if scores.get(MARKED.key) != total:
            others = {key: each for key, each in scores.items() if key != MARKED.key}
            evaluation.update(**{field: others | ({MARKED.key: total} if total else {})})
