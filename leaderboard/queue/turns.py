"""The order of service: new uploads before re-gradings, and teams in turn."""

from django.db.models import Max, Min, Q
from django.db.models.functions import Coalesce

from leaderboard.queue.models import PENDING, Job, State

ORDER = ("regrade", "turn", "pk")


def next_turn(model: type[Job], stage: str, own: Q) -> int:
    """One more than the turn that is being served, and than the turns of all its sender's `own` pending jobs."""
    pending = model._default_manager.filter(state__in=PENDING, stage=stage, regrade=False)
    # Others overtake a waiting job, so its turn counts as the one being served only if every job waits.
    served = Coalesce(Min("turn", filter=~Q(state=State.WAITING)), Min("turn", default=0))
    return int(max(pending.aggregate(served=served, own=Max("turn", filter=own, default=0)).values())) + 1


def turn_of(job: Job, stage: str) -> int:
    """For a job that is about to join a queue. Re-gradings go in the order of their making."""
    return 0 if job.regrade else next_turn(type(job), stage, job.same_sender)


def place_in_queue(evaluation: Job) -> int | None:
    """1 if it is next; None unless it is queued."""
    if evaluation.status != State.QUEUED:
        return None
    same_class = Q(regrade=evaluation.regrade)
    earlier = Q(turn__lt=evaluation.turn) | Q(turn=evaluation.turn, pk__lt=evaluation.pk)
    ahead = Q(regrade__lt=evaluation.regrade) | (same_class & earlier)
    return type(evaluation)._default_manager.filter(ahead, state=State.QUEUED, stage=evaluation.stage).count() + 1
