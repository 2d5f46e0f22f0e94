"""Cuts a work log, as CSV or JSON Lines, into rows."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from base.errors import InvalidArgument
from base.limits import MAX_IMPORT_BYTES, MAX_METADATA_LEVELS
from base.metadata import check_storable
from operations.transfer.sources.json_text import numbered_lines, parse_json, split_lines
from operations.transfer.work_log.columns import FIGURES, STANDARD, clean_cell, column_named

Refuse = Callable[[int, str], None]  # Hears of a line that cannot be read, and why.

_DELIMITERS = ",;\t"
_TITLE_LINES = 20  # How far down the header may be.
_JSON_KEYS = [
    re.compile(rf'[{{,]\s*"(?:{keys})"\s*:', re.IGNORECASE) for keys in ("name", "problem|solution")
]
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_SENTENCE = re.compile(r", .*[.:]\s*$")
_CONFLICT_MARKER = re.compile(r"(?:<{7}|>{7})(?:\s|$)")
_NAME_HEADINGS = {mark + name for mark in ("", "\ufeff") for name in ("name", "Name", "NAME")}
_MARKDOWN = ("```", "~~~", "---\n", "---\r")

csv.field_size_limit(MAX_IMPORT_BYTES)  # An oversized row is refused later, by itself.


class LogRow(NamedTuple):
    line: int
    columns: Sequence[str]
    texts: Sequence[str]
    # The last row has no line break after it, so a file that is still being written looks complete.
    may_be_cut: bool = False
    problem: str = ""

    @property
    def cells(self) -> dict[str, str]:
        return dict(zip(self.columns, self.texts, strict=False))

    @property
    def has_only_figures(self) -> bool:
        """Whether it is like a spreadsheet's row of totals or units, which would double the log's cost."""
        words = (
            text for column, text in zip(self.columns, self.texts, strict=False) if column not in FIGURES
        )
        return all(not text or _TOTAL.fullmatch(text) for text in words)


class _HeaderRow(NamedTuple):
    position: int
    delimiter: str
    columns: list[str]


def is_work_log(start: str) -> bool:
    return _is_json_lines(start) or _find_header(split_lines(start)) is not None


def missing_column(start: str) -> str | None:
    """Name the column that keeps a file with several of a work log's from being one."""
    first = next((line for _, line in numbered_lines(start)), "")
    names = re.findall(r'"([^"]*)"\s*:', first) or re.split(f"[{_DELIMITERS}]", first)
    columns = STANDARD.keys() & {column_named(name[:200]) for name in names}
    if "name" not in columns:
        return "`name`" if columns & {"problem", "solution"} else None
    return "`problem` or `solution`" if len(columns) > 2 and not columns & {"problem", "solution"} else None


def read_rows(text: str, refuse: Refuse) -> list[LogRow]:
    lines = split_lines(text)
    if not (header := _find_header(lines)):
        return list(_json_rows(text, refuse))
    rows = list(_csv_rows(lines, header, refuse))
    if rows and _was_cut(rows[-1], above=rows[:-1]):
        refuse(
            rows.pop().line, "The file ends in the middle of this row. If it is complete, add a line break."
        )
    return rows


def _was_cut(last: LogRow, *, above: Sequence[LogRow]) -> bool:
    """Whether the file ends inside its last row.

    Some programs drop empty last cells, so a row as short as another one counts as whole.
    """
    size = len(last.texts)
    return last.may_be_cut and size < len(last.columns) and all(len(row.texts) != size for row in above)


def _is_json_lines(text: str) -> bool:
    first = re.match(r"\s*(\{.*)", text)
    return first is not None and all(keys.search(first[1]) for keys in _JSON_KEYS)


def _find_header(lines: list[str]) -> _HeaderRow | None:
    for position, line in enumerate(lines[:_TITLE_LINES]):
        if line.startswith(_MARKDOWN):
            return None  # A note that quotes a log.
        if _SENTENCE.search(line[-200:]):
            continue  # Prose that lists the columns.
        for delimiter in _DELIMITERS:
            names = next(csv.reader([line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True))
            columns = [column_named(name[:200]) for name in names]
            if "name" in columns and ("problem" in columns or "solution" in columns) and "{" not in line:
                return _HeaderRow(position, delimiter, _distinct(columns))
    return None


def _distinct(columns: list[str]) -> list[str]:
    named: dict[str, None] = {}
    for number, column in enumerate(columns, 1):
        while not column or column in named:
            column = f"{column or 'column'} {number}"
        named[column] = None
    return list(named)


def _csv_rows(lines: list[str], header: _HeaderRow, refuse: Refuse) -> Iterator[LogRow]:
    position = header.position + 1
    while position < len(lines):
        _require_no_conflict(lines[position], position + 1)
        try:
            texts, length, problem = _record(lines, position, header)
        except EOFError:
            refuse(
                position + 1,
                "A quote opens here and the file ends inside it, so no row from here on was read. "
                "Is it still being written?",
            )
            return
        texts = [clean_cell(text) for text in texts]
        if later := _later_header(lines, position, texts):
            header, position = later, position + 1
            continue
        columns = header.columns
        if any(texts[len(columns) :]):
            problem = f"It has {len(texts)} cells under {len(columns)} columns"
            columns = _distinct([*columns, *[""] * (len(texts) - len(columns))])
        if any(texts) and lines[position].strip() != lines[header.position].strip():
            may_be_cut = not lines[position + length - 1].endswith(("\n", "\r"))
            yield LogRow(position + 1, columns, texts, may_be_cut, problem)
        position += length


def _later_header(lines: list[str], position: int, texts: list[str]) -> _HeaderRow | None:
    """Recognise a further header, perhaps after a byte order mark, in logs that were joined into one file."""
    if _NAME_HEADINGS.isdisjoint(texts) or not (found := _find_header([lines[position].lstrip("\ufeff")])):
        return None
    known = sum(column in STANDARD for column in found.columns)
    return found._replace(position=position) if 2 * known > len(found.columns) else None


def _require_no_conflict(line: str, number: int) -> None:
    """Refuse a merge conflict. Both sides may hold the same row, whose second copy would stay for good."""
    if _CONFLICT_MARKER.match(line):
        raise InvalidArgument(f"Line {number} holds a merge conflict marker. Resolve the conflict first.")


def _record(lines: list[str], start: int, header: _HeaderRow) -> tuple[list[str], int, str]:
    """Return the cells of the row that starts here, the number of its lines, and what is wrong with it."""

    def rest() -> Iterator[str]:
        yield from (lines[position] for position in range(start, len(lines)))
        raise EOFError

    dialect: dict[str, Any] = {"delimiter": header.delimiter, "skipinitialspace": True}
    try:
        reader = csv.reader(rest(), strict=True, **dialect)
        return next(reader), reader.line_num, ""
    except csv.Error:
        reader = csv.reader(rest(), **dialect)
    with suppress(EOFError):
        if len(texts := next(reader)) == len(header.columns):
            return texts, reader.line_num, ""
    # A stray quote must not swallow the rows below it.
    return lines[start].split(header.delimiter), 1, "It has a quote that is not closed"


def _json_rows(text: str, refuse: Refuse) -> Iterator[LogRow]:
    for number, line in numbered_lines(text):
        _require_no_conflict(line, number)
        try:
            record = parse_json(line, first_line=number)
            if not isinstance(record, dict):
                raise InvalidArgument("It is not a JSON object.")
            check_storable(record, name="It", levels=MAX_METADATA_LEVELS)
            cells = {column_named(key[:200]): _as_cell(value) for key, value in record.items()}
        except InvalidArgument as refusal:
            refuse(number, refusal.message)
        else:
            if any(cells.values()):
                yield LogRow(number, tuple(cells), tuple(cells.values()))


def _as_cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    if isinstance(value, str):
        return clean_cell(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
