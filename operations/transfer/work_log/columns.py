"""Names the columns of a work log, and converts a row's cells to an entry and back."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from base.errors import InvalidArgument
from base.limits import MAX_ID_CHARACTERS, MAX_LOG_LINKS
from base.metadata import clean_tags
from base.projects import clean_project
from base.text import one_line
from journal.ids import usable_id
from journal.models import Entry, EntryKind
from operations.transfer.work_log.values import read_cost, read_time, read_tokens, write_time

Cells = Mapping[str, str]

CREATED, UPDATED = "created-at", "updated-at"
# Not `project`, since a file may have such a column with a meaning of its own, which is kept as it is.
PROJECT = "memory-project"
# Each column's field, in the order of llm-lean-log's header.
STANDARD = {
    "id": "key",
    "name": "name",
    "tags": "tags",
    "problem": "problem",
    "solution": "solution",
    "action": "action",
    "files": "files",
    "tech-stack": "tech_stack",
    "cause": "cause",
    "causeIds": "cause_ids",
    "effectIds": "effect_ids",
    "last-commit-short-sha": "last_commit",
    CREATED: "at",
    UPDATED: "updated_at",
    "model": "model",
    "created-by-agent": "agent",
}
OPTIONAL = {
    "session": "session",
    "input-tokens": "input_tokens",
    "output-tokens": "output_tokens",
    "cost": "cost",
    PROJECT: "project",
}
FIGURES = OPTIONAL.keys() - {"session", PROJECT}
_FIELDS = STANDARD | OPTIONAL
_OTHER_NAMES = {
    "log-created-modal": "created-by-agent",
    "log-created-agent": "created-by-agent",
    "session-id": "session",
}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


_BY_LETTERS = {
    _letters(name): column for name, column in ({one: one for one in _FIELDS} | _OTHER_NAMES).items()
}


@lru_cache(maxsize=1024)
def column_named(name: str) -> str:
    """Recognise a known column in any case and spacing. An unknown one keeps its name."""
    return _BY_LETTERS.get(_letters(name), name.strip())


def clean_cell(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def entry_from(cells: Cells, *, day_first: bool) -> tuple[Entry, list[str]]:
    """Make an entry, and list the columns that could not be read. Their cells are kept in its `extra`."""
    readers = _READERS | dict.fromkeys((CREATED, UPDATED), partial(read_time, day_first=day_first))
    values: dict[str, Any] = {}
    extra, unreadable = {}, []
    for column, text in cells.items():
        if text and column in _FIELDS:
            try:
                values[_FIELDS[column]] = readers.get(column, str)(text)
            except (ValueError, InvalidArgument):
                extra[column] = text
                unreadable.append(column)
        elif text:
            extra[column] = text
    if "at" not in values:
        extra.setdefault(CREATED, "")  # So that the time it will be given is not taken for the file's.
    values.setdefault("name", one_line(values.get("problem", ""), 80) or "Unnamed")
    return Entry(kind=EntryKind.LOG, extra=extra, **values), unreadable


def cells_of(entry: Entry) -> dict[str, str]:
    """Return an entry's cells by column, without the empty ones."""
    cells = {column: _cell(getattr(entry, field)) for column, field in _FIELDS.items()} | entry.extra
    # llm-lean-log silently drops a row that has no problem.
    cells["problem"] = cells["problem"] or cells["name"]
    if entry.session_is_derived and "session" not in entry.extra:
        del cells["session"]
    return {column: text for column, text in cells.items() if text}


def _cell(value: object) -> str:
    match value:
        case str():
            return clean_cell(value)
        case list():
            return ",".join(value)
        case datetime():
            return write_time(value)
        case float():
            return format(Decimal(repr(value)), "f")
    return "" if value is None else str(value)


def _items(text: str) -> list[str]:
    return [item for part in text.split(",") if (item := part.strip())]


def _ids(text: str) -> list[str]:
    if len(ids := list(dict.fromkeys(map(usable_id, _items(text))))) > MAX_LOG_LINKS:
        raise ValueError(text)
    return ids


def _short(text: str) -> str:
    if len(text) > MAX_ID_CHARACTERS:
        raise ValueError(text)
    return text


_READERS: dict[str, Callable[[str], object]] = {
    "tags": lambda text: clean_tags(text.split(",")),
    "files": _items,
    "tech-stack": _items,
    "causeIds": _ids,
    "effectIds": _ids,
    "created-by-agent": _short,
    "session": _short,
    PROJECT: clean_project,
    "input-tokens": read_tokens,
    "output-tokens": read_tokens,
    "cost": read_cost,
}
