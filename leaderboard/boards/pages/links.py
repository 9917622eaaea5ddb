"""Addresses of a board's pages. Each carries the edition, cohort and share, so that it can be passed on."""

from urllib.parse import urlencode

from django.urls import reverse

from leaderboard.boards.ranking.board import Board, has_final_ranking


def parameters(board: Board) -> dict[str, object]:
    """What tells this board from its track's others. Blank values stand for the default."""
    return {
        "edition": "" if board.is_current else board.edition.number,
        "source_language": board.cohort,
        "sub_track": board.sub_track,
        "share": "public" if has_final_ranking(board.edition) and not board.final else "",
    }


def slice_link(board: Board, dimension: str, name: str) -> str:
    """To the ranking on one slice, on the public share."""
    if dimension == board.edition.sub_tracks:
        return link(board, "board", sub_track=name)
    return link(board, "slices", share="", by=dimension, slice=name)


def link(board: Board, name: str, *args: object, **query: object) -> str:
    """`query` overrides the board's own parameters. Blank values are left out."""
    given = parameters(board) | ({"source_language": ""} if name in ("entry", "cohorts") else {}) | query
    if name in ("slices", "cohorts"):
        given["sub_track"] = ""
    if name == "board" and given["edition"]:
        name, args = "edition-board", (given.pop("edition"),)
    encoded = urlencode({key: value for key, value in given.items() if value}, doseq=True)
    return reverse(name, args=[*board.edition.track.address, *args]) + (f"?{encoded}" if encoded else "")
