"""The prompts that every try has left without a reply. Their entries wait until an organiser settles them."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from grading.endpoints.transcripts import TRIES
from grading.judge.rulings import Ruling
from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Track
from leaderboard.endpoints.models import Exchange
from leaderboard.queue import leases
from leaderboard.queue.models import PENDING, Stage
from leaderboard.submissions.models import Evaluation

HELD = "An organiser can settle them, under Endpoints in the track's console."
OUTCOMES = {"again": "be asked again", "right": "count as right", "wrong": "count as wrong"}


def held_in(track: Track) -> QuerySet[Exchange]:
    pending = Evaluation.objects.filter(edition__track=track, state__in=PENDING)
    judging = Q(signature__in=pending.filter(stage=Stage.JUDGE).values("edition__judge_signature"), baseline=None)
    awaited = judging | Q(baseline__in=pending.values("submission"))
    return track.exchanges.filter(~Q(problem=""), awaited, tries__gte=TRIES).order_by("updated_at", "key")


@transaction.atomic
def settle(actor: User, track: Track, outcome: str, seen: datetime, key: str = "") -> None:
    """Settles one prompt, or with no `key` all that were held at the time `seen`.

    A baseline's prompt that is to count as wrong gets an empty reply.
    """
    track = lock_track(track.pk)
    held = held_in(track).filter(Q(key=key) if key else Q(), updated_at__lte=seen)
    first = held.first()
    if first is None:
        raise BadInput("That has been settled already.")
    if outcome not in OUTCOMES or (outcome == "right" and (not key or first.baseline_id)):
        raise BadInput("Only a judge's answers can be counted as right, and only one at a time.")
    if outcome == "again":
        count = held.update(tries=0)
    else:
        settled = {"problem": "", "settled_by": actor.username}
        count = held.exclude(baseline=None).update(reply="", **settled)
        count += held.update(reply=str(Ruling(outcome == "right", "")), **settled)
    which = {"question": ("", first.question), "answer": ("", first.answer)} if key else {}
    action = f"Had {count:,} of the prompts that an endpoint left unanswered in {track.full_title} {OUTCOMES[outcome]}."
    audit.record(actor, track.benchmark, action, which)
    leases.wake(Evaluation.objects.filter(edition__track=track))
