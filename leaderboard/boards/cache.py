"""All that a web process remembers of boards. A function's arguments are its key, so no key is written by hand."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar, cast

from django.http import HttpRequest, HttpResponse

from grading.limits import MIB
from leaderboard.benchmarks.models import Edition
from leaderboard.boards.changes import Mark, mark_of
from leaderboard.files.memory import F, Memory

T = TypeVar("T")

# The longest that a shared page lags behind what the log of changes misses, such as the clock or a benchmark's title.
FRESH_SECONDS = 1

# Separate caches, so that reading many whole boards does not evict the summaries that the home page needs.
mirrors, item_arrays, views = Memory(128 * MIB), Memory(64 * MIB), Memory(32 * MIB)
exports = Memory(32 * MIB)


@dataclass(frozen=True)
class Stamp:
    """All that a board depends on: the `setting` in which it is shown, and the `mark` of its track's last change."""

    setting: Hashable
    mark: Mark
    around: Mark | None = field(default=None, compare=False)
    """The mark of the last change to anything but entries."""


def setting_of(edition: Edition) -> Hashable:
    track = edition.track
    which = edition.pk, edition.created_at, edition.ranked_by.key, edition.private_percent, edition.sample_size
    return which, track.edition_id, track.listing, track.is_frozen, edition.disclosure, str(track.entry_fields)


def until_changed(work: F) -> F:
    """Keeps the result until something changes in the track of a board or edition among the arguments."""

    def key(argument: Any) -> Hashable:
        if isinstance(argument, Edition):
            return Stamp(setting_of(argument), mark_of(argument.track_id))
        return getattr(argument, "stamp", argument)

    return views.keeps(work, key)


def whatever_the_entries(work: F) -> F:
    """Like `until_changed`, but the result outlasts changes to entries. So `work` must not read the ranking."""

    def key(argument: Any) -> Hashable:
        return (argument.stamp.setting, argument.stamp.around) if hasattr(argument, "stamp") else argument

    return views.keeps(work, key)


def latest(work: Callable[[Any], T]) -> Callable[[Any], T]:
    """Like `until_changed`, for a large result of one board. Only the newest is kept, to save memory."""

    def kept(board: Any) -> T:
        mark, result = mirrors.get(key := (work, board.stamp.setting)) or (None, None)
        if mark != board.stamp.mark:
            mirrors.put(key, (board.stamp.mark, result := work(board)))
        return cast(T, result)

    return kept


def mirrored(edition: Edition, final: bool, follow: Callable[[Any, Mark], T], part: Hashable = None) -> T:
    """This process's copy of an edition's entries, or of a `part`. After a change, `follow(old, mark)` renews it."""
    key = edition.pk, edition.created_at, edition.ranked_by.key, final, part
    with _lock(key):
        # The mark is taken first: a change that slips in before the entries are read is only read twice.
        held, mark = mirrors.get(key), mark_of(edition.track_id)
        if held is None or held.mark != mark:
            mirrors.put(key, held := follow(held, mark))
        return held


@mirrors.keeps
def _lock(key: Hashable) -> Lock:
    return Lock()


def shared_among_visitors(request: HttpRequest, render: Callable[[], tuple[int, HttpResponse]]) -> HttpResponse:
    """One rendering for all who ask in the same second. `render` gives the id of the page's track, and the page."""
    if request.GET or request.user.is_authenticated or "messages" in request.COOKIES or hasattr(request, "archived_at"):
        return render()[1]
    track_id, drawn_at, stale_at, content = views.get(request.path) or (None, None, 0, b"")
    # Taken before rendering, so that a change made meanwhile is seen by the next request.
    mark, now = track_id and mark_of(track_id), time.monotonic()
    if mark and mark == drawn_at and now < stale_at:
        return HttpResponse(content)
    drawn_for, response = render()
    views.put(request.path, (drawn_for, drawn_for == track_id and mark, now + FRESH_SECONDS, response.content))
    return response
