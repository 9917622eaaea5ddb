"""The ways in which organisers look for entries, in one track or across several."""

from collections.abc import Callable, Iterable
from uuid import UUID

from django.db.models import Q, QuerySet

from leaderboard.benchmarks.models import Track
from leaderboard.queue.models import PENDING, State
from leaderboard.submissions.doubts import doubted
from leaderboard.submissions.models import BARRED, Evaluation, Submission
from leaderboard.submissions.moderating import with_copies
from leaderboard.submissions.picks import in_review
from leaderboard.submissions.visibility import published


def _graded(track: Track, *states: str) -> Q:
    return Q(pk__in=Evaluation.objects.filter(edition=track.edition_id, state__in=states).values("submission"))


FILTERS: dict[str, tuple[str, Callable[[Track], Q]]] = {
    "": ("All entries", lambda track: Q()),
    "review": ("Awaiting review", lambda track: Q(pk__in=in_review(track))),
    "published": ("Published", lambda track: published() & _graded(track, State.SCORED)),
    "pending": ("Being graded", lambda track: _graded(track, *PENDING)),
    "failed": ("Failed", lambda track: _graded(track, State.FAILED)),
    "copies": ("Identical to another team's", lambda track: Q(pk__in=with_copies(track).values("submission"))),
    "doubted": ("Perhaps misread, or equal to the references", doubted),
    "picked": ("Picked", lambda track: Q(picked=True)),
    "barred": ("Hidden or disqualified", lambda track: Q(standing__in=BARRED)),
    "unlisted": ("Private or withdrawn", lambda track: Q(visibility=Submission.Visibility.PRIVATE) | Q(withdrawn=True)),
    "reported": ("Reported", lambda track: Q(kind=Submission.Kind.REPORTED)),
}


def find_entries(tracks: Iterable[Track], show: str = "", sought: str = "") -> QuerySet[Submission]:
    """Newest first. `show` is a key of `FILTERS`, and `sought` is part of a system, team or organisation's name."""
    chosen = Q(*(Q(track=track) & FILTERS[show][1](track) for track in tracks), Q(pk=None), _connector=Q.OR)
    named = Q(system__name__icontains=sought) | Q(team__name__icontains=sought)
    found = Submission.objects.filter(chosen, named | Q(system__organisation__icontains=sought))
    return found.order_by("-created_at", "pk")


def flagged(submissions: Iterable[Submission], show: str) -> set[UUID]:
    """Those of them that a filter would show."""
    listed = list(submissions)
    found = find_entries({each.track for each in listed}, show).filter(pk__in=[each.pk for each in listed])
    return set(found.values_list("pk", flat=True))
