"""Writes the work log as CSV or JSON Lines."""

import json
import re
from collections.abc import Iterable
from typing import IO

from django.db.models import QuerySet

from journal.entries import OLDEST_FIRST, in_batches
from journal.models import Entry
from journal.work_log.log import LogFilter, filter_log
from operations.transfer.work_log.columns import OPTIONAL, PROJECT, STANDARD, cells_of
from spaces.access import Access
from spaces.models import Actor

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# A spreadsheet may take a semicolon or a tab for the delimiter, and so start a cell inside an unquoted one.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_log_csv(access: Access, output: IO[bytes], wanted: LogFilter) -> None:
    """Write llm-lean-log's columns, then any others that an entry has. As there, no line break ends it."""
    entries = filter_log(access, wanted)
    columns = [*STANDARD, *_further_columns(entries)]
    # What a person downloads in the browser opens in a spreadsheet.
    for_spreadsheet = access.actor.kind == Actor.Kind.USER
    protect = as_plain_text if for_spreadsheet else str
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    output.write(_line(map(protect, columns)).encode("utf-8-sig" if for_spreadsheet else "utf-8"))
    for entry in in_batches(entries.order_by(*OLDEST_FIRST)):
        cells = cells_of(entry)
        output.write(b"\n" + _line(protect(cells.get(column, "")) for column in columns).encode())


def write_log_jsonl(access: Access, output: IO[bytes], wanted: LogFilter) -> None:
    """Write one JSON object for each entry, with the CSV's columns as keys and without the empty cells."""
    for entry in in_batches(filter_log(access, wanted).order_by(*OLDEST_FIRST)):
        output.write(json.dumps(cells_of(entry), ensure_ascii=False).encode() + b"\n")


def as_plain_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula, so that it is shown as text."""
    return f"'{text}" if _FORMULA.match(text) else text


def _further_columns(entries: QuerySet[Entry]) -> list[str]:
    recorded = {column: entries.exclude(**{field: None}) for column, field in OPTIONAL.items()}
    recorded["session"] = entries.filter(session_is_derived=False)
    recorded[PROJECT] = entries.exclude(project="")
    columns = [column for column, some in recorded.items() if some.exists()]
    kept = {column for extra in entries.values_list("extra", flat=True) for column in extra}
    return columns + sorted(kept - {*STANDARD, *columns})


def _line(cells: Iterable[str]) -> str:
    return ",".join(
        '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells
    )
