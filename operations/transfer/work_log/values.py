"""Reads times and numbers as programs, people and spreadsheets spell them, or raises ValueError."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from unicodedata import normalize

from base.errors import InvalidArgument
from base.limits import MAX_LOG_COST, MAX_LOG_TOKENS
from base.times import MONTHS, in_utc, unix_time
from journal.entries import PLAUSIBLE_YEARS

_YEAR, _MONTH_NAME = r"(?P<year>\d{4}|\d\d)", rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_CLOCK = (
    r"(?:(?:t|,?\s+(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>[ap]m)?\s*(?:z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?)?"
)
_SLASHED, *_UNAMBIGUOUS = (
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{day}{_CLOCK}", re.IGNORECASE)
    for day in (
        rf"(?P<first>\d\d?)[/-](?P<other>\d\d?)(?:/|-(?=\d{{4}})){_YEAR}",  # 26-03-13 may start with a year.
        r"(?P<year>\d{4})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}[ -]{_MONTH_NAME},?[ -]{_YEAR}",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
    )
)
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_TIME = re.compile(r"\d{10}(?:\d{3}|\.\d+)?")
_WHOLE_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[.,]\d{3})+|\d+)(?:[.,]00?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}[.,]\d+")


def day_comes_first(times: Iterable[tuple[int, str]]) -> bool:
    """Tell whether a file's 01/02/2026 is in February, from all of its times with their line numbers."""
    proof: dict[bool, str] = {}
    doubt = ""
    for line, text in times:
        if found := _SLASHED.fullmatch(text):
            first, other = int(found["first"]), int(found["other"])
            if min(first, other) <= 12 < max(first, other):
                proof.setdefault(first > 12, f"{text} in line {line}")
            elif first != other:
                doubt = doubt or f"{text} in line {line}"
    if len(proof) > 1:
        raise InvalidArgument(
            f"{proof[True]} has the day first, but {proof[False]} the month. Use YYYY-MM-DD."
        )
    if doubt and not proof:
        raise InvalidArgument(f"Day and month are ambiguous in {doubt}. Save the dates as YYYY-MM-DD.")
    return True in proof


def read_time(text: str, *, day_first: bool = False) -> datetime:
    """Read a time in any known spelling. One without an offset is taken as UTC."""
    with suppress(OverflowError):
        if (moment := in_utc(_moment(text, day_first))).year in PLAUSIBLE_YEARS:
            return moment
    raise ValueError(text)


def write_time(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def read_tokens(text: str) -> int:
    found = _WHOLE_NUMBER.fullmatch(re.sub(r"[\s'’]", "", normalize("NFKC", text)))
    if not found or (count := int(re.sub("[.,]", "", found[1]))) > MAX_LOG_TOKENS:
        raise ValueError(text)
    return count


def read_cost(text: str) -> float:
    number = re.sub(r"[\s'’$€£]|USD|EUR", "", normalize("NFKC", text))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        raise ValueError(text)  # A thousand and more, or little more than one.
    grouping = "." if number.rfind(",") > number.rfind(".") else ","
    if "_" in number or (grouping in number and not _GROUPED.fullmatch(number)):
        raise ValueError(text)
    if not 0 <= (cost := float(number.replace(grouping, "").replace(",", "."))) <= MAX_LOG_COST:
        raise ValueError(text)
    return cost


def _moment(text: str, day_first: bool) -> datetime:
    if _UNIX_TIME.fullmatch(text):
        return unix_time(float(text))
    if _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if found := _SLASHED.fullmatch(text):
        day, month = (found["first"], found["other"]) if day_first else (found["other"], found["first"])
        return _assemble(found, month=month, day=day)
    for pattern in _UNAMBIGUOUS:
        if found := pattern.fullmatch(text):
            return _assemble(found, month=found["month"], day=found["day"])
    raise ValueError(text)


def _assemble(found: re.Match[str], *, month: str, day: str) -> datetime:
    year = int(found["year"]) + (2000 if len(found["year"]) == 2 else 0)
    number = int(month) if month.isdigit() else MONTHS.index(month.lower()) + 1
    hour = int(found["hour"] or 0)
    if found["half"]:
        if hour > (23 if found["half"].lower() == "pm" else 12):
            raise ValueError(found[0])
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    clock = f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}{found['offset'] or ''}"
    return datetime.fromisoformat(f"{year:04}-{number:02}-{int(day):02}T{clock}")
