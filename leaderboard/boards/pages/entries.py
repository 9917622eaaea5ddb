"""One entry, and two side by side."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from numpy import format_float_positional

from grading.problems import BadInput
from leaderboard.benchmarks.entry_fields import answers_in
from leaderboard.boards.analysis.comparison import Comparison, Gap, compare_entries
from leaderboard.boards.analysis.declarations import declarations_of
from leaderboard.boards.analysis.profiles import Profile, profile_of
from leaderboard.boards.analysis.rivals import rivalry_of
from leaderboard.boards.analysis.slices import why_no_slices
from leaderboard.boards.analysis.sub_tracks import places_missed, showings_of
from leaderboard.boards.pages.heat import Shades, heat_map
from leaderboard.boards.pages.links import link, slice_link
from leaderboard.boards.pages.navigation import about, board_at, edition_at, entry_at, public_page, wants_public_share
from leaderboard.boards.pages.scales import Scale
from leaderboard.boards.pages.tables import line_of, rivalry_links
from leaderboard.boards.ranking.board import Board, Row, board_of
from leaderboard.boards.ranking.ranges import TESTED, ranges_of

_OFFERED = 200
"""How many of the leading entries a menu offers. Any other is picked on the board."""


@public_page
def entry(request: HttpRequest, benchmark: str, track: str, submission: UUID) -> HttpResponse:
    edition = edition_at(request, benchmark, track)
    board, row = entry_at(request, edition, submission)
    public = (
        board_of(edition, board.cohort, public=True, sub_track=board.sub_track).row_of(submission)
        if board.final
        else None
    )
    total, public_asked = row.scores.get(board.ranked_by.key, {}), wants_public_share(request)
    rival = next((each for each in board.ranking.listed[:2] if each is not row.entry), None)
    context = about(board) | {
        "entry": row.entry,
        "row": row,
        "line": line_of(board, row.entry, row.rank, ranges_of(board).get(row.entry)),
        "scores": [
            (each, row.scores.get(each.key), public and public.scores.get(each.key)) for each in board.shown_scores
        ],
        "notes": [(each, row.entry.notes[each.key]) for each in board.metrics if each.key in row.entry.notes],
        "answers": answers_in(board.entry_fields, row.entry.field_values),
        "declarations": declarations_of(row.entry),
        "rivalry": rivalry_links(board, rivalry_of(board, row.entry)),
        "badge": row.rank and _badge(request, board, submission),
        "missed": places_missed(board, row.entry, public=public_asked),
        "rival": rival,
        "rival_href": rival and link(board, "compare", entry=[submission, rival.submission]),
        "slices_hidden": edition.dimensions and why_no_slices(edition),
        **_sub_tracks(board, row, public_asked),
        **_profile(board, profile_of(board, row.entry), total.get("value")),
    }
    return render(request, "boards/entry.html", context)


def _sub_tracks(board: Board, row: Row, public: bool) -> dict[str, Any]:
    showings = showings_of(board, row.entry, public=public)
    return {
        "showings": [(each, link(each.board, "entry", row.submission)) for each in showings],
        "not_entered": [each.board.sub_track for each in showings if not each.row],
    }


def _badge(request: HttpRequest, board: Board, submission: UUID) -> dict[str, str] | None:
    if hasattr(request, "archived_at") or board.edition.track.status == "draft":
        return None
    image, page = (link(board, name, submission, source_language="") for name in ("badge", "entry"))
    return {
        "src": image,
        "markdown": f"[![Rank]({request.build_absolute_uri(image)})]({request.build_absolute_uri(page)})",
    }


def _profile(board: Board, profile: Profile, overall: float | None) -> dict[str, Any]:
    ends = [end for cells in profile.slices.values() for each in cells.values() for end in (each.low, each.high)]
    scale = Scale.around([*ends, overall], ticks=10, metric=board.ranked_by)
    tables = [
        (
            dimension,
            [
                (
                    name,
                    "" if board.final or board.sub_track else slice_link(board, dimension.key, name),
                    each,
                    scale.bar(each.value, each.low, each.high),
                )
                for name, each in sorted(cells.items(), key=lambda pair: board.ranked_by.order(pair[1].value))
            ],
        )
        for dimension, cells in profile.slices.items()
    ]
    context = {"profile": profile, "slice_tables": tables, "scale": scale, "axis": scale.bar(overall)}
    if grid := profile.grid:
        names = sorted({name for cells in grid.cells.values() for name in cells})
        rows = zip(grid.cells, heat_map(names, list(grid.cells.values()), metric=board.ranked_by), strict=True)
        context |= {
            "grid_columns": names,
            "grid_rows": list(rows),
            "shades": Shades.of(grid.cells.values(), board.ranked_by),
        }
    return context


@public_page
def compare(request: HttpRequest, benchmark: str, track: str) -> HttpResponse:
    board = board_at(request, edition_at(request, benchmark, track))
    offered = [Row(board.ranking.rank(each), each) for each in board.ranking.listed[:_OFFERED]]
    context, status = about(board), 200
    try:
        chosen = _chosen(request.GET.getlist("entry"), offered)
        comparison = compare_entries(board, *chosen)
    except BadInput as refusal:
        context["problems"], status = refusal.problems, 404 if "entry" in request.GET else 200
        picked = offered[:2]
    else:
        picked = [comparison.first, comparison.second]
        context |= _laid_out(board, comparison) | {"one_picked": len(request.GET.getlist("entry")) == 1}
    context |= {"picked": picked, "offered": offered + [row for row in picked if row not in offered]}
    return render(request, "boards/compare.html", context, status=status)


def _chosen(typed: list[str], leading: list[Row]) -> tuple[UUID, UUID]:
    """What is not chosen is filled in from the top of the board."""
    if len(typed) > 2:
        raise BadInput(f"{len(typed)} entries were picked. Choose two.")
    try:
        chosen = [UUID(each) for each in typed]
    except ValueError:
        raise BadInput("An entry is named by its id.") from None
    chosen += [row.submission for row in leading[:2] if row.submission not in chosen]
    if len(chosen) < 2:
        raise BadInput("This board has fewer than two entries.")
    return chosen[0], chosen[1]


def _laid_out(board: Board, comparison: Comparison) -> dict[str, Any]:
    def on_axis(gap: Gap) -> bool:
        """Only scores in percent have a unit in common."""
        return gap.metric == board.ranked_by or (gap.metric.in_percent and board.ranked_by.in_percent)

    def table(gaps: list[Gap]) -> dict[str, Any]:
        drawn = list(filter(on_axis, gaps))
        ends: list[float | None] = [gap.value for gap in drawn]
        ends += [end for gap in drawn if gap.difference for end in (gap.difference.low, gap.difference.high)]
        reach = max(map(abs, filter(None, ends)), default=0) or 1
        scale = Scale.around([-reach, reach], ticks=10, metric=board.ranked_by)
        spans = ((gap.difference.low, gap.difference.high) if gap.difference else () for gap in gaps)
        return {
            "scale": scale,
            "axis": scale.bar(0),
            "rows": [
                (gap, on_axis(gap) and scale.bar(gap.value, *span)) for gap, span in zip(gaps, spans, strict=True)
            ],
            "wins": [[gap.name for gap in gaps if gap.winner == side] for side in ("first", "second")],
        }

    headline = comparison.metrics.get(board.ranked_by)
    first, second = (line_of(board, row.entry, row.rank) for row in (comparison.first, comparison.second))
    return {
        "first": first,
        "second": second,
        "lines": [first, second],
        "headline": headline,
        "partial": [
            (
                line,
                [name for name in board.edition.shown_sub_tracks(board.cohort) if name not in line.entry.entered_only],
            )
            for line in (first, second)
            if line.entry.entered_only
        ],
        "on_board": comparison.on_board,
        "level": comparison.on_board and _small(comparison.on_board.level),
        "exact_p": headline and headline.difference and _small(headline.difference.p),
        "tested": TESTED,
        "ahead": second if headline and not headline.first_is_ahead else first,
        "lead": headline and abs(headline.value),
        "overall": table(list(comparison.metrics.values())),
        "by_dimension": [(dimension, table(gaps)) for dimension, gaps in comparison.slices.items()],
        "slices_hidden": board.edition.dimensions and why_no_slices(board.edition),
    }


def _small(p: float) -> str:
    return format_float_positional(p, 3, fractional=False, trim="-") if p >= 1e-8 else "under 0.00000001"
