"""What a marker is asked next. Neither an answer's id nor its place says which entry or share it is from."""

import hashlib
from bisect import bisect_right
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from leaderboard.benchmarks.models import Edition, Track
from leaderboard.marking.eligible import graded, on_a_board
from leaderboard.marking.marks import Hand
from leaderboard.marking.models import Answer, Response


def wanted(track: Track) -> QuerySet[Answer]:
    """The answers that a board needs, in the present edition or the one that is being prepared."""
    through = "paper__evaluation__"
    given = Response.objects.filter(graded(through), on_a_board(through), answer=OuterRef("pk"))
    return Answer.objects.filter(Exists(given), track=track)


def needing_second(edition: Edition) -> Q:
    return Q(opinions=1, settled=False, draw__lt=edition.marked_twice_percent)


class Work:
    """All that is left for one marker. A question's answers come together, and each marker has the questions in an
    order of their own, so that two who work at once are seldom shown the same one."""

    def __init__(self, hand: Hand, edition: Edition) -> None:
        self.hand, self.track = hand, edition.track
        lacking = wanted(self.track).filter(Q(verdict=None) | needing_second(edition))
        own = hand.marks(self.track).filter(answer=OuterRef("pk"))
        self._left = sorted(
            self._place(*each) for each in lacking.filter(~Exists(own)).values_list("question_key", "pk")
        )

    def __len__(self) -> int:
        return len(self._left)

    def answers(self, limit: int | None = None, after: Answer | None = None) -> Sequence[Answer]:
        """Those before `after` were skipped, and come last."""
        start = bisect_right(self._left, self._place(after.question_key, after.pk)) if after else 0
        keys = [key for _, key in self._left[start:] + self._left[:start]][:limit]
        found = Answer.objects.in_bulk(keys)
        return [found[key] for key in keys]

    def _place(self, question_key: str, key: str) -> tuple[bytes, str]:
        return hashlib.sha256(f"{self.hand.user.pk} {question_key}".encode()).digest(), key
