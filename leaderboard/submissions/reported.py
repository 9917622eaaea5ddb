"""Entries that an organiser vouches for: scores from an earlier board, with no file behind them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from django.db import transaction

from grading.problems import BadInput
from leaderboard.accounts.models import Team, User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Benchmark, Edition
from leaderboard.benchmarks.references import add_reference, change_reference
from leaderboard.queue.models import State
from leaderboard.submissions.declarations import redeclare, system_declared
from leaderboard.submissions.departures import noting_departure
from leaderboard.submissions.managing import lock_entry, log_change
from leaderboard.submissions.models import Evaluation, Submission


@dataclass(frozen=True)
class PastEntry:
    """`system` holds fields of `System`. One that `is_cited` stands beside the board, and needs no day."""

    day: date | None
    name: str
    team: str
    system: Mapping[str, Any]
    scores: Mapping[str, float]
    cohort: str = ""
    trained_on_dev: bool = False
    other_set: str = ""
    human: bool = False

    @property
    def is_cited(self) -> bool:
        return self.human or bool(self.other_set)


def outside_team(benchmark: Benchmark, name: str) -> Team:
    """A team with no accounts, for reported entries. A real team of that name is never used: it would own them."""
    outsiders = Team.objects.filter(name=name, personal_of=None, joined_members=None)
    known = outsiders.filter(submissions__track__benchmark=benchmark).exclude(submissions__on_behalf=False)
    return known.first() or Team.objects.create(name=name)


@transaction.atomic
def add_past_entries(actor: User | None, edition: Edition, entries: Sequence[PastEntry]) -> None:
    """An entry that is here already, by day, team and name, is updated, so a corrected file can be sent again."""
    track = lock_track(edition.track_id)
    if track.edition_id != edition.pk:
        raise BadInput("The track moved to another edition meanwhile. Nothing was imported.")
    for entry in entries:
        (_cite if entry.is_cited else _rank)(actor, edition, entry)


def left_beside(edition: Edition, entries: Sequence[PastEntry]) -> list[str]:
    """Names of reported entries that an import would duplicate, having the same scores under another day or set."""
    given = defaultdict(list)
    for each in entries:
        given[each.team, each.name, each.cohort].append(each)
    reported = edition.evaluations.filter(submission__kind=Submission.Kind.REPORTED).order_by("submission__created_at")
    names = []
    for evaluation in reported.select_related("submission__system", "submission__team"):
        here, scores = evaluation.submission, {key: total["value"] for key, total in evaluation.scores.items()}
        alike = given[here.team.name, here.system.name, here.cohort]
        replaced = any(not each.is_cited and each.day == here.created_at.date() for each in alike)
        if not replaced and any(each.scores == scores for each in alike):
            names.append(here.system.name)
    return names


@transaction.atomic
def remove(actor: User, submission: Submission) -> None:
    lock_entry(submission)
    if submission.kind != Submission.Kind.REPORTED:
        raise BadInput("Only a reported entry can be removed. Hide this one instead.")
    log_change(actor, submission, "Removed the reported entry")
    with noting_departure(submission):
        submission.delete()


def _rank(actor: User | None, edition: Edition, entry: PastEntry) -> None:
    if entry.day is None:
        raise BadInput(f"{entry.name} has no date, and a ranked entry needs one.")
    team = outside_team(edition.track.benchmark, entry.team)
    # At noon, so that readers in nearly every time zone see the same day.
    when = datetime.combine(entry.day, time(12), UTC)
    known = {"kind": Submission.Kind.REPORTED, "team": team, "cohort": entry.cohort, "created_at": when}
    submission = edition.track.submissions.filter(system__name=entry.name, **known).first()
    if submission is None:
        system = system_declared(team, {**entry.system, "name": entry.name})
        submission = edition.track.submissions.create(
            system=system, version=edition.version, submitted_by=actor, on_behalf=True, **known
        )
    ended = {"state": State.SCORED, "queued_at": when, "finished_at": when}
    evaluation, _ = Evaluation.objects.get_or_create(submission=submission, edition=edition, defaults=ended)
    before = {key: total["value"] for key, total in evaluation.scores.items()}
    changes = {
        **audit.apply(submission, {"trained_on_dev": entry.trained_on_dev}),
        **redeclare(submission, entry.system),
    }
    totals = {key: {"value": value, "low": None, "high": None} for key, value in entry.scores.items()}
    if audit.apply(evaluation, {"scores": totals}):
        changes["scores"] = (before or "", dict(entry.scores))
    if changes:
        log_change(actor, submission, "Reported", changes)


def citation_of(edition: Edition, entry: PastEntry) -> dict[str, Any]:
    """The fields of its `ReferenceRow`."""
    author = entry.system.get("organisation") or entry.team
    if entry.day:
        source = f"{author}, {entry.day.day} {entry.day:%b %Y}"
    else:
        source = "An earlier board" if author.rstrip("* ") == entry.name else author
    cohort = next((f" ({each.label})" for each in edition.cohorts if each.key == entry.cohort), "")
    return {
        "system": f"{entry.name}{'*' * entry.trained_on_dev}{cohort}",
        "source": source,
        "split": entry.other_set,
        "scores": dict(entry.scores),
        "url": entry.system.get("paper_url") or entry.system.get("code_url", ""),
        "human": entry.human,
    }


def _cite(actor: User | None, edition: Edition, entry: PastEntry) -> None:
    fields = citation_of(edition, entry)
    known = {name: fields[name] for name in ("system", "source", "split")}
    same_set = {} if entry.other_set else {"test_digest": edition.version.test_digest}
    if row := edition.track.references.filter(**known, **same_set).first():
        change_reference(actor, row, fields)
    else:
        add_reference(actor, edition, fields)
