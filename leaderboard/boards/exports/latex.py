"""A sheet as LaTeX tables that fit a page. Widths are estimates, in ems of the table's type."""

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from django.utils.text import Truncator

from leaderboard.benchmarks.entry_fields import EntryField
from leaderboard.boards.exports.escaping import definitions_for, flowing, latex_text
from leaderboard.boards.exports.sheets import Column, Sheet, SheetRow

_Column = Column | EntryField
_LINE = 39.0
"""The width of a line in the `article` class, which is among the narrowest in use."""
_WIDEST = 64.0
"""The widest table that is shrunk to fit a line. Further columns go to another table."""
_GAP, _DIGIT, _LETTER = 0.75, 0.53, 0.58
_NAME_WIDTHS = 9.0, 26.0
_LINES = 40
_FLOATS = 10
"""LaTeX holds back only a few dozen tables, so after this many it is told to print them."""


def typeset(sheet: Sheet) -> str:
    """A long sheet becomes several tables, since `longtable` fails in a paper with two columns."""
    tables = [lines for columns in _panels(sheet) for lines in _tabulars(sheet, columns)]
    parts = []
    for number, lines in enumerate(tables):
        caption = f"{sheet.board.edition.track}, continued." if number else sheet.caption
        parts += [
            *(r"\begin{table*}[tp]", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"),
            r"\providecommand{\resizebox}[3]{#3}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *lines,
            "}",
            rf"\caption{{{flowing(caption)}}}",
            r"\end{table*}",
            r"\clearpage" * (number % _FLOATS == _FLOATS - 1),
        ]
    body = "\n".join(parts)
    return f"% Needs \\usepackage{{booktabs,graphicx}}.\n{definitions_for(body)}{body}"


def _panels(sheet: Sheet) -> Iterator[list[_Column]]:
    panel: list[_Column] = []
    columns: list[_Column] = [*sheet.columns, *sheet.board.entry_fields]
    for column in columns:
        if panel and _NAME_WIDTHS[0] + _width_of(sheet, [*panel, column]) > _WIDEST:
            yield panel
            panel = []
        panel.append(column)
    yield panel


def _tabulars(sheet: Sheet, columns: list[_Column]) -> Iterator[list[str]]:
    longest = max((_width(" ".join(_named(sheet, row))) for row in sheet.rows), default=0)
    room = min(max(_LINE - _width_of(sheet, columns), _NAME_WIDTHS[0]), _NAME_WIDTHS[1], max(longest, 4))
    ranged = sheet.has_ranges
    head = ["Rank", *["Range"] * ranged, "System", *(_heading(column) for column in columns)]
    start = rf"\begin{{tabular}}{{@{{}}r{'r' * ranged}p{{{room:.1f}em}}{'r' * len(columns)}@{{}}}}"

    def cells(row: SheetRow) -> list[str]:
        system, affiliation = _named(sheet, row)
        name = rf"\raggedright {flowing(system)}" + rf" {{\scriptsize\itshape {flowing(affiliation)}}}" * bool(
            affiliation
        )
        figures = (_figure(sheet, row, column) for column in columns)
        return [latex_text(str(row.rank or "–")), *[latex_text(row.range)] * ranged, name, *figures]

    for rows in _pages(sheet, room):
        first, *body = (f"{' & '.join(each)} \\\\" for each in (head, *map(cells, rows)))
        yield [start, r"\toprule", first, r"\midrule", *body, r"\bottomrule", r"\end{tabular}%"]


def _named(sheet: Sheet, row: SheetRow) -> tuple[str, str]:
    """A table of many slices has no room for organisations."""
    return row.name, row.entry.affiliation * (not sheet.columns[0].brief)


def _pages(sheet: Sheet, room: float) -> Iterator[list[SheetRow]]:
    page: list[SheetRow] = []
    used = 0
    for row in sheet.rows:
        text = " ".join(_named(sheet, row))
        lines = len(textwrap.wrap(text, max(int(room * len(text) / _width(text)), 1)))
        if page and used + lines > _LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def _figure(sheet: Sheet, row: SheetRow, column: _Column) -> str:
    if isinstance(column, EntryField):
        return flowing(_printed(sheet, row, column)[0])
    value, spread, best = _printed(sheet, row, column)
    text = rf"\textbf{{{latex_text(value)}}}" if best else latex_text(value)
    return text + rf" {{\tiny({latex_text(spread)})}}" * bool(spread)


def _printed(sheet: Sheet, row: SheetRow, column: _Column) -> tuple[str, str, bool]:
    """There is room for the ranking metric's interval alone, and for the beginning of a long answer."""
    if isinstance(column, EntryField):
        return Truncator(row.answer(column)).chars(30, "..."), "", False
    value, spread, best = row.figure(column)
    return value, spread * (column.metric == sheet.board.ranked_by), best


def _heading(column: _Column) -> str:
    if _is_brief(column):
        return rf"\rotatebox{{90}}{{{flowing(Truncator(column.label).chars(30))}}}"
    return r"\shortstack[r]{" + r"\\".join(rf"\strut {flowing(line)}" for line in textwrap.wrap(column.label, 11)) + "}"


def _is_brief(column: _Column) -> bool:
    return isinstance(column, Column) and column.brief


def _width_of(sheet: Sheet, columns: Sequence[_Column]) -> float:
    """The width of a table without its column of names, estimated from its first and last rows."""
    rows = [*sheet.rows[:20], *sheet.rows[-20:]]

    def width(column: _Column) -> float:
        figures = (_printed(sheet, row, column) for row in rows)
        headings = [] if _is_brief(column) else map(_width, textwrap.wrap(column.label, 11))
        return max([*headings, *(_DIGIT * (len(a) + 0.8 * (len(b) + 3) * bool(b)) for a, b, _ in figures)], default=1)

    ranges = max(3, *(_DIGIT * len(row.range) for row in rows)) + _GAP if sheet.has_ranges else 0
    return 2.5 + _GAP + ranges + sum(width(column) + _GAP for column in columns)


def _width(text: str) -> float:
    return sum(1 if unicodedata.east_asian_width(each) in "WF" else _LETTER * (1 + each.isupper() / 3) for each in text)
