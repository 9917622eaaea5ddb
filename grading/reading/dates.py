"""Days as spreadsheets and people write them. One that can be read in two ways is never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

from dateutil.parser import parse

from grading.reading.report import Fault, quote

Order = Literal["", "day", "month"]
"""Which comes first in a date like 03/04/2021, if that is known."""

_ORDERS: tuple[Order, ...] = ("day", "month")
_AROUND = re.compile(r"(?:t|,? )\d\d?:\d\d.*|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bof\b|(?<=\d)(?:st|nd|rd|th)\b")
_YEAR_LAST = re.compile(r"(\d\d?) (\d\d?) (\d{4}|\d\d)")
# dateutil makes a date of nearly anything, so its result is trusted only for these forms, which have one reading.
_PLAIN = re.compile(r"\d{4}( (0?\d|1[012]|[a-z]+) \d\d?|(0\d|1[012])\d\d)|(\d\d? [a-z]+|[a-z]+ \d\d?) (\d{4}|\d\d)")


def order_shown(cells: Iterable[str]) -> Order:
    """The order that a column proves by having a day past the 12th. In 21/03/04 the 21 may be a year, so it cannot."""
    found = [match for cell in cells if (match := _YEAR_LAST.fullmatch(_plain(cell))) and len(match[3]) == 4]
    orders = {order for match in found for at, order in enumerate(_ORDERS, 1) if int(match[at]) > 12}
    return orders.pop() if len(orders) == 1 else ""


def as_day(cell: str, order: Order) -> date:
    """Raises `Fault`. A time of day is dropped."""
    text = _plain(cell)
    with suppress(ValueError, OverflowError):
        if match := _YEAR_LAST.fullmatch(text):
            first, second, year = map(int, match.groups())
            if not order and (year < 100 or first != second):
                advice = "Say which in the form, or write it like 2021-03-24."
                raise Fault("ambiguous date", f"{quote(cell)} could have the day or the month first. {advice}")
            return date(year + 2000 * (year < 100), *((second, first) if order == "day" else (first, second)))
        # dateutil fills in missing parts from `default`. If two defaults give one day, no part was missing.
        days = {parse(text, default=datetime(2000 + n, n, n), ignoretz=True).date() for n in (1, 3)}
        if len(days) == 1 and _PLAIN.fullmatch(text):
            return days.pop()
    hint = " It may be a spreadsheet's serial number: format the column as dates." * bool(re.fullmatch(r"\d{5}", text))
    raise Fault("date", f"{quote(cell)} cannot be read as a day. Write it like 2021-03-24.{hint}")


def _plain(cell: str) -> str:
    """Its numbers and words, less the weekday and the time."""
    text = " ".join(unicodedata.normalize("NFKC", cell[:80]).casefold().split())
    return " ".join(re.findall(r"[0-9]+|[a-z]+", _AROUND.sub(" ", text)))
