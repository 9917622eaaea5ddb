"""Starting a track's marking, enlarging it, and what a sample of some size would cost and give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction

from grading.problems import BadInput, error
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import live_editions, lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.benchmarks.sub_tracks import MARKS_CANNOT_RANK
from leaderboard.marking import papers, totals
from leaderboard.marking.eligible import on_a_board
from leaderboard.marking.findings import JudgeFindings
from leaderboard.marking.samples import FEWEST, sampled_items, samples_of

SECONDS_AN_ANSWER = 8
USUAL_DISAGREEMENT = 0.2
"""How often a judge is taken to differ from people until marks show it. BEM does on 19% of NQ301."""
_ENOUGH_MARKS = 50
_ENTRIES_READ = 30
_SETTINGS = ("sample_size", "marked_twice_percent", "ranks_by_marks")


@dataclass(frozen=True)
class Forecast:
    """`answers` counts those of the entries that were read, and `margin` is in points, on the public share."""

    size: int
    answers: int
    minutes: int
    margin: float


def plan(
    actor: User | None, track: Track, size: int | None = None, twice: int | None = None, ranks: bool | None = None
) -> None:
    """What is None stays as it is. A `size` beyond the test set's means all of it."""
    with transaction.atomic():
        track = lock_track(track.pk)
        if (edition := track.edition) is None or not edition.can_be_marked:
            raise BadInput("Only answers in free text are marked by people, and this track's task has none.")
        size = edition.sample_size if size is None else _checked_size(edition, size)
        asked = zip(_SETTINGS, (size, twice, ranks), strict=True)
        wanted = _settings(edition) | {name: value for name, value in asked if value is not None}
        _check(edition, wanted)
        changes = {name: (was, wanted[name]) for name, was in _settings(edition).items() if was != wanted[name]}
        for each in live_editions(track):
            _apply(each, wanted)
        if changes:
            audit.record(actor, track.benchmark, f"Changed the marking of {track.full_title}.", changes)
    papers.collect(track, in_request=True)


def inherit(edition: Edition, current: Edition | None) -> None:
    """A new edition is marked as the board's is. The marks belong to the track, so only what has changed is asked."""
    if current and current.sample_size:
        _apply(edition, _settings(current))


def disagreement_to_expect(judge: JudgeFindings | None) -> float:
    return 1 - judge.agrees.value / 100 if judge and judge.agrees.items >= _ENOUGH_MARKS else USUAL_DISAGREEMENT


def forecasts(edition: Edition, sizes: Iterable[int], disagreement: float) -> tuple[list[Forecast], int]:
    """One for each size that is allowed, and how many of the board's latest entries were read to count answers."""
    given: list[set[str]] = [set() for _ in range(edition.version.test_size)]
    read = 0
    for evaluation in edition.evaluations.filter(on_a_board()).order_by("-pk")[:_ENTRIES_READ]:
        if cases := papers.cases_of(evaluation, in_request=True):
            read += 1
            for texts, case in zip(given, cases, strict=True):
                texts.add(papers.plain(case.candidate))
    counts = np.array([len(texts - {""}) if read else 1 for texts in given])

    def forecast(size: int) -> Forecast:
        answers = int(counts[sampled_items(edition, size)].sum())
        seconds = answers * (1 + edition.marked_twice_percent / 100) * SECONDS_AN_ANSWER
        samples = samples_of(edition, edition.cohort_keys[0], size).values()
        margin = next((each.margin_to_expect(disagreement) for each in samples), 50.0)
        return Forecast(size, answers, max(round(seconds / 60), 1), margin)

    allowed = {min(size, len(given)) for size in sizes if size >= FEWEST}
    return [forecast(size) for size in sorted(allowed) if size >= min(edition.sample_size, len(given))], read


def _settings(edition: Edition) -> dict[str, Any]:
    return {name: getattr(edition, name) for name in _SETTINGS}


def _checked_size(edition: Edition, size: int) -> int:
    whole, present = edition.version.test_size, edition.sample_size
    if size < FEWEST:
        raise BadInput(error(f"A sample has at least {FEWEST} questions. 200 is usual.", "questions"))
    if size < min(present, whole):
        message = f"The sample has {present:,} questions, and can only grow. Otherwise its size could pick a winner."
        raise BadInput(error(message, "questions"))
    return max(min(size, whole), present)


def _check(edition: Edition, wanted: dict[str, Any]) -> None:
    if not wanted["sample_size"]:
        raise BadInput(error("Marking has not begun. Say how many questions to mark.", "questions"))
    if not 0 <= wanted["marked_twice_percent"] <= 100:
        raise BadInput(error("The share of answers that two markers get is from 0 to 100.", "twice"))
    ranks, grows = wanted["ranks_by_marks"], wanted["sample_size"] != edition.sample_size
    if ranks and any(each.divided_by for each in live_editions(edition.track)):
        raise BadInput(MARKS_CANNOT_RANK)
    if edition.track.revealed_at and (ranks != edition.ranks_by_marks or (ranks and grows)):
        raise BadInput("The final ranking has been revealed, so what it is ranked by can no longer change.")


def _apply(edition: Edition, wanted: dict[str, Any]) -> None:
    if not edition.can_be_marked:
        return
    counts = {}
    for cohort in edition.cohort_keys:
        samples = samples_of(edition, cohort, wanted["sample_size"])
        counts[cohort] = [len(samples[private].codes) if private in samples else 0 for private in (False, True)]
    if "sample_counts" in audit.apply(edition, wanted | {"sample_counts": counts}):
        totals.forget(edition)
