"""Writing the work log as CSV or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from journal.entries import OLDEST_FIRST, in_batches
from journal.models import Entry
from operations.transfer.work_log.columns import OPTIONAL, STANDARD, cells_of

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# A spreadsheet may take a semicolon or a tab for the delimiter, and so start a cell inside an unquoted one.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_pieces(entries: QuerySet[Entry], *, for_spreadsheet: bool) -> Iterator[str]:
    """llm-lean-log's columns, then any others that an entry has. As there, no line break ends it."""
    columns = [*STANDARD, *_further_columns(entries)]
    protect = as_plain_text if for_spreadsheet else str
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff" * for_spreadsheet + _line(map(protect, columns))
    for entry in in_batches(entries.order_by(*OLDEST_FIRST)):
        cells = cells_of(entry)
        yield "\n" + _line(protect(cells.get(column, "")) for column in columns)


def json_lines(entries: QuerySet[Entry]) -> Iterator[str]:
    """The keys and texts of the CSV, without the empty ones."""
    for entry in in_batches(entries.order_by(*OLDEST_FIRST)):
        yield json.dumps(cells_of(entry), ensure_ascii=False) + "\n"


def as_plain_text(text: str) -> str:
    """What a spreadsheet would run as a formula, it shows as text after an apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def _further_columns(entries: QuerySet[Entry]) -> list[str]:
    recorded = {column: entries.exclude(**{field: None}) for column, field in OPTIONAL.items()}
    recorded["session"] = entries.filter(session_is_derived=False)
    columns = [column for column, some in recorded.items() if some.exists()]
    kept = {column for extra in entries.values_list("extra", flat=True) for column in extra}
    return columns + sorted(kept - {*STANDARD, *columns})


def _line(cells: Iterable[str]) -> str:
    return ",".join(
        '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells
    )
