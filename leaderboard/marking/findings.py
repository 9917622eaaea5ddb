"""What the marks show: how far the work is, how well markers agree, and how well the judge agrees with them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from django.db.models import Count, Max, Q, QuerySet

from grading.statistics import Estimate, codes, estimate
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.marking.eligible import on_a_board
from leaderboard.marking.marks import standing
from leaderboard.marking.models import Answer, Response
from leaderboard.marking.papers import unread
from leaderboard.marking.work import needing_second, wanted
from leaderboard.submissions.picks import disputed


@dataclass(frozen=True)
class Progress:
    answers: int
    marked: int
    needing_second: int
    disputed: int
    unread: int


@dataclass(frozen=True)
class Agreement:
    """Over the pairs of marks on one answer. `kappa` allows for chance (Scott's), and is None if all are alike."""

    answers: int
    percent: float
    kappa: float | None


@dataclass(frozen=True)
class Contribution:
    """One marker's work. `mark` is the id of one of their marks, by which a form can name them."""

    name: str
    marks: int
    accepted: int
    mark: int


@dataclass(frozen=True)
class JudgeFindings:
    """In percent of distinct answers: of all, of those that people rejected, and of those that they accepted.

    A rate is None where there are no such answers.
    """

    label: str
    agrees: Estimate
    accepts_wrong: Estimate | None
    rejects_right: Estimate | None

    @property
    def rows(self) -> list[tuple[str, Estimate]]:
        labels = "Agrees with the marks", "Accepts what is marked wrong", "Rejects what is marked right"
        rows = zip(labels, (self.agrees, self.accepts_wrong, self.rejects_right), strict=True)
        return [(label, each) for label, each in rows if each]


def progress_of(edition: Edition) -> Progress:
    counts = wanted(edition.track).aggregate(
        answers=Count("pk"),
        marked=Count("verdict"),
        needing_second=Count("pk", filter=needing_second(edition)),
        disputed=Count("pk", filter=disputed()),
    )
    return Progress(**counts, unread=unread(edition.track).count())


def agreement_of(track: Track) -> Agreement | None:
    given = defaultdict(list)
    for key, correct in standing(track).filter(settles=False, answer__opinions__gt=1).values_list("answer", "correct"):
        given[key].append(correct)
    pairs = np.array([pair for marks in given.values() for pair in combinations(marks, 2)], np.bool_)
    if not len(pairs):
        return None
    same, accepted = float((pairs[:, 0] == pairs[:, 1]).mean()), float(pairs.mean())
    chance = accepted**2 + (1 - accepted) ** 2
    return Agreement(len(given), 100 * same, (same - chance) / (1 - chance) if chance < 1 else None)


def contributions(track: Track) -> list[Contribution]:
    groups = standing(track).filter(settles=False).order_by().values_list("on_behalf_of", "user_name")
    marks, accepted, last = Counter[str](), Counter[str](), {}
    counted = groups.annotate(Count("pk"), yes=Count("pk", filter=Q(correct=True)), latest=Max("pk"))
    for behalf, user, given, yes, latest in counted:
        name = f"{behalf} (by spreadsheet)" if behalf else user
        marks[name] += given
        accepted[name] += yes
        last[name] = latest
    return [Contribution(name, count, accepted[name], last[name]) for name, count in sorted(marks.items())]


def differences(track: Track) -> QuerySet[Answer]:
    """Those that await settling, then those that were settled."""
    return wanted(track).filter(disputed() | Q(settled=True)).order_by("settled", "question_key", "pk")


def judge_findings(edition: Edition, *, private: bool | None = None) -> JudgeFindings | None:
    """On the answers of the entries on the board. With `private`, only on that share's papers that are all marked,
    so that the figure moves with the board's scores and not with each mark."""
    judged = edition.judged_metric
    responses = Response.objects.filter(
        on_a_board("paper__evaluation__"), paper__evaluation__edition=edition, answer__verdict__in=[0, 1]
    )
    if judged:
        responses = responses.filter(paper__evaluation__scores__has_key=judged.key)
    if private is not None:
        responses = responses.filter(paper__private=private).exclude(paper__residuals=b"")
    rows = responses.order_by("answer").values_list("answer", "answer__question_key", "answer__verdict", "automatic")
    found = [(question, bool(verdict), automatic >= 0.5) for _, question, verdict, automatic in rows.distinct()]
    agrees = _share([(question, people == judge) for question, people, judge in found])
    if agrees is None:
        return None
    return JudgeFindings(
        judged.label if judged else "Token recall of a half or more",
        agrees,
        _share([(question, judge) for question, people, judge in found if not people]),
        _share([(question, not judge) for question, people, judge in found if people]),
    )


def _share(outcomes: Sequence[tuple[str, bool]]) -> Estimate | None:
    """The answers to one question are a cluster."""
    if not outcomes:
        return None
    return estimate([hit for _, hit in outcomes], codes([question for question, _ in outcomes]), binary=True)
