"""Reading the entries of a board that was kept elsewhere."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from grading.problems import BadInput, Problem
from grading.reading import Fault, Record, Report, quote
from grading.reading.dates import Order, as_day, order_shown
from grading.reading.records import as_number, field_name
from grading.reading.report import either, examples
from leaderboard.benchmarks.entry_fields import read_values
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.models.tracks import WEB_ADDRESS
from leaderboard.catalogue import past_columns
from leaderboard.catalogue.past_columns import BOARD, STACKED, PastTable, Roles, score_role
from leaderboard.submissions.predictions import cohort_key
from leaderboard.submissions.reported import PastEntry, left_beside

LONGEST_NAME = 100
_IF_TWICE = (
    "If the file holds several boards, choose the column that says which. "
    "Otherwise give each its own name, or have such rows numbered."
)
_NOTHING = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan"}
_YES, _NO = {"yes", "y", "true", "1", "x", "*"}, {"no", "n", "false", "0"}
_NOT_TEXT = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ufffd]")
_CODE_HOSTS = re.compile(r"https?://(?:www\.)?(?:github\.com|gitlab\.com|codeberg\.org|huggingface\.co)/")
_RANK = re.compile(r"^\s*\d{1,4}\s+(?=\S)")
_ENSEMBLE = re.compile(r"\(ensemble\b", re.IGNORECASE)
_HUMAN_FIRST = re.compile(r"humans?[ :,]", re.IGNORECASE)
_HUMAN = re.compile(
    r"(?:(?:average|crowd|estimated|expert) )?humans?"
    r"(?: (?:accuracy|agreement|annotators?|baselines?|experts?|performance|scores?|upper bound))?(?: ?\(.*\))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PastBoard:
    entries: list[PastEntry]
    warnings: tuple[Problem, ...]


@dataclass(frozen=True)
class Choices:
    """What an organiser says of a table.

    `other_set` names the test set, if it is not the edition's. `undated` is the day of rows that have none. Of a file
    of several boards, only the rows of `board` are read. `twins` numbers the rows of one day, team and name.
    """

    order: Order = ""
    other_set: str = ""
    columns: Roles | None = None
    undated: date | None = None
    board: str = ""
    twins: bool = False


def read_past_board(edition: Edition, path: Path, *, order: Order = "", other_set: str = "") -> PastBoard:
    """Raises `BadInput` with every problem found. `other_set` names the test set, if it is not the edition's."""
    return past_board_in(edition, past_columns.read_past_table(path), Choices(order, other_set))


def past_board_in(edition: Edition, table: PastTable, choices: Choices) -> PastBoard:
    """Raises `BadInput` with every problem found."""
    roles, report = past_columns.assign_roles(edition, table, choices.columns), Report()
    if absent := [each for each in choices.columns or () if field_name(each) not in roles]:
        raise BadInput(f"The file has no column {quote(absent[0])}.")
    records = _records(edition, table, roles, choices.board)
    if unread := [table.headings[each] for each, role in roles.items() if not role and each not in ("", "rank")]:
        report.warn("columns", f"These columns are not read: {examples(unread)}.")
    dates = [str(record.get("date")) for record in records]
    choices = replace(choices, order=choices.order or order_shown([*dates, *(_RANK.sub("", each) for each in dates)]))
    entries: dict[tuple[object, ...], list[PastEntry]] = {}
    for record in records:
        try:
            entry = _placed(_entry(edition, record, choices), edition, report, record.where)
        except Fault as fault:
            report.fault(fault, record.where)
            continue
        twins = entries.setdefault((entry.day, entry.team, entry.name, entry.cohort, entry.other_set), [])
        if entry not in twins:
            twins.append(entry)
            if len(twins) > 1 and not choices.twins:
                message = f"{quote(entry.name)} is here twice for one day, and the rows differ."
                report.error("twice", f"{message} {_IF_TWICE}", record.where)
    found = [_numbered(entry, number) for twins in entries.values() for number, entry in enumerate(twins, 1)]
    names = Counter((entry.day, entry.team, entry.name, entry.cohort, entry.other_set) for entry in found)
    for key in (key for key, count in names.items() if count > 1):
        report.error("twice", f"Numbering gives {quote(key[2])} twice for one day. Give each its own name.")
    _check_percent(edition, records, found, report)
    if staying := left_beside(edition, found):
        repeated = f"The board has {examples(staying)} with the same scores, for another day or test set."
        report.warn("repeated", f"{repeated} Those stay ranked. If this corrects them, remove them under Entries.")
    return PastBoard(found, report.finish())


def _records(edition: Edition, table: PastTable, roles: Roles, board: str) -> list[Record]:
    metrics, has = edition.score_metrics, f"The file has {examples(filter(None, table.headings.values()))}."
    if not {"name", STACKED} & set(roles.values()):
        raise BadInput(f'{has} It needs a column named "name", or one that you choose as the name.')
    if not set(map(score_role, metrics)) & set(roles.values()):
        keys = either([each.key for each in metrics])
        raise BadInput(f"{has} It needs a column named {keys}, or one that you choose as a score.")
    records = past_columns.by_role(edition, table, roles)
    if (column := next((each for each, role in roles.items() if role == BOARD), None)) is None:
        return records
    boards = table.cells(column)
    if (board := board or past_columns.own_board(edition.track, boards)) not in boards:
        raise BadInput(f"Choose which board to take. The file has {examples(dict.fromkeys(boards))}.")
    return [record for record in records if str(record.get(BOARD)).strip() == board]


def _check_percent(edition: Edition, records: list[Record], entries: list[PastEntry], report: Report) -> None:
    shares = [each for each in edition.score_metrics if each.in_percent]
    signed = any("%" in str(record.get(score_role(each))) for record in records for each in shares)
    if 0 < max((entry.scores.get(each.key, 0) for entry in entries for each in shares), default=0) <= 1 and not signed:
        report.error("fractions", "No score is above 1, so these may be fractions. Give them in percent, like 71.5%.")


def _numbered(entry: PastEntry, number: int) -> PastEntry:
    ending = f" ({number})" * (number > 1)
    return replace(entry, name=entry.name[: LONGEST_NAME - len(ending)] + ending)


def _entry(edition: Edition, record: Record, choices: Choices) -> PastEntry:
    record = _unstacked(record)
    name, organisation = _name(record, "name"), _name(record, "organisation")
    if not name:
        raise Fault("no name", "The entry has no name.")
    ensemble = _flag(record, "ensemble", bool(_ENSEMBLE.search(name)))
    system = {"organisation": organisation, "ensemble": ensemble, **_links(record), **_field_values(edition, record)}
    if len(training := record.text("training data").strip()) > 2000:
        raise Fault("long training data", '"training data" is longer than 2,000 characters.')
    day = _day(record, choices.order)
    human = _flag(record, "human", bool(_HUMAN.fullmatch(name) or (day is None and _HUMAN_FIRST.match(name))))
    try:
        cohort = cohort_key(edition, record.text("cohort")) if not human or record.text("cohort").strip() else ""
    except BadInput as unknown:
        raise Fault("cohort", str(unknown)) from None
    return PastEntry(
        day=day if human else day or choices.undated,
        name=name.rstrip("* ") or name,
        team=_name(record, "team") or organisation or name,
        system=system | {"training_data": training},
        scores=_scores(edition, record),
        cohort=cohort,
        trained_on_dev=_flag(record, "trained on dev") or name.endswith("*"),
        other_set=_name(record, "other test set") or choices.other_set,
        human=human,
    )


def _unstacked(record: Record) -> Record:
    """Below the name and the organisation, a web address is the paper's. A column of its own goes first."""
    if not record.has(STACKED):
        return record
    name, *rest = [line.strip() for line in record.text(STACKED).splitlines() if line.strip()] or [""]
    links = [line for line in rest if re.fullmatch(r"https?://\S+", line)]
    lines = {"name": [name], "organisation": [line for line in rest if line not in links], "links": links}
    return replace(record, fields={field_name(key): each[0] for key, each in lines.items() if each} | record.fields)


def _placed(entry: PastEntry, edition: Edition, report: Report, where: str) -> PastEntry:
    """What cannot be compared with the board's own scores is cited instead."""
    first = edition.score_metrics[0]
    if entry.other_set:
        return entry
    if edition.private_percent:
        report.warn("share", "This board ranks on a share of the test set, so these become reference rows.")
        return replace(entry, other_set="the whole test set")
    if entry.human:
        return entry
    if first.key not in entry.scores and not (edition.is_reported and entry.day):
        report.warn("unranked", f"{quote(entry.name)} has no {first.label}, so it becomes a reference row.", where)
        return replace(entry, other_set=f"test set, without {first.label}")
    if first.key not in entry.scores:
        report.warn("no rank", f"{quote(entry.name)} has no {first.label}, so it is listed with no rank.", where)
    if entry.day is None:
        raise Fault("no date", f"{quote(entry.name)} has no date. A ranked entry needs one: give a day for such rows.")
    return entry


def _day(record: Record, order: Order) -> date | None:
    if (cell := record.text("date").strip()).casefold() in _NOTHING:
        return None
    try:
        day = as_day(cell, order)
    except Fault as fault:
        try:
            day = as_day(_RANK.sub("", cell), order)
        except Fault as unranked:
            raise (unranked if unranked.kind == "ambiguous date" else fault) from None
    if not is_past(day):
        raise Fault("unlikely date", f"{quote(cell)} reads as {day}, which is not between 1990 and today.")
    return day


def is_past(day: date) -> bool:
    return date(1990, 1, 1) <= day <= timezone.now().date() + timedelta(days=1)


def _field_values(edition: Edition, record: Record) -> dict[str, Any]:
    fields = [each for each in edition.track.asked_fields if record.has(each.name)]
    cells = {each.key: record.text(each.name).strip() for each in fields}
    try:
        given = {key: cell for key, cell in cells.items() if cell.casefold() not in _NOTHING - {"none"}}
        return {"field_values": read_values(fields, given, complete=False)} if fields else {}
    except BadInput as refusal:
        raise Fault(refusal.problems[0].where, refusal.problems[0].message) from None


def _name(record: Record, column: str) -> str:
    text = " ".join(_NOT_TEXT.sub("", record.text(column)).split())
    # Old boards are often Markdown tables, whose bold must not pass for the dev set's asterisk.
    text = re.sub(r"^\*\*(.+?)\*\*", r"\1", text)
    if len(text) > LONGEST_NAME:
        raise Fault(f"long {column}", f"{quote(text)} is longer than {LONGEST_NAME} characters.")
    return "" if text in ("-", "–", "—") else text


def _flag(record: Record, column: str, otherwise: bool = False) -> bool:
    text = record.text(column).strip().casefold()
    if text not in _YES | _NO | _NOTHING:
        raise Fault(column, f"{quote(column)} must be yes or no, and is {quote(text)}.")
    return otherwise if text in _NOTHING else text in _YES


def _links(record: Record) -> dict[str, Any]:
    links = {"paper_url": _link(record.text("paper")), "code_url": _link(record.text("code"))}
    for url in map(_link, re.split(r"[;,|]?\s+|[;,|](?=http)", record.text("links"))):
        field = "code_url" if _CODE_HOSTS.match(url) or links["paper_url"] else "paper_url"
        if url and links[field] not in ("", url):
            raise Fault(
                "links", 'An entry has one link to a paper and one to code. Use the columns "paper" and "code".'
            )
        links[field] = links[field] or url
    return links


def _link(cell: str) -> str:
    if (text := cell.strip()).casefold() in _NOTHING:
        return ""
    url = text if ":" in text else f"https://{text}"
    try:
        WEB_ADDRESS(url if len(url) <= 500 else "")
    except ValidationError:
        raise Fault("link", f"{quote(text)} is not a web address of at most 500 characters.") from None
    return url


def _scores(edition: Edition, record: Record) -> dict[str, float]:
    scores = {}
    for metric in edition.score_metrics:
        if (text := record.text(score_role(metric)).strip()).casefold() in _NOTHING:
            continue
        value = as_number(unicodedata.normalize("NFKC", text).removesuffix("%"), small=metric.in_percent)
        if value is None or not metric.allows(value):
            raise Fault("score", f"{metric.label} must be {metric.allowed}, and is {quote(text)}.")
        scores[metric.key] = value
    if not scores:
        raise Fault("no score", "The entry has no score.")
    return scores
