"""A board as CSV, JSON, Markdown or LaTeX, and a benchmark as BibTeX."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from leaderboard.benchmarks.models import Benchmark
from leaderboard.boards.analysis.rivals import headline_of
from leaderboard.boards.exports.escaping import latex_text, markdown_text
from leaderboard.boards.exports.latex import typeset
from leaderboard.boards.exports.sheets import ALL, Column, Sheet, SheetRow, overall_sheet
from leaderboard.boards.exports.spreadsheets import csv_lines
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.ranges import ranges_of
from leaderboard.boards.ranking.selection import Selection, select_references

_DECLARED = ("name", "team", "organisation", "paper_url", "code_url", "ensemble", "trained_on_dev", "kind", "on_behalf")
_OF_METRIC = ("key", "label", "kind", "lower_is_better", "digits")
_NO_TOTAL = {"value": None, "low": None, "high": None}


def described(board: Board, entry: BoardEntry, rank: int | None) -> dict[str, Any]:
    """An entry as the API and the JSON export give it."""
    scores = _in_order(board, entry.scores)
    return {
        "rank": rank,
        "submission": str(entry.submission),
        **{name: getattr(entry, name) for name in _DECLARED},
        "anonymous": entry.anonymous,
        "late": board.late,
        "date": entry.date.isoformat(timespec="seconds"),
        "scores": {key: {end: total[end] for end in _NO_TOTAL} for key, total in scores.items()},
        "notes": _in_order(board, entry.notes),
        "entered_only": list(entry.entered_only),
        "declared": {f.key: f.held(entry.field_values) for f in board.entry_fields if f.key in entry.field_values},
    }


def _in_order(board: Board, stored: Mapping[str, Any]) -> dict[str, Any]:
    """In the order of the board's metrics. PostgreSQL keeps the keys of stored JSON in an order of its own."""
    return {metric.key: stored[metric.key] for metric in board.metrics if metric.key in stored}


def document(board: Board, entries: Sequence[BoardEntry], count: int, search: str = "") -> dict[str, Any]:
    edition, ranges, rank = board.edition, ranges_of(board), board.ranking.rank
    return {
        "count": count,
        "ranked_by": board.ranked_by.key,
        "metrics": [{name: getattr(each, name) for name in _OF_METRIC} for each in board.metrics],
        "entry_fields": [each.model_dump() for each in board.entry_fields],
        "edition": edition.number,
        "dataset_version": edition.version.number,
        "signature": edition.signature,
        "source_language": board.cohort,
        "final": board.final,
        "sub_track": board.sub_track,
        "sub_tracks": edition.shown_sub_tracks(board.cohort),
        "macro_average": edition.macro_average * board.is_macro,
        "phase": edition.track.phase,
        "frozen": edition.track.is_frozen,
        **_marked(board),
        "headline": str(headline_of(board) or ""),
        "entries": [described(board, entry, rank(entry)) | {"rank_range": ranges.get(entry)} for entry in entries],
        "references": [
            asdict(each) | {"scores": _in_order(board, each.scores) | each.scores}
            for each in select_references(board, Selection(search))
        ],
    }


def _marked(board: Board) -> dict[str, int]:
    return {"marked_questions": board.marked_questions} if board.edition.sample_size and not board.sub_track else {}


def sliced_document(sheet: Sheet) -> dict[str, Any]:
    def slices(row: SheetRow) -> dict[str, Any]:
        return {
            name: {**{end: total[end] for end in _NO_TOTAL}, "questions": total["items"]}
            for name, total in row.totals.items()
            if name != ALL
        }

    entries = [described(sheet.board, row.entry, row.rank) | {"slices": slices(row)} for row in sheet.rows]
    return {"count": len(entries), "by": sheet.dimension and sheet.dimension.key, "entries": entries}


def as_json(board: Board, entries: Sequence[BoardEntry], search: str = "") -> str:
    return json.dumps(document(board, entries, len(entries), search), ensure_ascii=False)


def _sliced_json(sheet: Sheet) -> str:
    return json.dumps(sliced_document(sheet), ensure_ascii=False)


def _about(board: Board) -> dict[str, object]:
    """The last columns of a CSV, which say what board it is of."""
    edition = board.edition
    share = {"share": "private" if board.final else "public"} if edition.private_percent else {}
    return {
        "source_language": board.cohort,
        "edition": edition.number,
        "signature": edition.signature,
        **_marked(board),
        **share,
        **({"sub_track": board.sub_track} if edition.sub_tracks else {}),
        **({"phase": edition.track.phase, "late": board.late} if edition.track.phase else {}),
    }


def _declared_names(board: Board) -> list[str]:
    return [*_DECLARED, *(each.name for each in board.entry_fields), *["entered_only"] * _has_partial(board)]


def _declared(board: Board, entry: BoardEntry) -> list[object]:
    answers = [each.held(entry.field_values) for each in board.entry_fields]
    return [
        *(getattr(entry, name) for name in _DECLARED),
        *answers,
        *["; ".join(entry.entered_only)] * _has_partial(board),
    ]


def _has_partial(board: Board) -> bool:
    return bool(board.edition.sub_tracks and not board.sub_track)


def as_csv(board: Board, entries: Sequence[BoardEntry]) -> str:
    scores = [metric.key for metric in board.shown_scores]
    notes = [metric.key for metric in board.metrics if metric.key not in scores]
    ranges, rank = ranges_of(board), board.ranking.rank
    about = _about(board)

    def rows() -> Iterator[list[object]]:
        yield [
            *("rank", "rank_best", "rank_worst", *_declared_names(board)),
            *(f"{key}{end}" for key in scores for end in ("", "_low", "_high")),
            *(*notes, "date", "submission", *about),
        ]
        for entry in entries:
            yield [
                *(rank(entry), *ranges.get(entry, (None, None)), *_declared(board, entry)),
                *[entry.scores.get(key, _NO_TOTAL)[end] for key in scores for end in _NO_TOTAL],
                *(
                    *map(entry.notes.get, notes),
                    entry.date.isoformat(timespec="seconds"),
                    entry.submission,
                    *about.values(),
                ),
            ]

    return "".join(csv_lines(rows()))


def _sliced_csv(sheet: Sheet) -> str:
    board = sheet.board
    about = _about(board)
    names = [f"{column.key or board.ranked_by.key}{end}" for column in sheet.columns for end in ("", "_low", "_high")]
    rows = (
        [
            *(row.rank, *_declared(board, row.entry)),
            *[row.totals.get(column.key, _NO_TOTAL)[end] for column in sheet.columns for end in _NO_TOTAL],
            *(row.entry.submission, *about.values()),
        ]
        for row in sheet.rows
    )
    return "".join(csv_lines([["rank", *_declared_names(board), *names, "submission", *about], *rows]))


def as_markdown(board: Board, entries: Sequence[BoardEntry]) -> str:
    return _markdown(overall_sheet(board, entries))


def as_latex(board: Board, entries: Sequence[BoardEntry]) -> str:
    return typeset(overall_sheet(board, entries))


def _markdown(sheet: Sheet) -> str:
    text, ranged = markdown_text, not sheet.dimension and sheet.board.scored_by_item

    def figure(row: SheetRow, column: Column) -> str:
        value, spread, best = row.figure(column)
        return (f"**{value}**" if best else value) + f" ({spread})" * bool(spread)

    head = [
        "Rank",
        *["Range"] * ranged,
        "System",
        "Organisation",
        *(text(each.label) for each in sheet.columns),
        *(text(each.label) for each in sheet.board.entry_fields),
        "Date",
    ]
    rule = ["--:", *["--:"] * ranged, ":--", ":--", *["--:"] * len(sheet.columns)]
    rule += [":--"] * (len(head) - len(rule))
    body = (
        [
            *(str(row.rank or "–"), *[row.range] * ranged, text(row.name), text(row.entry.affiliation)),
            *(figure(row, column) for column in sheet.columns),
            *(text(row.answer(each)) for each in sheet.board.entry_fields),
            row.entry.date.date().isoformat(),
        ]
        for row in sheet.rows
    )
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (head, rule, *body)) + f"\n{text(sheet.caption)}\n"


def bibtex(benchmark: Benchmark, url: str) -> str:
    """The organisers' own citation, or else one for the benchmark's page."""
    if benchmark.citation.strip():
        return f"{benchmark.citation.strip()}\n"
    # BibTeX counts braces, escaped or not.
    title = latex_text(benchmark.title).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
    fields = {"title": f"{{{title}}}", "howpublished": "Leaderboard", "year": benchmark.created_at.year, "url": url}
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@misc{{{benchmark.slug},\n{lines}\n}}\n"


@dataclass(frozen=True)
class Format:
    label: str
    media_type: str
    write: Callable[[Board, Sequence[BoardEntry]], str]
    write_slices: Callable[[Sheet], str] = _sliced_json


FORMATS = {
    "csv": Format("CSV", "text/csv", as_csv, _sliced_csv),
    "json": Format("JSON", "application/json", as_json),
    "md": Format("Markdown", "text/markdown", as_markdown, _markdown),
    "tex": Format("LaTeX", "application/x-tex", as_latex, typeset),
}
