"""Functions of release 0.1 that the site no longer needs. Programs reach them by their old paths."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from cachetools import LRUCache

from grading.statistics import SHARE
from leaderboard.accounts.models import User
from leaderboard.benchmarks.disclosure import Disclosure
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.ranges import Ranges
from leaderboard.submissions.declarations import system_declared
from leaderboard.submissions.managing import change_entry
from leaderboard.submissions.models import Submission, System


def ranks(descending: Sequence[float]) -> list[int]:
    return SHARE.ranks(descending)


def rounded(value: float) -> float:
    return -SHARE.order(value)


def rivals_of_leader(board: Board, ranges: Ranges) -> int:
    return ranges[board.ranking.listed[0]][1] - 1 if ranges else 0


def awaits_reveal(track: Track) -> bool:
    return track.awaits_reveal


def questions_hidden(track: Track, version: DatasetVersion) -> bool:
    return Disclosure.of(track, version).questions_hidden


def scores_shown(track: Track) -> bool:
    return Disclosure.of(track, DatasetVersion()).scores


def private_scores_shown(track: Track) -> bool:
    return Disclosure.of(track, DatasetVersion()).private_scores


def smallest_slice_shown(edition: Edition) -> int | None:
    return edition.disclosure.smallest_slice


def run_details_shown(submission: Any, edition: Edition) -> bool:
    return not questions_hidden(submission.track, edition.version)


def declared_system(user: User, submission: Submission, name: str, fields: Mapping[str, Any]) -> System:
    return system_declared(submission.team, {**fields, "name": name})


def declare(user: User, system: System, fields: Mapping[str, Any]) -> None:
    """For every entry that shares the row."""
    for submission in system.submissions.all():
        change_entry(user, submission, system=fields)


def lock_system(system: System) -> None:
    system.refresh_from_db(from_queryset=System.objects.select_for_update(no_key=True))


class Memo:
    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(size)

    def get(self, key: Hashable, work: Callable[[], Any]) -> Any:
        return self._values[key] if key in self._values else self._values.setdefault(key, work())
