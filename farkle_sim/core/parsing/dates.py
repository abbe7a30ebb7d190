"""Dates as people write them."""

import datetime
import re

from ..errors import InputError, shown

Date = str | datetime.date

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b"
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1}


def read_date(typed: Date) -> datetime.date:
    """`2026-03-14`, `14/3/2026`, `March 14th, 2026` or `today`, but not `3/4/2026`."""
    if isinstance(typed, datetime.date):
        return datetime.date(typed.year, typed.month, typed.day)
    text = str(typed)[:100].strip().strip("\"'").lower()
    if text in _NEAR:
        return datetime.date.today() + datetime.timedelta(_NEAR[text])
    text = re.sub(rf"{_WEEKDAY}|[t ]\d\d?:\d\d.*|(?<=\d)(st|nd|rd|th)\b|\bof\b", " ", text)
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", text))
    dates = sorted({date for order in _orders(parts) if (date := _date(parts, order))})
    if len(dates) == 1:
        return dates[0]
    if dates:
        raise InputError(
            f"the date {shown(typed)} is ambiguous; write {' or '.join(map(str, dates))}"
        )
    if len(parts) == 3 and all(len(part) <= 2 or not part.isdigit() for part in parts):
        raise InputError(f"the date {shown(typed)} is ambiguous; write its year in full")
    raise InputError(f"{shown(typed)} is not a date; write one as 2026-03-14")


def _orders(parts: list[str]) -> list[tuple[int, int, int]]:
    """The places of the year, month and day."""
    if len(parts) != 3:
        return []
    return [(0, 1, 2)] if re.fullmatch(r"\d{4}", parts[0]) else [(2, 1, 0), (2, 0, 1)]


def _date(parts: list[str], order: tuple[int, int, int]) -> datetime.date | None:
    year, month, day = (parts[place] for place in order)
    named = [n for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(month)]
    try:
        number = named[0] if named and len(month) >= 3 else int(month)
        return datetime.date(int(year), number, int(day)) if len(year) == 4 else None
    except (ValueError, OverflowError):
        return None
