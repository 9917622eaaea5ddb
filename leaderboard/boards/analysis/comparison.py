"""Comparing two entries of one board, by paired tests on the same items."""

from dataclasses import dataclass
from uuid import UUID

from grading.problems import BadInput
from grading.scorers.base import Dimension, Metric
from grading.statistics import ALPHA, SHARE, Difference
from grading.statistics.marked import MARKED
from leaderboard.boards.analysis.slices import dimensions_within, shown_slices
from leaderboard.boards.ranking.board import Board, Row
from leaderboard.boards.ranking.item_scores import item_scores, on_share, share_of
from leaderboard.boards.ranking.marked import marked_difference
from leaderboard.boards.ranking.ranges import Decision, ranges_of


@dataclass(frozen=True)
class Gap:
    """Two scores on the same items. `difference` is None where an entry's scores were only reported."""

    name: str
    first: float
    second: float
    difference: Difference | None
    items: int | None = None
    metric: Metric = SHARE

    @property
    def value(self) -> float:
        return self.first - self.second

    @property
    def first_is_ahead(self) -> bool:
        return self.metric.order(self.value) <= 0

    @property
    def winner(self) -> str:
        """It is "first" or "second" if the difference is significant, and otherwise blank."""
        if self.difference is None or self.difference.p >= ALPHA:
            return ""
        return "first" if self.first_is_ahead else "second"


@dataclass(frozen=True)
class Comparison:
    """`slices` are of the ranking metric, with each p adjusted for the number of slices in its dimension."""

    first: Row
    second: Row
    metrics: dict[Metric, Gap]
    slices: dict[Dimension, list[Gap]]
    on_board: Decision | None = None
    """What the rank ranges make of the pair, if both are ranked."""


def compare_entries(board: Board, first_id: UUID, second_id: UUID) -> Comparison:
    if first_id == second_id:
        raise BadInput("Choose two different entries.")
    first, second = board.row_of(first_id), board.row_of(second_id)
    if first is None or second is None:
        raise BadInput(
            "One of the two is not on this board. It may have left since it was picked. "
            "Entries of other tracks or rankings are not comparable."
        )
    ours, theirs = item_scores(first.entry), item_scores(second.entry)
    paired = ours.keys() & theirs.keys()
    share = share_of(board)

    def overall(metric: Metric) -> Gap:
        key, mask = metric.key, share.mask
        values = (row.entry.figure(key) or 0.0 for row in (first, second))
        difference, items = None, int(mask.sum())
        if metric.key == MARKED.key:
            difference, items = marked_difference(board, first.entry, second.entry), board.marked_questions
        elif key in paired:
            difference = on_share(board, metric).compare(ours[key][mask], theirs[key][mask], share.clusters[mask])
        return Gap(metric.label, next(values), next(values), difference, items if difference else None, metric)

    def by_slice(dimension: Dimension) -> list[Gap]:
        metric, slices = board.ranked_by, shown_slices(board, dimension.key)
        for names in filter(None, (first.entry.entered_only, second.entry.entered_only)):
            slices = {name: rows for name, rows in slices.items() if name in names}
        a, b = ours[metric.key], theirs[metric.key]
        gaps = [
            Gap(name, metric.value(a[slices[name]]), metric.value(b[slices[name]]), test, len(slices[name]), metric)
            for name, test in metric.compare_by_slice(a, b, share.clusters, slices).items()
        ]
        return sorted(gaps, key=lambda gap: metric.order(gap.value))

    shared = [each for each in board.shown_scores if each.key in first.scores and each.key in second.scores]
    dimensions = dimensions_within(board, first.entry, second.entry) if board.ranked_by.key in paired else ()
    return Comparison(
        first,
        second,
        {metric: overall(metric) for metric in shared},
        {dimension: gaps for dimension in dimensions if (gaps := by_slice(dimension))},
        ranges_of(board).between(first.entry, second.entry),
    )
