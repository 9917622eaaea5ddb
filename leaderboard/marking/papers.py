"""Reading each entry's answers to the sampled questions, and keeping its marked score in step with the marks."""

import json
import logging
import time
from collections.abc import Collection
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from grading.judge.cases import Case
from grading.problems import BadInput, Unavailable
from grading.reading import as_text
from grading.scorers import lexical
from grading.scorers.texts import TextScorer
from grading.statistics import Floats, Total
from grading.statistics.marked import MARKED, Sample
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.editions import live_editions, lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.files import Damaged
from leaderboard.marking.models import Answer, Paper, Response
from leaderboard.marking.samples import keyed_hash, masks_of, samples_of
from leaderboard.queue.models import PENDING, Stage, State
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.predictions import is_ordinary, predictions_file, predictions_of
from leaderboard.submissions.results import load_item_scores
from leaderboard.submissions.visibility import published

log = logging.getLogger(__name__)

SECONDS = 5
"""How long one call reads entries. The workers and the scheduler go on with the rest."""


def graded(prefix: str = "") -> Q:
    """Evaluations with answers and scores, in editions that are marked. An earlier edition's board stays as it was."""

    def where(**conditions: Any) -> Q:
        return Q(**{prefix + name: value for name, value in conditions.items()})

    live = where(edition__track__edition=F(f"{prefix}edition")) | where(edition__state=Edition.State.PREPARING)
    return where(edition__sample_size__gt=0) & live & _scored(prefix)


def on_a_board(prefix: str = "") -> Q:
    """Only these make work for markers."""
    return _scored(prefix) & published(f"{prefix}submission__")


def _scored(prefix: str) -> Q:
    judging = Q(**{f"{prefix}state__in": PENDING, f"{prefix}stage": Stage.JUDGE})
    # An entry of only some sub-tracks has no overall score to correct.
    whole = Q(**{f"{prefix}items_file__gt": ""}) & ~Q(**{f"{prefix}scores": {}})
    return (Q(**{f"{prefix}state": State.SCORED}) | judging) & whole


def unread(track: Track | None = None) -> QuerySet[Evaluation]:
    """Each grading stage writes a file of its own, so an entry is read again once it has been judged."""
    read = Paper.objects.filter(evaluation=OuterRef("pk"), source=OuterRef("items_file"))
    # Workers ask after every job. With the editions named, no database goes through the unmarked tracks' entries.
    editions = (track.editions if track else Edition.objects).filter(sample_size__gt=0).values_list("pk", flat=True)
    return Evaluation.objects.filter(graded(), ~Exists(read), edition__in=list(editions))


def collect(track: Track | None = None, *, in_request: bool = False) -> int:
    """Read entries that are new or graded anew, for a few seconds, and say how many. It is safe to repeat."""
    deadline, done = time.monotonic() + SECONDS, 0
    for key in list(unread(track).order_by("pk").values_list("pk", flat=True)):
        if time.monotonic() > deadline:
            break
        loaded = Evaluation.objects.select_related("submission", "edition__version", "edition__track__benchmark")
        if evaluation := loaded.filter(pk=key).first():
            done += _read(evaluation, in_request)
    return done


def cases_of(evaluation: Evaluation, *, in_request: bool) -> list[Case] | None:
    """None if its files cannot be read now, or are too large for a request."""
    edition = evaluation.edition
    try:
        if in_request:
            with predictions_file(evaluation) as path:
                if not is_ordinary(path):
                    return None
        return edition.scorer.judge_cases(load_items(edition.version.test_digest), predictions_of(evaluation).answers)
    except (BadInput, Damaged, Unavailable) as reason:
        log.warning("Could not read %s for marking: %s", evaluation, reason)
        return None


def plain(text: str) -> str:
    """Answers that differ only in their white space are one."""
    return " ".join(as_text(text).split())


def present_questions(track: Track) -> set[str]:
    """The `question_key` of each question as it stands, in the present edition or the one that is being prepared."""
    sets = (each.scorer.judge_cases(load_items(each.version.test_digest), {}) for each in live_editions(track))
    return {_question_hash(track, case)[:24] for cases in sets for case in cases}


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
        _total(paper, samples[which][paper.private])


def _read(evaluation: Evaluation, in_request: bool) -> bool:
    edition, cohort = evaluation.edition, evaluation.submission.cohort
    cases = cases_of(evaluation, in_request=in_request)
    if not cases or (automatic := _automatic(evaluation, cases)) is None:
        return False
    samples = samples_of(edition, cohort, edition.sample_size)
    with transaction.atomic():
        lock_track(edition.track_id)
        as_read = {"pk": evaluation.pk, "items_file": evaluation.items_file}
        if not unread(edition.track).filter(edition__sample_size=edition.sample_size, **as_read).exists():
            return False
        evaluation.papers.all().delete()
        for private, share, sampled in masks_of(edition, cohort, edition.sample_size):
            mean = float(automatic[share].mean())
            paper = evaluation.papers.create(private=private, source=evaluation.items_file, automatic_mean=mean)
            answers = {row: answer_of(edition.track, cases[row]) for row in np.flatnonzero(sampled).tolist()}
            Answer.objects.bulk_create(filter(None, answers.values()), ignore_conflicts=True)
            Response.objects.bulk_create(
                Response(paper=paper, row=row, answer=answer, automatic=automatic[row])
                for row, answer in answers.items()
            )
            _total(paper, samples[private])
    return True


def _automatic(evaluation: Evaluation, cases: list[Case]) -> Floats | None:
    """The judge's verdicts, or token recall until there are any. A poorer guess widens the interval, with no bias."""
    edition = evaluation.edition
    if (judged := edition.judged_metric) and judged.key in evaluation.scores:
        try:
            return load_item_scores(evaluation.items_file)[judged.key]
        except (Damaged, Unavailable) as reason:
            log.warning("Could not read %s for marking: %s", evaluation, reason)
            return None
    scorer, items = edition.scorer, load_items(edition.version.test_digest).items
    tokenizers = (scorer.tokenizer(item) if isinstance(scorer, TextScorer) else lexical.words for item in items)
    return np.array(
        [lexical.recall(case.candidate, case.references, each) for case, each in zip(cases, tokenizers, strict=True)]
    )


def answer_of(track: Track, case: Case) -> Answer | None:
    """Not saved yet. A blank has none."""
    if not (text := plain(case.candidate)):
        return None
    question = _question_hash(track, case)
    key = keyed_hash(track, question + text)
    return Answer(
        # With a letter first, no spreadsheet takes it for a number.
        key=f"a{key[:23]}",
        track=track,
        question_key=question[:24],
        question=as_text(case.question),
        references=list(map(as_text, case.references)),
        text=as_text(case.candidate).strip(),
        draw=int(key[-8:], 16) % 100,
    )


def _question_hash(track: Track, case: Case) -> str:
    return keyed_hash(track, json.dumps([plain(case.question), sorted(set(map(plain, case.references)))]))


def _total(paper: Paper, sample: Sample) -> None:
    rows = list(paper.responses.order_by("row").values_list("answer", "answer__verdict", "automatic"))
    marks = np.array([verdict if answer else 0 for answer, verdict, _ in rows], np.float64)
    total, residuals = None, b""
    if not np.isnan(marks).any():
        found = sample.correct(marks, np.array([row[2] for row in rows]), paper.automatic_mean)
        total = {"value": found.total.value, "low": found.total.low, "high": found.total.high}
        residuals = found.residuals.astype("<f8").tobytes()
    if residuals != bytes(paper.residuals):
        Paper.objects.filter(pk=paper.pk).update(residuals=residuals)
    as_read = Evaluation.objects.filter(_scored(""), pk=paper.evaluation_id, items_file=paper.source)
    _put_total(as_read, paper.private, total)


def _put_total(evaluation: QuerySet[Evaluation], private: bool, total: Total | None) -> None:
    """The row is locked and read afresh, since the judge's worker may be about to write its own scores there."""
    field = "private_scores" if private else "scores"
    for scores in evaluation.select_for_update(no_key=True).values_list(field, flat=True):
        if scores.get(MARKED.key) != total:
            others = {key: each for key, each in scores.items() if key != MARKED.key}
            evaluation.update(**{field: others | ({MARKED.key: total} if total else {})})
