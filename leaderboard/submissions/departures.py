"""A board may have been cited, so its edition counts the entries that have been taken off it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F
from django.utils import timezone

from leaderboard.benchmarks.models import Edition
from leaderboard.queue.models import PENDING, State
from leaderboard.submissions.models import UNGRADED, Evaluation, Submission
from leaderboard.submissions.visibility import published


@contextmanager
def noting_departure(submission: Submission) -> Iterator[None]:
    """Wrap a change to an entry in this, inside its transaction. Only a board that showed the entry counts it."""
    graded = Evaluation.objects.filter(
        published("submission__"),
        submission=submission.pk,
        state__in=[*PENDING, State.SCORED],
        edition__state=Edition.State.PUBLISHED,
    ).exclude(UNGRADED)
    shown = {each.edition_id for each in graded.select_related("edition") if each.edition.disclosure.scores}
    yield
    left = Edition.objects.filter(pk__in=shown).exclude(pk__in=graded.values("edition"))
    left.update(departures=F("departures") + 1, departed_at=timezone.now())
