"""Making a track a board of reported scores, which has no dataset, and changing its metrics."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from grading.datasets import Dataset
from grading.problems import BadInput, BrokenScorer
from grading.scorers.reported import ReportedScorer
from leaderboard.accounts.models import User
from leaderboard.benchmarks.datasets import store_set
from leaderboard.benchmarks.editions import add_version, draft_edition, live_editions, lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.revising import regrading


def check_may_report(track: Track) -> None:
    if track.phase and not track.edition_id:
        raise BadInput("A board of reported scores has no phases. Make another track for it.")
    if not all(edition.is_reported for edition in live_editions(track)):
        raise BadInput("This track has a test set. For a board of reported scores, make another track.")


@transaction.atomic
def set_reported_board(actor: User | None, track: Track, settings: Mapping[str, Any]) -> Edition:
    """`settings` are those of `ReportedScorer`. A change makes a new edition, which has the board at once."""
    track = lock_track(track.pk)
    check_may_report(track)
    current, pinned = track.edition, ReportedScorer(settings).pinned_settings()
    if current and current.settings == pinned:
        return current
    # An empty set stands in, so that whatever reads, saves or checks a track's files finds them.
    empty = store_set(ReportedScorer(), Dataset(()))
    version = current.version if current else add_version(actor, track, ReportedScorer.name, empty)
    try:
        edition = regrading.prepare(actor, draft_edition(version, pinned))
    except BrokenScorer as broken:
        raise BadInput(str(broken)) from None
    if edition.state == Edition.State.PREPARING:
        _check_scores_fit(edition)
        regrading.switch(actor, edition)
    return edition


def _check_scores_fit(edition: Edition) -> None:
    if lost := regrading.left_behind(edition).select_related("system").first():
        raise BadInput(f"{lost.system} has none of these metrics. Keep one that it has, or remove the entry first.")
    for name, scores in edition.evaluations.values_list("submission__system__name", "scores"):
        for metric in edition.score_metrics:
            if metric.key in scores and not metric.allows(value := scores[metric.key]["value"]):
                raise BadInput(f"{metric.label} must then be {metric.allowed}, and {name} has {value:g}.")
