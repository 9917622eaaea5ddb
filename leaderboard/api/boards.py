"""Reading a board: all that its pages show."""

import json
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from grading.statistics import Estimate
from leaderboard.api import board_schemas as shapes
from leaderboard.api.schemas import TRACK, refusals
from leaderboard.boards.analysis.comparison import Gap, compare_entries
from leaderboard.boards.analysis.declarations import declarations_of
from leaderboard.boards.analysis.history import record_setters
from leaderboard.boards.analysis.overview import overview_of, present_boards
from leaderboard.boards.analysis.profiles import profile_of
from leaderboard.boards.analysis.slices import best_of_cohorts, find_dimension, ranking_on, sliced_entries, slices_of
from leaderboard.boards.analysis.sub_tracks import showings_of
from leaderboard.boards.exports.formats import described, document
from leaderboard.boards.exports.sharing import written_once
from leaderboard.boards.ranking.board import Board, board_of, find_benchmark, find_entry, find_published_edition
from leaderboard.boards.ranking.declared import filters_in
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.late import missed_by
from leaderboard.boards.ranking.ranges import TESTED, ranges_of
from leaderboard.boards.ranking.selection import Selection, select

router = Router(tags=["Boards"])
Json = dict[str, Any]


def _answers(shape: Any) -> dict[int, Any]:
    return {200: shape, **refusals(404, 422)}


def _board(request: HttpRequest, benchmark: str, track: str, query: shapes.WhichBoard) -> Board:
    edition = find_published_edition(request.user, benchmark, track, query.edition)
    return board_of(edition, query.source_language, public=bool(query.share), sub_track=query.sub_track)


def _described(board: Board, entry: BoardEntry) -> Json:
    return described(board, entry, board.ranking.rank(entry) if board.ranking.lists(entry) else None)


def _scores(cells: Mapping[str, Estimate]) -> Json:
    return {name: _score(each) for name, each in cells.items()}


def _score(estimate: Estimate) -> Json:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high, "questions": estimate.items}


@router.get(f"{TRACK}/board", response=_answers(shapes.BoardOut))
def read_board(request: HttpRequest, benchmark: str, track: str, query: Query[shapes.BoardQuery]) -> HttpResponse:
    """Entry fields filter it too: `declared.KEY`, and for a number `declared.KEY.min` and `declared.KEY.max`."""
    board = _board(request, benchmark, track, query)
    selection = Selection(query.q, query.kind, query.sort, query.per, declared=filters_in(request.GET))
    entries = select(board, selection)
    shown, asked = entries[query.window], (selection, query.offset, query.limit)
    # Checking thousands of entries against the schema would take many times longer than finding them.
    written = written_once(board, asked, len(shown), lambda: json.dumps(document(board, shown, len(entries), query.q)))
    return HttpResponse(written.content, content_type="application/json", headers={"ETag": written.etag})


@router.get(f"{TRACK}/board/entries/{{submission}}", response=_answers(shapes.ProfileOut))
def read_entry(
    request: HttpRequest, benchmark: str, track: str, submission: UUID, query: Query[shapes.WhichBoard]
) -> Json:
    """A published entry, with its slices, its grid of two dimensions, and its agreement across translations."""
    edition = find_published_edition(request.user, benchmark, track, query.edition)
    board, row = find_entry(edition, submission, public=bool(query.share), sub_track=query.sub_track)
    profile, declared = profile_of(board, row.entry), declarations_of(row.entry)
    return _described(board, row.entry) | {
        "rank_range": ranges_of(board).get(row.entry),
        "rivals": [each.submission for each in ranges_of(board).rivals(row.entry, TESTED)],
        "final": board.final,
        "sub_tracks": {
            each.board.sub_track: each.row
            and {"rank": each.row.rank, "scores": each.row.scores, "final": each.board.final}
            for each in showings_of(board, row.entry, public=bool(query.share))
        },
        "would_have_ranked": missed.rank if (missed := missed_by(board, row.entry)) else None,
        "training_data": declared.training_data,
        "runner": dict(declared.runner),
        "slices": {dimension.key: _scores(cells) for dimension, cells in profile.slices.items()},
        "grid": {name: _scores(cells) for name, cells in profile.grid.cells.items()} if profile.grid else {},
        "agreement": profile.agreement and vars(profile.agreement) | {"same": _score(profile.agreement.same)},
    }


@router.get(f"{TRACK}/board/slices", response=_answers(shapes.SlicesOut))
def read_slices(request: HttpRequest, benchmark: str, track: str, query: Query[shapes.SlicesQuery]) -> Json:
    """Entries by the slices of one dimension, on the public share. With `slice`, they are ranked on that one."""
    edition = find_published_edition(request.user, benchmark, track, query.edition)
    board, dimension = board_of(edition, query.source_language, public=True), find_dimension(edition, query.by)
    rows: list[tuple[int | None, BoardEntry, Mapping[str, Estimate]]]
    if query.slice:
        ranking = ranking_on(board, dimension, query.slice)
        count, rows = (
            len(ranking),
            [(each.rank, each.entry, {query.slice: each.score}) for each in ranking[query.window]],
        )
    else:
        entries = sliced_entries(board, dimension)
        cells = slices_of(edition, dimension, entries[query.window])
        count = len(entries)
        rows = [(board.ranking.rank(each), each, cells[each.evaluation_id]) for each in entries[query.window]]
    listed = [described(board, entry, rank) | {"slices": _scores(scores)} for rank, entry, scores in rows]
    return {"count": count, "by": dimension.key, "entries": listed}


@router.get(f"{TRACK}/board/cohorts", response=_answers(list[shapes.CohortOut]))
def read_cohorts(
    request: HttpRequest, benchmark: str, track: str, query: Query[shapes.WhichEdition], by: str = ""
) -> list[Json]:
    """The leader of each cohort, by slice: for cross-lingual EXAMS, the matrix of source by target language."""
    edition = find_published_edition(request.user, benchmark, track, query.edition)
    return [
        _described(board_of(edition, best.cohort.key, public=True), best.entry)
        | {"source_language": best.cohort.key, "slices": _scores(best.slices)}
        for best in best_of_cohorts(edition, find_dimension(edition, by))
    ]


@router.get(f"{TRACK}/board/compare", response=_answers(shapes.ComparisonOut))
def read_comparison(request: HttpRequest, benchmark: str, track: str, query: Query[shapes.PairQuery]) -> Json:
    """A paired test of two entries, overall and by slice. Each slice's p is adjusted for its dimension's others."""
    board = _board(request, benchmark, track, query)
    comparison = compare_entries(board, query.first, query.second)
    return {
        "first": _described(board, comparison.first.entry),
        "second": _described(board, comparison.second.entry),
        "metrics": {metric.key: _gap(gap) for metric, gap in comparison.metrics.items()},
        "slices": {each.key: {gap.name: _gap(gap) for gap in gaps} for each, gaps in comparison.slices.items()},
        "on_board": comparison.on_board,
    }


def _gap(gap: Gap) -> Json:
    test = vars(gap.difference) if gap.difference else {"value": gap.value, "low": None, "high": None, "p": None}
    return test | {"first": gap.first, "second": gap.second, "questions": gap.items, "winner": gap.winner}


@router.get(f"{TRACK}/board/history", response=_answers(list[shapes.EntryOut]))
def read_history(request: HttpRequest, benchmark: str, track: str, query: Query[shapes.WhichBoard]) -> list[Json]:
    """The entries that beat all before them, earliest first."""
    board = _board(request, benchmark, track, query)
    return [_described(board, entry) for entry in record_setters(board)]


@router.get("/benchmarks/{benchmark}/overview", response=_answers(shapes.OverviewOut))
def read_overview(request: HttpRequest, benchmark: str, query: Query[shapes.ShortPaging], phase: str = "") -> Json:
    """Systems that entered every track, by their mean score. It is empty unless the tracks are ranked alike."""
    found: Any = find_benchmark(request.user, benchmark, phase)
    overview = overview_of(present_boards(found.visible_tracks))
    boards, rows = (overview.boards, overview.rows) if overview else ([], [])
    entries = [
        {
            "rank": row.rank,
            "name": row.entries[0].name,
            "mean": row.mean,
            "tracks": {
                board.edition.track.slug: _described(board, entry)
                for board, entry in zip(boards, row.entries, strict=True)
            },
        }
        for row in rows[query.window]
    ]
    return {"count": len(rows), "tracks": [board.edition.track.slug for board in boards], "entries": entries}
