"""A submission's state and scores as one viewer may see them. Pages and the API show nothing else of an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Prefetch, QuerySet

from grading.problems import Problem, error, warning
from grading.scorers.base import Metric
from grading.scorers.copies import COPIED
from grading.statistics import Total
from leaderboard.benchmarks.disclosure import Disclosure
from leaderboard.benchmarks.models import Edition
from leaderboard.queue.models import PENDING, Fault, Stage, State
from leaderboard.queue.turns import place_in_queue
from leaderboard.submissions.models import BARRED, Evaluation, Submission

Totals = Mapping[str, Total]


@dataclass(frozen=True)
class SubTrackOutcome:
    name: str
    scores: Totals
    private_scores: Totals
    headline: Total | None
    private_headline: Total | None


@dataclass(frozen=True)
class Outcome:
    submission: Submission
    edition: Edition
    status: str
    stage: str
    fault: str
    scores: Totals
    private_scores: Totals
    scores_withheld: bool
    notes: Mapping[str, float]
    problems: list[Problem]
    answered: int | None
    total: int | None
    progress: float | None
    place: int | None
    reading: Mapping[str, Any]
    entered: Sequence[str] = ()
    not_entered: Sequence[str] = ()
    sub_tracks: Sequence[SubTrackOutcome] = ()

    @property
    def is_pending(self) -> bool:
        return self.status in PENDING

    @property
    def is_superseded(self) -> bool:
        """Whether the track has moved to an edition that this submission is not graded in."""
        stands = self.status not in (State.FAILED, State.CANCELLED)
        return stands and self.edition.pk != self.submission.track.edition_id

    @property
    def whereabouts(self) -> str:
        """Whether the public sees it, in words."""
        entry = self.submission
        reasons = [
            (entry.withdrawn, "it is withdrawn"),
            (entry.standing in BARRED, f"it is {entry.standing}"),
            (self.status == State.FAILED, "it failed"),
            (self.status == State.CANCELLED, "it was cancelled"),
        ]
        conditions = [
            (entry.standing == Submission.Standing.IN_REVIEW, "it is reviewed"),
            (self.is_pending and self.stage != Stage.JUDGE, "it is graded"),
            (not self.edition.disclosure.scores, self.edition.disclosure.scores_when.removeprefix("when ")),
        ]
        if reason := next((words for holds, words in reasons if holds), ""):
            return f"Not on the board: {reason}"
        until = [words for holds, words in conditions if holds and entry.visibility != Submission.Visibility.PRIVATE]
        return f"Not until {' and '.join(until)}" if until else entry.get_visibility_display()

    @property
    def cohort_label(self) -> str:
        cohort = self.submission.cohort
        return next((each.label for each in self.edition.cohorts if each.key == cohort), cohort)

    @property
    def score_rows(self) -> list[tuple[Metric, Total | None, Total | None]]:
        return [
            (each, self.scores.get(each.key), self.private_scores.get(each.key)) for each in self.edition.shown_scores
        ]

    @property
    def has_intervals(self) -> bool:
        return any(total["low"] is not None for total in self.scores.values())

    @property
    def headline(self) -> Total | None:
        return self.scores.get(self.edition.ranked_by.key)

    @property
    def deciding(self) -> Total | None:
        """The private share's headline, once the viewer may see that."""
        return (self.private_scores or self.scores).get(self.edition.ranked_by.key)


def with_evaluations(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Loads what `outcome_of` needs for many submissions at once."""
    evaluations = Prefetch("evaluations", Evaluation.objects.select_related("edition__version"))
    return submissions.select_related("system", "team", "track__benchmark").prefetch_related(evaluations)


def current_evaluation(submission: Submission) -> Evaluation:
    """In the track's current edition, or else in the last published one that it was graded in."""

    def precedence(evaluation: Evaluation) -> tuple[bool, bool, int]:
        edition = evaluation.edition
        return edition.pk == submission.track.edition_id, edition.state == Edition.State.PUBLISHED, edition.number

    return max(submission.evaluations.all(), key=precedence)


def outcome_of(submission: Submission, *, organiser: bool = False) -> Outcome:
    """For the submitter's team, or for an organiser, who sees everything."""
    evaluation = current_evaluation(submission)
    disclosure = Disclosure.of(submission.track, evaluation.edition.version)
    has_scores = evaluation.state not in (State.FAILED, State.CANCELLED)
    shown = has_scores and (organiser or disclosure.scores)
    private = organiser or disclosure.private_scores
    details = organiser or not disclosure.questions_hidden
    # Where the labels are hidden, to say that the answers equal them would tell more than the public score does.
    doubts = [COPIED] if evaluation.equals_references and shown and (organiser or disclosure.labels) else []
    # A scoring program's message may well give the score, and that of all items gives away the private share's.
    held = not shown or (evaluation.edition.private_percent and not private)
    details = details and not (evaluation.edition.program_file and evaluation.state == State.SCORED and held)
    by_program = evaluation.stage == Stage.RUN and not submission.is_model
    if organiser and submission.doubt:
        doubts.append(warning(f"This entry keeps the reading that it was accepted with. {submission.doubt}"))
    return Outcome(
        submission=submission,
        edition=evaluation.edition,
        status=evaluation.status,
        stage=Stage.SCORE if evaluation.stage == Stage.SLOW or by_program else evaluation.stage,
        fault=evaluation.fault,
        scores=_in_order(evaluation, evaluation.scores) if shown else {},
        private_scores=_in_order(evaluation, evaluation.private_scores) if shown and private else {},
        scores_withheld=has_scores and not shown,
        notes=evaluation.notes if shown and details else {},
        problems=[*(evaluation.problem_list if details else _fixed_reasons(evaluation)), *doubts],
        # A run's output stays hidden if the questions were so at the time.
        reading=evaluation.reading if organiser or (details and not submission.is_model) else {},
        answered=evaluation.answered if details else None,
        total=evaluation.total,
        progress=evaluation.progress if details else None,
        place=place_in_queue(evaluation),
        entered=evaluation.entered if has_scores else (),
        not_entered=evaluation.not_entered if has_scores else (),
        sub_tracks=_sub_tracks(evaluation, private) if shown else (),
    )


def _sub_tracks(evaluation: Evaluation, with_private: bool) -> list[SubTrackOutcome]:
    key, found = evaluation.edition.ranked_by.key, []
    for each in evaluation.sub_tracks.order_by("pk") if evaluation.entered else ():
        public, private = (
            _in_order(evaluation, each.scores),
            _in_order(evaluation, each.private_scores if with_private else {}),
        )
        found.append(SubTrackOutcome(each.name, public, private, public.get(key), private.get(key)))
    return found


def _in_order(evaluation: Evaluation, totals: Totals) -> Totals:
    """PostgreSQL keeps no order of keys."""
    return {each.key: totals[each.key] for each in evaluation.edition.shown_scores if each.key in totals} | dict(totals)


def _fixed_reasons(evaluation: Evaluation) -> list[Problem]:
    """The problems that quote nothing from predictions for hidden questions."""
    if evaluation.status == State.WAITING:
        return evaluation.problem_list[:1]
    fixed = evaluation.fault == Fault.SITE or evaluation.stage == Stage.RUN
    if evaluation.state == State.FAILED:
        return evaluation.problem_list if fixed else [error("The predictions could not be read.")]
    return []
