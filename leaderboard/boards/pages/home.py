"""The home page, a benchmark's, and the guide to reading a board."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.benchmarks import terms
from leaderboard.benchmarks.access import visible_benchmarks
from leaderboard.benchmarks.models import Benchmark, Edition
from leaderboard.benchmarks.phases import load_sisters
from leaderboard.boards.analysis.overview import overview_of, present_boards
from leaderboard.boards.cache import until_changed
from leaderboard.boards.exports.formats import bibtex
from leaderboard.boards.pages.board import download
from leaderboard.boards.pages.links import link
from leaderboard.boards.pages.navigation import page_of, public_page
from leaderboard.boards.pages.tables import line_of, on_board
from leaderboard.boards.ranking.board import board_of, find_benchmark
from leaderboard.boards.ranking.ranges import TESTED
from leaderboard.web.origins import for_any_origin

_NAMED = 3


@public_page
def home(request: HttpRequest) -> HttpResponse:
    benchmarks = [(each, _glances(each)) for each in visible_benchmarks(request.user)]
    return render(request, "boards/home.html", {"benchmarks": benchmarks})


@public_page
def benchmark(request: HttpRequest, benchmark: str) -> HttpResponse:
    found: Any = find_benchmark(request.user, benchmark, request.GET.get("phase", ""))
    context = {"benchmark": found, "glances": _glances(found), "citation": _bibtex(request, found)}
    if offers := terms.offers_to(request.user, found):
        context |= {"offers": offers, "must_accept": terms.must_accept(request.user, found)}
    if overview := overview_of(present_boards(found.visible_tracks)):
        key, page = overview.boards[0].ranked_by.key, page_of(request, overview.rows)
        lines = [
            (
                row,
                line_of(overview.boards[0], row.entries[0], row.rank),
                [
                    (link(board, "entry", entry.submission), entry.scores[key], board.is_best(entry, board.ranked_by))
                    for board, entry in zip(overview.boards, row.entries, strict=True)
                ],
            )
            for row in page
        ]
        context |= {"all_digits": all(each.edition.scorer.publishes_digits for each in overview.boards)}
        context |= {"overview": overview, "page": page, "lines": lines}
    return render(request, "boards/benchmark.html", context)


@public_page
def guide(request: HttpRequest) -> HttpResponse:
    return render(request, "boards/guide.html", {"tested": TESTED})


@for_any_origin
@public_page
def citation(request: HttpRequest, benchmark: str) -> HttpResponse:
    found = find_benchmark(request.user, benchmark)
    return download(_bibtex(request, found), f"{found.slug}.bib", "application/x-bibtex")


def _bibtex(request: HttpRequest, benchmark: Benchmark) -> str:
    served = not hasattr(request, "archived_at")
    return bibtex(benchmark, request.build_absolute_uri(benchmark.get_absolute_url()) if served else "")


def _glances(benchmark: Any) -> list[dict[str, Any]]:
    load_sisters(benchmark.visible_tracks)
    for track in benchmark.visible_tracks:
        track.edition.track = track
    return [{"track": track, **_glance(track.edition)} for track in benchmark.visible_tracks]


@until_changed
def _glance(edition: Edition) -> dict[str, Any]:
    """A track in one line. Where it has several cohorts, no one entry leads it."""
    board = board_of(edition)
    ranked = sum(board.populated.values()) or board.ranking.ranked_count
    first = [] if board.edition.cohorts else board.ranking.firsts
    return {
        "ranked": ranked,
        "waiting": 0 if ranked else sum(not entry.reported for entry in board.ranking.listed),
        "partial": any(entry.entered_only for entry in board.ranking.listed[board.ranking.ranked_count :]),
        "labels_out": edition.version.labels_public or edition.disclosure.released,
        "late": board.late,
        "withheld": not edition.disclosure.scores,
        "leaders": [line_of(board, entry, 1) for entry in first[:_NAMED]],
        "more": len(first[_NAMED:]),
        "score": first and on_board(board, first[0].value, board.ranked_by),
        "total": first[0].scores[board.ranked_by.key] if len(first) == 1 else None,
    }
