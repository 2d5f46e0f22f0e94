"""Finds the dates and periods that a query or a title names, such as "last week". Days are UTC days."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from base.times import MONTHS

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_YEARS_BACK = 10  # A date without a year, such as "in May", matches in each of these years.

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"
_COUNT = rf"(?P<count>{_NUMBER})"
_UNIT = r"(?P<unit>day|week|month|year)"
_AFTER_IN = r"(?:(?<=\bin )|(?<=\bof )|(?<=\blast )|(?<=\bduring ))"


class Period(NamedTuple):
    start: datetime
    end: datetime


def periods_in(text: str, now: datetime) -> tuple[list[Period], str]:
    """Return the periods that a text names, and the text with those words taken out."""
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    periods: list[Period] = []
    for pattern, read in _READERS:
        for match in list(pattern.finditer(text))[:4]:
            if found := read(match.groupdict(), today):
                periods += found
                text = text.replace(match[0], " ", 1)
    return periods, text


def day_in(title: str) -> datetime | None:
    """Find the day that a title names in full, as in "Standup, 8 May 2023"."""
    for pattern in _FULL_DAYS:
        if (match := pattern.search(title)) and (found := _calendar(match.groupdict(), datetime.now(UTC))):
            return found[0].start
    return None


def _calendar(named: dict[str, str], today: datetime) -> list[Period]:
    years = [int(named["year"])] if named.get("year") else range(today.year - _YEARS_BACK, today.year + 1)
    if not (name := named.get("month")):
        return [_months(years[0], 1, 12)]
    month = int(name) if name.isdigit() else MONTHS.index(name[:3].lower()) + 1
    periods = []
    for year in years:
        with suppress(ValueError):
            start = datetime(year, month, int(named.get("day") or 1), tzinfo=UTC)
            periods.append(_days(start, 1) if named.get("day") else _months(year, month, 1))
    return periods


def _this_or_last(named: dict[str, str], today: datetime) -> list[Period]:
    back = int(named["which"].lower() != "this")
    match named["unit"].lower():
        case "year":
            return [_months(today.year - back, 1, 12)]
        case "month":
            return [_months(today.year, today.month - back, 1)]
        case "week":
            return [_days(today - timedelta(today.weekday() + 7 * back), 7)]
    return [_days(today - timedelta(back), 1)]


def _lately(named: dict[str, str], today: datetime) -> list[Period]:
    days = _span(named) if named else 14
    return [_days(today - timedelta(days), days + 1)]


def _ago(named: dict[str, str], today: datetime) -> list[Period]:
    leeway = _DAYS_IN[named["unit"].lower()] // 2
    return [_days(today - timedelta(_span(named) + leeway), 2 * leeway + 1)]


def _named_day(named: dict[str, str], today: datetime) -> list[Period]:
    name = named["name"].lower()
    if name in _WEEKDAYS:
        return [_days(today - timedelta((today.weekday() - _WEEKDAYS.index(name)) % 7 or 7), 1)]
    return [_days(today - timedelta(name in ("yesterday", "last night")), 1)]


def _span(named: dict[str, str]) -> int:
    count = (named["count"] or "a").lower()
    return (_NUMBERS.get(count) or int(count)) * _DAYS_IN[named["unit"].lower()]


def _days(start: datetime, count: int) -> Period:
    return Period(start, start + timedelta(count))


def _months(year: int, month: int, count: int) -> Period:
    start, end = (divmod(year * 12 + month - 1 + later, 12) for later in (0, count))
    return Period(
        datetime(start[0], start[1] + 1, 1, tzinfo=UTC), datetime(end[0], end[1] + 1, 1, tzinfo=UTC)
    )


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{text})(?!\w)", re.IGNORECASE | re.ASCII)


_FULL_DAYS = [
    _pattern(rf"{_YEAR}[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)(?:日|T[\d:]+Z?)?"),
    _pattern(rf"{_DAY}\.? (?:of )?{_MONTH},? ?{_YEAR}"),
    _pattern(rf"{_MONTH} {_DAY}(?:, ?| ){_YEAR}"),
    _pattern(rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}"),
]
# More specific patterns come first, because each match is removed from the text.
_READERS: list[tuple[re.Pattern[str], Callable[[dict[str, str], datetime], list[Period]]]] = [
    *((pattern, _calendar) for pattern in _FULL_DAYS),
    (_pattern(rf"{_YEAR}[-年](?P<month>\d\d?)月?"), _calendar),
    (_pattern(rf"{_MONTH},? (?:of )?{_YEAR}"), _calendar),
    (_pattern(rf"{_MONTH} {_DAY}"), _calendar),
    (_pattern(rf"{_DAY} (?:of )?{_MONTH}"), _calendar),
    (_pattern(rf"{_AFTER_IN}{_MONTH}"), _calendar),
    (_pattern(rf"{_AFTER_IN}{_YEAR}"), _calendar),
    (
        _pattern(rf"(?:the last|past|last(?= {_NUMBER} )) (?:{_COUNT} )?{_UNIT}s?(?! of\b)"),
        _lately,
    ),
    (_pattern(rf"(?P<which>this|last) {_UNIT}(?! of\b)"), _this_or_last),
    (_pattern(rf"{_COUNT} {_UNIT}s? ago"), _ago),
    (_pattern(r"(?P<name>today|yesterday|last night|this morning)"), _named_day),
    (_pattern(rf"(?:last|on) (?P<name>{'|'.join(_WEEKDAYS)})"), _named_day),
    (_pattern(r"recently|lately"), _lately),
]
