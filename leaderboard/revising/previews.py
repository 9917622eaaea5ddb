"""What a switch of edition would do to the board."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np
from django.db.models import Count

from grading.statistics import Metric
from leaderboard.benchmarks.datasets import fingerprints_of, load_items, set_facts
from leaderboard.benchmarks.differences import count_changes, differences
from leaderboard.benchmarks.editions import asks_same_questions
from leaderboard.benchmarks.models import Edition
from leaderboard.boards.ranking.board import board_of
from leaderboard.queue.models import PENDING, State
from leaderboard.revising.regrading import left_behind, outstanding
from leaderboard.revising.reports import Sample, relabellings
from leaderboard.submissions.models import PARTIAL, Evaluation, Submission


@dataclass(frozen=True)
class Progress:
    """`holding` counts the entries that the switch waits for, and `waits` says what workers lack."""

    done: int
    total: int
    holding: int
    waits: list[str]


@dataclass(frozen=True)
class Place:
    rank: int
    score: float


@dataclass(frozen=True)
class Move:
    submission: Submission
    before: Place | None
    after: Place | None
    partial: bool = False
    """It enters only some of the new edition's sub-tracks."""

    @property
    def places(self) -> int:
        """Gained, so that moving up is positive."""
        return self.before.rank - self.after.rank if self.before and self.after else 0

    @property
    def points(self) -> float:
        return round(self.after.score - self.before.score, 9) if self.before and self.after else 0

    @property
    def is_change(self) -> bool:
        return bool(self.places or self.points or not (self.before and self.after))


@dataclass(frozen=True)
class Movement:
    """One cohort's board. `moves` holds the entries whose rank or score changes, in the order of the new board."""

    cohort: str
    metric_before: Metric
    metric_after: Metric
    moves: list[Move]
    unmoved: int


@dataclass(frozen=True)
class Loss:
    submission: Submission
    reason: str
    may_retry: bool = False


@dataclass(frozen=True)
class Revision:
    """How the test set differs from the board's, however many versions lie between."""

    changes: dict[str, int]
    relabelled: list[Sample]


def revision_of(current: Edition, edition: Edition) -> Revision:
    digests = current.version.test_digest, edition.version.test_digest
    found, (before, after) = _differences(*digests, edition.version.scorer_name), map(load_items, digests)
    return Revision(
        count_changes(found), relabellings(edition.scorer, after, current.scorer, before, found["relabelled"])
    )


@set_facts.keeps
def _differences(earlier: str, later: str, scorer_name: str) -> dict[str, list[str]]:
    """Passages are too large to load for a page, so their fingerprints are compared."""
    before, after = load_items(earlier), load_items(later)
    found = differences(before, after)
    was, now = (fingerprints_of(digest, scorer_name).posed for digest in (earlier, later))
    posed_anew = compress(after.by_id, ~np.isin(now, was))
    return found | {"reworded": sorted({*found["reworded"], *filter(before.by_id.__contains__, posed_anew)})}


def progress_of(edition: Edition) -> Progress:
    states = Counter(dict(edition.evaluations.values_list("state").annotate(Count("pk"))))
    waits = edition.evaluations.filter(state=State.WAITING).values_list("waiting_for", flat=True).distinct()
    done = states.total() - sum(states[state] for state in PENDING)
    return Progress(done, states.total(), outstanding(edition).count(), list(waits))


def movements(current: Edition, edition: Edition) -> list[Movement]:
    """One for each cohort that has ranked entries in either edition, and each sub-track that both editions have."""
    submissions = edition.track.submissions.select_related("system", "team").in_bulk()
    labels = {each.key: each.label for each in (*current.cohorts, *edition.cohorts)}
    found = []
    partial = set(edition.evaluations.filter(PARTIAL).values_list("submission", flat=True))
    cohorts = sorted({submission.cohort for submission in submissions.values()})
    boards = [(key, name) for key in cohorts for name in ("", *_kept_sub_tracks(current, edition, key))]
    for cohort, name in boards:
        before, after = _places(current, cohort, name), _places(edition, cohort, name)
        # An entry may have come in since `submissions` was read.
        moves = [
            Move(submissions[key], before.get(key), after.get(key), key in partial)
            for key in after | before
            if key in submissions
        ]
        changed = [move for move in moves if move.is_change]
        if moves:
            title = ", ".join(filter(None, [labels.get(cohort, cohort), name]))
            found.append(Movement(title, current.ranked_by, edition.ranked_by, changed, len(moves) - len(changed)))
    return found


def _kept_sub_tracks(current: Edition, edition: Edition, cohort: str) -> list[str]:
    return [name for name in edition.sub_tracks_of(cohort) if name in current.sub_tracks_of(cohort)]


def _places(edition: Edition, cohort: str, sub_track: str) -> dict[object, Place]:
    if cohort not in edition.cohort_keys:
        return {}
    board = board_of(edition, cohort, organiser=True, sub_track=sub_track)
    key = board.ranked_by.key
    return {row.submission: Place(row.rank, row.scores[key]["value"] or 0) for row in board.rows if row.rank}


def losses(edition: Edition) -> list[Loss]:
    """The entries that have scores now and would have none after the switch, each with the reason."""
    ended = {each.submission_id: each for each in edition.evaluations.filter(state__in=[State.FAILED, State.CANCELLED])}
    same = {version.pk: asks_same_questions(version, edition.version) for version in edition.track.versions.all()}
    return [
        _loss(edition, submission, ended.get(submission.pk), same_questions=same[submission.version_id])
        for submission in left_behind(edition).select_related("system", "team")
    ]


def _loss(edition: Edition, submission: Submission, ended: Evaluation | None, *, same_questions: bool) -> Loss:
    if ended:
        errors = [str(problem) for problem in ended.problem_list if problem.severity == "error"]
        return Loss(submission, f"Grading failed. {errors[0]}" if errors else "Grading was cancelled.", may_retry=True)
    if submission.kind == Submission.Kind.REPORTED:
        return Loss(submission, "Its scores were reported for other labels or other scoring, and it has no file.")
    if submission.cohort not in edition.cohort_keys:
        return Loss(submission, f"Its {edition.scorer.cohort_label.lower()} has no board in this edition.")
    if submission.kind == Submission.Kind.PREDICTIONS and not same_questions:
        return Loss(submission, "Its predictions answer other questions.")
    return Loss(submission, "It was scored after this edition began, and is not in its queue yet.", may_retry=True)
