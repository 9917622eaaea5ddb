"""A benchmark at a glance: each track's leader, and a ranking of the systems that entered them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grading.statistics import Total
from leaderboard.benchmarks.models import Track
from leaderboard.boards.cache import until_changed
from leaderboard.boards.ranking.board import Board, board_of
from leaderboard.boards.ranking.entries import BoardEntry


@dataclass(frozen=True)
class AcrossTracks:
    """A system's best entry in each track, and the mean of their scores."""

    rank: int
    entries: tuple[BoardEntry, ...]
    mean: Total

    @property
    def trained_on_dev(self) -> bool:
        return any(entry.trained_on_dev for entry in self.entries)


@dataclass(frozen=True)
class Overview:
    boards: list[Board]
    rows: list[AcrossTracks]


def present_boards(tracks: Iterable[Track]) -> list[Board]:
    boards = []
    for track in tracks:
        assert track.edition
        track.edition.track = track
        boards.append(board_of(track.edition))
    return boards


def overview_of(boards: Sequence[Board]) -> Overview | None:
    """None unless at least two tracks are ranked by the same metric, each in one ranking."""
    alike = [board for board in boards if not board.edition.cohorts and board.edition.track.status != "draft"]
    # Scores from elsewhere are never averaged with those that were graded here.
    graded = [board for board in alike if not board.edition.is_reported]
    alike = graded if len(graded) > 1 else [board for board in alike if board.edition.is_reported]
    if len(alike) < 2 or len({(b.ranked_by.key, b.ranked_by.scale, b.ranked_by.lower_is_better) for b in alike}) > 1:
        return None
    return Overview(alike, _rank(*alike))


@until_changed
def _rank(*boards: Board) -> list[AcrossTracks]:
    metric = boards[0].ranked_by
    # Joined to the same system's named entries, an anonymous one would have a name.
    best = [
        {(each.system_key, each.anonymous): each for each in reversed(board.ranking.counted) if each.value is not None}
        for board in boards
    ]
    systems = [tuple(track[key] for track in best) for key in best[0] if all(key in track for track in best)]
    means = [(entries, metric.mean_of([entry.scores[metric.key] for entry in entries])) for entries in systems]
    means.sort(key=lambda pair: (metric.order(pair[1]["value"]), max(entry.order[1:] for entry in pair[0])))
    places = metric.ranks([mean["value"] for _, mean in means])
    return [AcrossTracks(place, *pair) for place, pair in zip(places, means, strict=True)]
