"""Which evaluations take part in marking, as conditions for queries."""

from typing import Any

from django.db.models import F, Q

from leaderboard.benchmarks.models import Edition
from leaderboard.queue.models import PENDING, Stage, State
from leaderboard.submissions.visibility import published


def graded(prefix: str = "") -> Q:
    """Evaluations with answers and scores, in editions that are marked. An earlier edition's board stays as it was."""

    def where(**conditions: Any) -> Q:
        return Q(**{prefix + name: value for name, value in conditions.items()})

    live = where(edition__track__edition=F(f"{prefix}edition")) | where(edition__state=Edition.State.PREPARING)
    return where(edition__sample_size__gt=0) & live & scored(prefix)


def on_a_board(prefix: str = "") -> Q:
    """Only these make work for markers."""
    return scored(prefix) & published(f"{prefix}submission__")


def scored(prefix: str = "") -> Q:
    judging = Q(**{f"{prefix}state__in": PENDING, f"{prefix}stage": Stage.JUDGE})
    # An entry of only some sub-tracks has no overall score to correct.
    whole = Q(**{f"{prefix}items_file__gt": ""}) & ~Q(**{f"{prefix}scores": {}})
    return (Q(**{f"{prefix}state": State.SCORED}) | judging) & whole
