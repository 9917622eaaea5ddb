"""What the pages of a board share: finding the board that an address means, and the tabs around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import conditional_page, require_safe

from grading.problems import BadInput
from leaderboard.accounts.requests import Viewer
from leaderboard.benchmarks.access import visible_tracks
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.phases import each_once
from leaderboard.boards.analysis.slices import shown_dimensions
from leaderboard.boards.cache import whatever_the_entries
from leaderboard.boards.pages.links import link, parameters
from leaderboard.boards.ranking.board import Board, Row, board_of, find_entry, find_published_edition, has_final_ranking
from leaderboard.boards.ranking.declared import filters_in
from leaderboard.boards.ranking.selection import Selection

T = TypeVar("T")
PAGE_SIZE = 50
_VISITOR = AnonymousUser()


@dataclass(frozen=True)
class Tab:
    label: str
    href: str
    current: bool
    empty: bool = False


def public_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """An address that asks for what a board does not have gets a page that says what it has."""

    @require_safe
    @conditional_page
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except BadInput as refusal:
            return render(request, "boards/not_here.html", {"problems": refusal.problems}, status=404)

    return answer


def for_visitors(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For what goes onto other sites: whoever is logged in, it is what a visitor gets."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        request.user = _VISITOR
        return view(request, **arguments)

    return answer


def edition_at(request: HttpRequest, benchmark: str, track: str, number: int | None = None) -> Edition:
    number = _number(request, "edition", "An edition is named by its number.") if number is None else number
    return find_published_edition(request.user, benchmark, track, number)


def selection_at(request: HttpRequest) -> Selection:
    search, kind, sort, per = (request.GET.get(name, "").strip() for name in ("q", "kind", "sort", "per"))
    top = _number(request, "top", '"top" is a number of rows.') or None
    return Selection(search, kind, sort, per, top, filters_in(request.GET))


def _number(request: HttpRequest, name: str, refusal: str) -> int | None:
    if (typed := request.GET.get(name)) and not (typed.isdecimal() and len(typed) < 10):
        raise BadInput(refusal)
    return int(typed) if typed else None


def board_at(request: HttpRequest, edition: Edition, *, public: bool = False) -> Board:
    """With no cohort named, it is the first that has entries."""
    cohort, public = request.GET.get("source_language", ""), public or wants_public_share(request)
    found = partial(board_of, edition, public=public, sub_track=request.GET.get("sub_track", ""))
    board = found(cohort)
    if cohort or board.ranking.listed or not board.populated:
        return board
    return found(next((key for key in edition.cohort_keys if key in board.populated), ""))


def entry_at(request: HttpRequest, edition: Edition, submission: UUID) -> tuple[Board, Row]:
    return find_entry(
        edition, submission, public=wants_public_share(request), sub_track=request.GET.get("sub_track", "")
    )


def wants_public_share(request: HttpRequest) -> bool:
    return request.GET.get("share") == "public"


def refuse_sub_track(request: HttpRequest) -> None:
    if request.GET.get("sub_track"):
        raise BadInput('Slices are of the whole track, so leave out "sub_track".')


def page_of(request: HttpRequest, rows: Sequence[T], size: int = PAGE_SIZE) -> Page[T]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def about(board: Board) -> dict[str, Any]:
    edition = board.edition
    return {
        "board": board,
        "edition": edition,
        "track": edition.track,
        "benchmark": edition.track.benchmark,
        "board_href": link(board, "board"),
        "kept": [(name, value) for name, value in parameters(board).items() if value],
        "scores_shown": edition.disclosure.scores,
    }


def frame(request: HttpRequest, board: Board, name: str, by: str = "") -> dict[str, Any]:
    """`name` is the page's URL name, and `by` its dimension."""
    asked = board, name, by, frozenset(board.populated)
    tabs = _tabs(*asked, request.user) if request.user.is_authenticated else _visitors_tabs(*asked)
    by_permalink = (
        board.edition.track.is_frozen
        or not board.is_current
        or getattr(request.resolver_match, "url_name", "") == "edition-board"
    )
    return about(board) | tabs | {"by_permalink": by_permalink}


def _tabs(
    board: Board, name: str, by: str, populated: frozenset[str], viewer: Viewer = _VISITOR
) -> dict[str, list[Tab]]:
    edition, track = board.edition, board.edition.track
    sisters = each_once(visible_tracks(viewer).filter(benchmark=track.benchmark_id), track.phase)
    # A track that lacks this phase is linked bare, since these tabs are kept while its own phases change.
    segments = [
        (f"{slug}@{phase}" if phase and phase == track.phase else slug, title)
        for slug, phase, title in sisters.values_list("slug", "phase", "title")
    ]
    dimensions = shown_dimensions(edition)
    views = [Tab("Overall", link(board, "board", share="", sub_track=""), name == "board" and not board.sub_track)]
    views += [
        Tab(each.label, link(board, "slices", share="", by=each.key), (name, by) == ("slices", each.key))
        for each in dimensions
    ]
    if edition.cohorts and dimensions:
        label = f"Every {edition.scorer.cohort_label.lower()}"
        views.append(Tab(label, link(board, "cohorts", share=""), name == "cohorts"))
    shares = [("Final ranking", ""), ("Public share", "public")] if has_final_ranking(edition) else []
    return {
        "tracks": [
            Tab(title, reverse("board", args=[track.benchmark.slug, slug]), slug == track.segment)
            for slug, title in segments
        ],
        "views": views if len(views) > 1 else [],
        "sub_tracks": [
            Tab(
                each,
                link(board, "board", sub_track=each, **({} if name == "board" else {"share": ""})),
                each == board.sub_track,
            )
            for each in edition.shown_sub_tracks(board.cohort)
        ],
        "cohorts": [
            Tab(
                each.label,
                link(
                    board,
                    name,
                    source_language=each.key,
                    by=by,
                    sub_track=board.sub_track * (board.sub_track in edition.sub_tracks_of(each.key)),
                ),
                each.key == board.cohort,
                each.key not in populated,
            )
            for each in (edition.cohorts if name != "cohorts" else ())
        ],
        "shares": [
            Tab(label, link(board, "board", share=share), board.final != bool(share))
            for label, share in (shares if name == "board" else ())
        ],
    }


_visitors_tabs = whatever_the_entries(_tabs)
