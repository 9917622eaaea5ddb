"""The table of a board that was kept elsewhere, and which of its columns plays which role."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from django.conf import settings

from grading.limits import MIB
from grading.problems import BadInput
from grading.reading import Fault, Record, Report, as_text, quote
from grading.reading.archives import Member
from grading.reading.records import field_name
from grading.reading.report import Unrelated
from grading.reading.sources import Layout, read_one, records_in
from grading.reading.tables import MOST_COLUMNS, Columns
from grading.statistics import Metric
from leaderboard.benchmarks.models import Edition, Track

MOST_BYTES = 4 * MIB
MOST_ROWS = 2000
COLUMNS = {"date": ("day", "submitted", "submission date"), "name": ("system", "system name", "model", "method")}
OPTIONAL = {
    "organisation": ("organization", "affiliation", "institution"),
    "team": (),
    "paper": ("paper url", "paper link", "link", "url"),
    "code": ("code url", "code link"),
    "links": (),
    "ensemble": (),
    "trained on dev": (),
    "training data": (),
    "other test set": (),
    "human": (),
}
STACKED = "name and organisation"
"""One cell with the name on its first line, as tables on the web have it."""
BOARD = "board"
"""In a file of several boards, the one that a row is from."""
_YEAR = re.compile(r"\b(19|20)\d\d\b")

Roles = Mapping[str, str]
"""A column's `field_name` to the key of its role. A blank role leaves the column out."""


@dataclass(frozen=True)
class Role:
    """`headings` are those by which a column is taken for it unasked."""

    label: str
    headings: tuple[str, ...] = ()


@dataclass(frozen=True)
class PastTable:
    records: list[Record]

    @cached_property
    def headings(self) -> dict[str, str]:
        """As the file spells them, by their `field_name`."""
        spelt = (name for record in self.records for name in record.source or record.fields)
        return {field_name(name): " ".join(as_text(name).split()) for name in dict.fromkeys(spelt)}

    def cells(self, column: str) -> list[str]:
        """Those that have text."""
        found = []
        for record in self.records:
            with suppress(Fault):
                found.append(record.text(column).strip())
        return list(filter(None, found))

    def mostly(self, column: str, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.search(cell)) for cell in self.cells(column)) > len(self.records)


def read_past_table(path: Path) -> PastTable:
    """Whatever its columns are called. Raises `BadInput`."""
    usual = [(name, *others) for name, others in COLUMNS.items()]
    layout = Layout(Columns(usual, any_header=True), [name for names in usual for name in names])

    def read(member: Member, report: Report) -> PastTable:
        table = PastTable(list(islice(records_in(member, layout, settings.LIMITS, report), MOST_ROWS + 1)))
        report.finish()
        if not table.records:
            raise Unrelated("The file has no entries.")
        if len(table.records) > MOST_ROWS:
            raise BadInput(f"The file has over {MOST_ROWS:,} entries, which is the limit. Send it in parts.")
        if len(table.headings) > MOST_COLUMNS:
            raise BadInput(f"The table has over {MOST_COLUMNS} columns, which is the limit.")
        return table

    return read_one(path, MOST_BYTES, settings.LIMITS, read)


def score_role(metric: Metric) -> str:
    return f"score:{metric.key}"


def roles_in(edition: Edition) -> dict[str, Role]:
    """All that a column can be, by key."""
    cohort = edition.scorer.cohort_label
    return {
        **{key: Role(key.capitalize(), (key, *others)) for key, others in COLUMNS.items()},
        STACKED: Role("Name above organisation"),
        **{score_role(each): Role(f"Score: {each.label}", _headings_of(each)) for each in edition.score_metrics},
        **({"cohort": Role(cohort, ("cohort", cohort))} if edition.cohorts else {}),
        **{key: Role(key.capitalize(), (key, *others)) for key, others in OPTIONAL.items()},
        **{
            each.name: Role(f"Entry field: {each.label}", (each.name, each.key, each.label))
            for each in edition.track.asked_fields
        },
        BOARD: Role("Which board, in a file of several"),
    }


def _headings_of(metric: Metric) -> tuple[str, ...]:
    short = metric.label.casefold().replace("exact match", "em").replace("accuracy", "acc")
    return score_role(metric), metric.key, metric.label, f"{metric.key} percent", f"test {metric.label}", short


def assign_roles(edition: Edition, table: PastTable, chosen: Roles | None = None) -> dict[str, str]:
    """Every column's role: as it was `chosen`, or else as its heading or its cells show it."""
    given = {field_name(column): role for column, role in (chosen or {}).items()}
    roles = {column: given[column] for column in table.headings if column in given}

    def suggest(role: str, columns: list[str], *instead: str) -> None:
        free = [column for column in columns if column in table.headings and column not in roles]
        if free and not {role, *instead} & set(roles.values()):
            roles[free[0]] = role

    known = roles_in(edition)
    if not table.headings.keys() & set(map(field_name, known["organisation"].headings)):
        names = map(field_name, known["name"].headings)
        suggest(STACKED, [each for each in names if table.mostly(each, re.compile("\n"))], "name")
    for key, role in known.items():
        suggest(key, list(map(field_name, role.headings)), *[STACKED] * (key == "name"))
    # Many boards put the day under the rank.
    suggest("date", [each for each in ("rank", "") if table.mostly(each, _YEAR)])
    suggest(BOARD, [each for each in ("board", "track", "subset") if own_board(edition.track, table.cells(each))])
    return {column: roles.get(column, "") for column in table.headings}


def own_board(track: Track, boards: list[str]) -> str:
    """The one that has the track's address or title, if any does."""
    return next((each for each in boards if field_name(each) in map(field_name, (track.slug, track.title))), "")


def by_role(edition: Edition, table: PastTable, roles: Roles) -> list[Record]:
    """The records with each cell under the key of its role. Raises `BadInput`."""
    known, columns = roles_in(edition), dict[str, str]()
    for column, role in roles.items():
        if role and role not in known:
            raise BadInput(f"A column cannot be {quote(role)}. It can be: {', '.join(known)}.")
        if role and (first := columns.setdefault("name" if role == STACKED else role, column)) != column:
            both = " and ".join(quote(table.headings[each]) for each in (first, column))
            raise BadInput(f'The columns {both} are both read as "{known[role].label}". Leave one out.')
    for column in columns.values():
        try:
            for record in table.records:
                record.get(column)
        except Fault:
            named = f"are headed {quote(table.headings[column])}" if column else "have no heading"
            raise BadInput(f"Several columns {named}. Give each its own heading, in one row.") from None
    return [
        Record.of(((role, record.get(column)) for column, role in roles.items() if role), record.place, record.in_table)
        for record in table.records
    ]
