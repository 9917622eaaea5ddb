"""Reading each entry's answers to the sampled questions."""

import json
import logging
import time

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from grading.judge.cases import Case
from grading.problems import BadInput, Unavailable
from grading.reading import as_text
from grading.scorers import lexical
from grading.scorers.texts import TextScorer
from grading.statistics import Floats
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.editions import live_editions, lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.files import Damaged
from leaderboard.marking.eligible import graded
from leaderboard.marking.models import Answer, Paper, Response
from leaderboard.marking.samples import keyed_hash, masks_of, samples_of
from leaderboard.marking.totals import total_paper
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.predictions import is_ordinary, predictions_file, predictions_of
from leaderboard.submissions.results import load_item_scores

log = logging.getLogger(__name__)

SECONDS = 5
"""How long one call reads entries. The workers and the scheduler go on with the rest."""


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
            total_paper(paper, samples[private])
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
