"""Parses times as people and agents write them, and formats them for replies."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

_AGO = re.compile(r"(\d{1,6}) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?(?: ago)?", re.IGNORECASE)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# The plus sign of an offset arrives as a space when a query string leaves it unescaped.
_LOST_PLUS = re.compile(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")


def parse_time(text: str, *, end_of_day: bool = False, ahead: bool = False, zone: tzinfo = UTC) -> datetime:
    """Read ISO 8601 (in `zone` unless it has an offset) or an age like `2h`. Raises ValueError.

    With `ahead`, `2h` is two hours from now.
    """
    text = text.strip()
    try:
        if ago := _AGO.fullmatch(text):
            span = timedelta(**{_UNITS[ago[2][0].lower()]: int(ago[1])})
            return datetime.now(UTC) + (span if ahead and not text.lower().endswith("ago") else -span)
        moment = datetime.fromisoformat(_LOST_PLUS.sub(r"\1+", text.upper()))
        if end_of_day and _DAY.fullmatch(text):
            return day_bounds(moment.date(), zone)[1]
        return in_utc(moment if moment.tzinfo else moment.replace(tzinfo=zone))
    except (ValueError, OverflowError):
        raise ValueError("give a time like 2026-03-01T09:00:00Z, a day, or an age like 2h or 7d") from None


def parse_zone(name: str) -> tzinfo:
    """Find a time zone by its IANA name. Raises ValueError."""
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"there is no time zone {name[:80]!r}. Give one like Europe/Berlin") from None


def day_bounds(day: date, zone: tzinfo) -> tuple[datetime, datetime]:
    """Give a day's first and last moment in UTC. Where clocks go back at midnight, its last hour is twice."""
    first, last = (datetime.combine(day, edge, zone) for edge in (time.min, time.max.replace(fold=1)))
    return in_utc(first), in_utc(last)


def unix_time(number: float) -> datetime:
    """Read a Unix time in seconds or, from 10**11 (the year 5138) on, in milliseconds. Raises ValueError."""
    try:
        return datetime.fromtimestamp(number if number < 10**11 else number / 1000, UTC)
    except (OverflowError, OSError):
        raise ValueError("that is too far from now") from None


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def format_time(moment: datetime) -> str:
    return in_utc(moment).isoformat().replace("+00:00", "Z")
