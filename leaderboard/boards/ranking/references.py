"""Published results, which are cited beside a board and never ranked."""

from dataclasses import dataclass

from leaderboard.benchmarks.models import ReferenceRow
from leaderboard.boards.cache import whatever_the_entries
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import web_address

OTHER_VERSION = "another version of the test set"
NO_MACRO = "all questions together, not as a macro average"


@dataclass(frozen=True)
class Reference:
    """`split` is blank if it was measured on the edition's own test set, and otherwise says on what."""

    system: str
    source: str
    url: str
    human: bool
    split: str
    scores: dict[str, float]
    slices: dict[str, dict[str, float]]


@whatever_the_entries
def references_of(board: Board) -> list[Reference]:
    """Human performance first, then the best."""
    edition, metric = board.edition, board.ranked_by
    digest = edition.version.test_digest
    rows = ReferenceRow.objects.filter(track=edition.track_id).values_list(
        "system", "source", "url", "human", "split", "test_digest", "imported", "scores", "slices"
    )
    references = []
    for system, source, url, human, split, cited, imported, scores, slices in rows:
        split = split or (OTHER_VERSION if cited != digest else NO_MACRO * (imported and board.is_macro))
        if board.sub_track:
            if (value := slices.get(edition.sub_tracks, {}).get(board.sub_track)) is None:
                continue
            scores = {edition.metrics[0].key: value}
        references.append(Reference(system, source, web_address(url), human, split, scores, slices))
    return sorted(references, key=lambda each: (not each.human, metric.order(each.scores.get(metric.key))))
