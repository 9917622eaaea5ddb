"""A board elsewhere: in a paper, on the benchmark's own site, or as a badge in a README."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from leaderboard.boards.analysis.slices import shown_dimensions
from leaderboard.boards.exports.formats import FORMATS
from leaderboard.boards.pages import drawing
from leaderboard.boards.pages.charts import charts_of
from leaderboard.boards.pages.links import link
from leaderboard.boards.pages.navigation import about, board_at, edition_at, entry_at, for_visitors, public_page
from leaderboard.boards.ranking.board import NotEntered
from leaderboard.boards.ranking.ranges import ranges_of
from leaderboard.boards.ranking.references import references_of
from leaderboard.web.formatting import NOT_ENTERED, span_text
from leaderboard.web.origins import for_any_origin

_SVG = "image/svg+xml; charset=utf-8"


@public_page
def reuse(request: HttpRequest, benchmark: str, track: str) -> HttpResponse:
    board = board_at(request, edition_at(request, benchmark, track))
    address = board.edition.track.address
    context = about(board) | {
        "formats": [(each.label, reverse(f"board-{end}", args=address)) for end, each in FORMATS.items()],
        "dimensions": () if board.sub_track else shown_dimensions(board.edition),
        "charts": [(each.title, link(board, "chart", each.key)) for each in charts_of(board, references_of(board))],
        "embed": request.build_absolute_uri(link(board, "embed", top=10)),
        "api": request.build_absolute_uri(link(board, "api:read_board")),
    }
    return render(request, "boards/reuse.html", context)


@for_any_origin
@public_page
def chart(request: HttpRequest, benchmark: str, track: str, key: str) -> HttpResponse:
    board = board_at(request, edition_at(request, benchmark, track))
    # A page leaves out a chart of one dot, but another site's image of it must not break.
    charts = charts_of(board, references_of(board), fewest=1)
    if (found := next((each for each in charts if each.key == key), None)) is None:
        raise Http404("This board has no such chart.")
    return HttpResponse(drawing.figure(found), content_type=_SVG)


@for_any_origin
@for_visitors
@public_page
def badge(request: HttpRequest, benchmark: str, track: str, submission: UUID) -> HttpResponse:
    edition = edition_at(request, benchmark, track)
    try:
        board, row = entry_at(request, edition, submission)
    except NotEntered:
        return HttpResponse(
            drawing.badge(f"{edition.track}, {request.GET['sub_track'].strip()}", NOT_ENTERED), content_type=_SVG
        )
    span = ranges_of(board).get(row.entry)
    doubt = f" (range {span_text(span)})" if span and span[0] != span[1] else ""
    if row.rank:
        rank = f"rank {row.rank:,} of {board.ranking.ranked_count:,}{doubt}"
    else:
        rank = f"{NOT_ENTERED} overall" if row.entry.entered_only else "not ranked"
    share = "public share" * bool(edition.private_percent and not board.final)
    marks = "reported" * row.entry.reported, "late" * board.late
    title = ", ".join(filter(None, [str(edition.track), board.cohort_label, board.sub_track, share, *marks]))
    return HttpResponse(drawing.badge(title, rank), content_type=_SVG)
