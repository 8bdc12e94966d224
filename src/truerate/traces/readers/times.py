"""Times as files hold them, read as UTC with no zone attached."""

import re
import warnings
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from truerate.settings import DateOrder

_EPOCH = datetime(1970, 1, 1)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})(?!\d)")
_DAYS = re.compile(r"\d{5}([.,]\d+)?")
_NUMBER = re.compile(r"\d{9,19}(\.\d+)?")


class AmbiguousDate(Exception):
    """A date that reads as well day first as month first."""


def read_time(
    value: Any, order: DateOrder | None = None, zone: tzinfo | None = None
) -> datetime | None:
    """None when the value is not a time. One that names no zone is in `zone`, or else UTC."""
    if isinstance(value, str):
        try:
            # A count of milliseconds can look like an ISO date without its dashes.
            value = datetime.fromisoformat(value) if value[4:5] == "-" else _spelled(value, order)
        except ValueError:
            value = _spelled(value, order)
    if isinstance(value, datetime):
        try:
            return naive_utc(value.replace(tzinfo=zone) if zone and not value.tzinfo else value)
        except OverflowError:
            return None
    if isinstance(value, date):
        return read_time(datetime(value.year, value.month, value.day), zone=zone)
    if isinstance(value, int | float) and 1e8 <= value < 1e19:
        # Seconds, milliseconds, microseconds or nanoseconds: only one gives a plausible year.
        per_second = next(10**power for power in (0, 3, 6, 9) if value < 10 ** (power + 11))
        return _EPOCH + timedelta(microseconds=round(value * 1_000_000) // per_second)
    return None


def spreadsheet_time(value: Any) -> datetime | None:
    """A date cell that lost its format is a count of days, here for the years 2000 to 2099."""
    if not _DAYS.fullmatch(text := str(value).strip()):
        return None
    days = float(text.replace(",", "."))
    seconds = round(days * 86_400)
    return datetime(1899, 12, 30) + timedelta(seconds=seconds) if 36_526 <= days < 73_051 else None


def naive_utc(time: datetime) -> datetime:
    if time.tzinfo is None:
        return time
    time = time.astimezone(UTC)
    return datetime.combine(time, time.time())  # Several times quicker than replace().


def order_shown_by(value: Any) -> DateOrder | None:
    """13/02/2026 can only be day first, which settles the rest of its column."""
    if isinstance(value, str) and (match := _DAY_AND_MONTH.match(value.strip())):
        first, second = int(match[1]), int(match[2])
        if (first > 12) != (second > 12):
            return DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST
    return None


@lru_cache(maxsize=4096)
def _spelled(text: str, order: DateOrder | None) -> datetime | float | None:
    from dateutil import parser

    text = text.strip()
    if _NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    if not 6 <= len(text) <= 64:
        return None
    # The parser reads GMT+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \([\w ]+\)$", "", text)
    day_first = False
    if match := _DAY_AND_MONTH.match(text):
        shown = order_shown_by(text)
        if order is None and shown is None and int(match[1]) != int(match[2]):
            raise AmbiguousDate(text)
        if order and shown and order != shown:
            return None
        day_first = (order or shown) is DateOrder.DAY_FIRST
    try:
        with warnings.catch_warnings(action="error"):  # An unknown zone is only a warning there.
            # The parser fills what is missing from its default, so two defaults expose a part date.
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
    except (ValueError, ArithmeticError, Warning):
        return None
    return one if one == other else None
