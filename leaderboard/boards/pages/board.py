"""A board's own page, its table alone for other sites to frame, and its exports."""

from dataclasses import replace
from typing import Any

from csp.decorators import csp_replace
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.clickjacking import xframe_options_exempt

from grading.problems import BadInput
from leaderboard.benchmarks.access import may_download_questions
from leaderboard.benchmarks.entry_fields import plain
from leaderboard.benchmarks.models import Edition
from leaderboard.boards.analysis.rivals import headline_of
from leaderboard.boards.cache import shared_among_visitors, until_changed, whatever_the_entries
from leaderboard.boards.exports.formats import FORMATS
from leaderboard.boards.exports.sharing import exported
from leaderboard.boards.pages.charts import charts_of
from leaderboard.boards.pages.drawing import plot
from leaderboard.boards.pages.links import link
from leaderboard.boards.pages.navigation import (
    PAGE_SIZE,
    about,
    board_at,
    edition_at,
    for_visitors,
    frame,
    page_of,
    public_page,
    refuse_sub_track,
    selection_at,
)
from leaderboard.boards.pages.tables import board_table, cite, rivalry_links
from leaderboard.boards.ranking.board import Board, board_of
from leaderboard.boards.ranking.declared import split_filters
from leaderboard.boards.ranking.marked import judge_audit
from leaderboard.boards.ranking.ranges import TESTED, ranges_of
from leaderboard.boards.ranking.references import references_of
from leaderboard.boards.ranking.selection import LONGEST_SEARCH, Selection, select, select_references
from leaderboard.submissions.models import Submission
from leaderboard.submissions.picks import unsettled
from leaderboard.web.origins import for_any_origin


@public_page
def board(request: HttpRequest, benchmark: str, track: str, number: int | None = None) -> HttpResponse:
    def page() -> tuple[int, HttpResponse]:
        edition = edition_at(request, benchmark, track, number)
        return edition.track_id, _page(request, board_at(request, edition))

    return shared_among_visitors(request, page)


def _page(request: HttpRequest, found: Board) -> HttpResponse:
    asked = selection_at(request)
    usable, problems = split_filters(found.entry_fields, asked.declared)
    selection = replace(asked, declared=usable)
    context = frame(request, found, "board") | {
        **_listing(request, found, selection, hasattr(request, "archived_at")),
        **_links(found, selection),
        "figures": _figures(found, selection.search),
        "judge_audit": judge_audit(found),
        "unsettled": found.edition.track.is_frozen and unsettled(found.edition),
        "longest_search": LONGEST_SEARCH,
        "kinds": Submission.Kind.choices,
        "field_filters": _field_filters(found, dict(asked.declared)),
        "problems": problems,
        "may_download": may_download_questions(request.user, found.edition),
    }
    return render(request, "boards/board.html", context, status=422 if problems else 200)


def _field_filters(board: Board, typed: dict[str, str]) -> list[tuple[Any, ...]]:
    """Each entry field, with the value that is sought, the least and the most."""
    return [
        (field, *(plain(field.held({field.key: typed.get(field.name + end, "")})) for end in ("", ".min", ".max")))
        for field in board.entry_fields
    ]


@xframe_options_exempt
@csp_replace({"frame-ancestors": None})
@for_visitors
@public_page
def embed(request: HttpRequest, benchmark: str, track: str) -> HttpResponse:
    """The only page that may be framed. It has no form, and nothing of whoever is logged in."""

    if request.GET.get("by") or request.GET.get("slice"):
        raise BadInput('The embed view has only the overall ranking, so leave out "by" and "slice".')

    def page() -> tuple[int, HttpResponse]:
        found = board_at(request, edition_at(request, benchmark, track))
        context = about(found) | _listing(request, found, selection_at(request), inert=True)
        return found.edition.track_id, render(request, "boards/embed.html", context)

    return shared_among_visitors(request, page)


@for_any_origin
@public_page
def export(request: HttpRequest, benchmark: str, track: str, ending: str) -> HttpResponse:
    found, form = board_at(request, edition_at(request, benchmark, track)), FORMATS[ending]
    by, chosen = request.GET.get("by", ""), request.GET.get("slice", "")
    if by or chosen:
        refuse_sub_track(request)
        found = board_of(found.edition, found.cohort, public=True)
    written = exported(found, selection_at(request), ending, by, chosen)
    where, part = found.edition.track.segment.split("@"), slugify(chosen or found.sub_track) or slugify(by)
    name = "-".join(filter(None, [benchmark, *where, found.cohort, part]))
    response = download(written.content, f"{name}.{ending}", form.media_type)
    response["ETag"] = written.etag
    return response


def download(text: str | bytes, filename: str, media_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(text, content_type=f"{media_type}; charset=utf-8", headers=headers)


def downloads_of(board: Board, **query: str) -> list[tuple[str, str]]:
    return [(each.label, link(board, f"board-{end}", **query)) for end, each in FORMATS.items()]


def _listing(request: HttpRequest, found: Board, selection: Selection, inert: bool) -> dict[str, Any]:
    page = page_of(request, select(found, selection))
    table = _table(found, selection, page.number, len(ranges_of(found)), inert)
    return {"table": table, "page": page, "selection": selection}


@whatever_the_entries
def _links(board: Board, selection: Selection) -> dict[str, Any]:
    editions = board.edition.track.editions.filter(state=Edition.State.PUBLISHED).values_list("number", flat=True)
    return {
        "downloads": downloads_of(board, **selection.query),
        "reuse_href": link(board, "reuse"),
        "editions": [
            (each, link(board, "board", edition=each, source_language="", share="", sub_track="")) for each in editions
        ],
        "permalink": link(board, "board", edition=board.edition.number),
    }


@until_changed
def _table(board: Board, choice: Selection, page: int, ranged: int, inert: bool) -> dict[str, Any]:
    """`ranged` is 0 while storage is down, and the table without rank ranges must not outlast that.

    An `inert` table cannot be sorted or picked from.
    """
    entries = list(Paginator(select(board, choice), PAGE_SIZE).page(page))
    alongside = [each for each in select_references(board, choice) if not each.split]
    pickable = len(board.ranking.listed) > 1 and not inert
    context = board_table(board, entries, ranges_of(board), alongside, choice, pickable, inert)
    return {
        "html": render_to_string("boards/table.html", context) if entries or alongside else "",
        "headline": rivalry_links(board, headline_of(board)),
        "pickable": pickable,
        "cited": bool(alongside),
        "ranged": ranged,
        "tested": TESTED * (ranged > TESTED),
        "asterisk": any(entry.trained_on_dev for entry in entries),
        "reported": any(entry.reported for entry in entries),
        "unranked": any(entry.value is None and not entry.entered_only for entry in entries),
        "partial": any(entry.entered_only for entry in entries),
    }


@until_changed
def _figures(board: Board, search: str) -> str:
    apart = cite(board, (each for each in select_references(board, Selection(search)) if each.split))
    charts = [(each, plot(each), link(board, "chart", each.key)) for each in charts_of(board, references_of(board))]
    return render_to_string("boards/figures.html", {"board": board, "charts": charts, "apart": apart})
