"""The heat map of systems by slices, the ranking on one slice, and cohorts by slices."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grading.problems import BadInput
from grading.scorers.base import Dimension
from leaderboard.boards.analysis.slices import (
    best_of_cohorts,
    best_of_slices,
    find_dimension,
    ranking_on,
    shown_slices,
    sliced_entries,
    slices_of,
)
from leaderboard.boards.cache import until_changed
from leaderboard.boards.pages.board import downloads_of
from leaderboard.boards.pages.heat import Shades, heat_map, with_gaps
from leaderboard.boards.pages.links import link, slice_link
from leaderboard.boards.pages.navigation import board_at, edition_at, frame, page_of, public_page, refuse_sub_track
from leaderboard.boards.pages.scales import Scale
from leaderboard.boards.pages.tables import Cell, CitedLine, cite, line_of, on_board
from leaderboard.boards.ranking.board import Board, board_of
from leaderboard.boards.ranking.references import references_of
from leaderboard.web.formatting import interval

_SAMPLED = 100


@public_page
def slices(request: HttpRequest, benchmark: str, track: str) -> HttpResponse:
    refuse_sub_track(request)
    edition = edition_at(request, benchmark, track)
    board = board_at(request, edition, public=True)
    dimension, chosen = find_dimension(edition, request.GET.get("by", "")), request.GET.get("slice", "")
    if chosen and dimension.key == edition.sub_tracks:
        return redirect(slice_link(board, dimension.key, chosen))
    sizes = {name: len(rows) for name, rows in shown_slices(board, dimension.key).items()}
    context = frame(request, board, "slices", dimension.key) | {
        "dimension": dimension,
        "chosen": chosen,
        "downloads": downloads_of(board, share="", by=dimension.key, slice=chosen),
        "smallest": edition.disclosure.smallest_of(dimension.key),
        "columns": [
            {"name": name, "size": size, "href": slice_link(board, dimension.key, name)} for name, size in sizes.items()
        ],
    }
    if chosen:
        context |= _ranking(request, board, dimension, chosen) | {"size": sizes[chosen]}
        return render(request, "boards/slice.html", context)
    return render(request, "boards/slices.html", context | _heat(request, board, dimension, list(sizes)))


def _heat(request: HttpRequest, board: Board, dimension: Dimension, names: list[str]) -> dict[str, Any]:
    page = page_of(request, sliced_entries(board, dimension))
    scores = slices_of(board.edition, dimension, page)
    references = [each for each in references_of(board) if not each.split and dimension.key in each.slices]
    rows = [*(scores[entry.evaluation_id] for entry in page), *(each.slices[dimension.key] for each in references)]
    shades, best = _shades(board, dimension), best_of_slices(board, dimension)
    cells = heat_map(names, rows, contenders=len(page), metric=board.ranked_by, best=best, shades=shades)  # type: ignore[arg-type]
    return {
        "page": page,
        "shades": shades,
        "reported": any(entry.reported for entry in board.ranking.listed),
        "sources": list(dict.fromkeys(each.source for each in references)),
        "lines": [
            line_of(board, entry, board.ranking.rank(entry), cells=with_gaps(names, row, entry.entered_only or names))
            for entry, row in zip(page, cells, strict=False)
        ],
        "cited": [
            CitedLine(line.reference, [line.cells[0], *row])
            for line, row in zip(cite(board, references), cells[len(page) :], strict=True)
        ],
    }


@until_changed
def _shades(board: Board, dimension: Dimension) -> Shades:
    """The same on every page, from entries of the whole board."""
    entries = sliced_entries(board, dimension)
    rows = slices_of(board.edition, dimension, entries[:: len(entries) // _SAMPLED + 1]).values()
    cited = [each.slices.get(dimension.key, {}) for each in references_of(board) if not each.split]
    return Shades.of([best_of_slices(board, dimension), *rows, *cited], board.ranked_by)


def _ranking(request: HttpRequest, board: Board, dimension: Dimension, name: str) -> dict[str, Any]:
    ranking, metric = ranking_on(board, dimension, name), board.ranked_by
    page = page_of(request, ranking)
    cited = [
        (each, value)
        for each in references_of(board)
        if not each.split and (value := each.slices.get(dimension.key, {}).get(name)) is not None
    ]
    scale = Scale.of_ranking([vars(row.score) for row in ranking[:10] + ranking[-1:]], (at for _, at in cited), metric)
    lines = [
        line_of(
            board,
            row.entry,
            row.rank,
            cells=[
                Cell(on_board(board, row.score.value, metric), interval(row.score, metric), row.rank == 1),
                Cell(str(board.ranking.rank(row.entry))),
            ],
            bar=scale.bar(row.score.value, row.score.low, row.score.high),
        )
        for row in page
    ]
    cited.sort(key=lambda pair: board.ranked_by.order(pair[1]))
    return {
        "page": page,
        "scale": scale,
        "lines": lines,
        "cited": [CitedLine(each, [Cell(str(value))], scale.bar(value)) for each, value in cited],
    }


@public_page
def cohorts(request: HttpRequest, benchmark: str, track: str) -> HttpResponse:
    edition = edition_at(request, benchmark, track)
    if not edition.cohorts:
        raise BadInput("All entries of this track are in one ranking.")
    board, dimension = board_of(edition, public=True), find_dimension(edition, request.GET.get("by", ""))
    leaders = best_of_cohorts(edition, dimension)
    names = sorted({name for leader in leaders for name in leader.slices})
    scores = [leader.slices for leader in leaders]
    cells = heat_map(names, scores, contenders=len(leaders), metric=board.ranked_by)
    rows = [
        (
            leader.cohort,
            link(board, "board", source_language=leader.cohort.key),
            line_of(board, leader.entry, 1, cells=row),
        )
        for leader, row in zip(leaders, cells, strict=True)
    ]
    context = {"dimension": dimension, "names": names, "rows": rows, "shades": Shades.of(scores, board.ranked_by)}
    return render(request, "boards/cohorts.html", frame(request, board, "cohorts") | context)
