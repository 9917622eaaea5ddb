"""The paired tests are made ahead of the visitors who will want them."""

from contextlib import suppress

from django.db.models import F, Q

from grading.statistics import Total
from leaderboard.benchmarks.models import Edition
from leaderboard.boards.cache import until_changed
from leaderboard.boards.ranking import ranges
from leaderboard.boards.ranking.board import board_of, final_previews
from leaderboard.boards.ranking.paired import Result, leading, paired_errors
from leaderboard.evaluating.recording import before_ranking
from leaderboard.files import Damaged
from leaderboard.submissions.models import Evaluation

_SPARE = 20
"""How many entries beyond `TESTED` are tested too, so that their tests are ready when a leading entry leaves."""


def pair_newcomer(evaluation: Evaluation, items_file: str, totals: dict[str, Total]) -> None:
    """Tests a new result against the leaders, if it joins them. A re-graded edition is left to `pair_leaders`."""
    edition, metric = evaluation.edition, evaluation.edition.ranked_by
    if edition.pk != edition.track.edition_id or metric.key not in totals or not items_file:
        return
    board = board_of(edition, evaluation.submission.cohort, public=True, organiser=True)
    leaders = list(leading(board, wanted := ranges.TESTED + _SPARE).values())
    if len(leaders) < wanted or metric.order(totals[metric.key]["value"]) <= leaders[-1].order[0]:
        paired_errors(board, [*leaders, Result(evaluation.pk, items_file)], store=True)


before_ranking.append(pair_newcomer)


@until_changed
def pair_leaders(edition: Edition) -> None:
    if edition.ranks_by_marks:
        return
    boards = [
        board_of(edition, cohort, public=True, organiser=True, sub_track=name)
        for cohort in edition.cohort_keys
        for name in ("", *edition.sub_tracks_of(cohort))
    ]
    finals = final_previews(edition, sub_tracks=edition.track.is_closed) if edition.private_percent else []
    with suppress(Damaged):
        for board in boards + finals:
            paired_errors(board, list(leading(board, ranges.TESTED + _SPARE).values()), store=True)


def pair_all_leaders() -> None:
    """Covers entries that become leaders without being graded: published late, picked, or from an earlier release."""
    live = Edition.objects.filter(Q(track__edition=F("pk")) | Q(state=Edition.State.PREPARING))
    for edition in live.select_related("track__benchmark", "version"):
        pair_leaders(edition)
