"""Merges a file's rows into the work log: new ones are added, changed ones replace, and none is deleted."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple
from unicodedata import normalize

from django.utils import timezone

from base.errors import Conflict, InvalidArgument, Refusal
from base.text import one_line
from journal.entries import add_entries, check_size, find_entries, ids_held_elsewhere
from journal.ids import derived_id, usable_id
from journal.models import Entry, EntryKind
from journal.work_log.log import log_entries
from journal.work_log.sessions import derive_sessions
from operations.transfer.work_log.columns import CREATED, UPDATED, cells_of, entry_from
from operations.transfer.work_log.exporting import as_plain_text
from operations.transfer.work_log.reading import LogRow
from operations.transfer.work_log.values import day_comes_first, read_time, write_time
from spaces.access import Access


class IncomingRow(NamedTuple):
    row: LogRow
    key: str
    at: datetime  # Its own time, or else that of the nearest row above that has one.
    day_first: bool
    diff: str | None  # None: the file has none beside it, so a stored one stays.
    digest: str
    problem: str


class RowOutcome(NamedTuple):
    line: int
    action: Literal["created", "updated", "unchanged", "refused"]
    message: str = ""


def changed_rows(
    access: Access, rows: Sequence[LogRow], diff_of: Callable[[str], str | None]
) -> list[IncomingRow]:
    """Return the rows that are new or have changed since they were last imported, oldest first.

    Every addition rewrites the whole file, so nearly all rows must be put aside at little cost.
    """
    known = set(log_entries(access).values_list("row_digest", flat=True))
    changed = (one for one in _identify(rows, diff_of) if one.digest not in known)
    return sorted(changed, key=lambda one: one.at)


def merge_rows(access: Access, incoming: Sequence[IncomingRow]) -> list[RowOutcome]:
    stored = find_entries(access, [one.key for one in incoming])
    taken = ids_held_elsewhere(access, (one.key for one in incoming))
    outcomes, added = [], []
    for one in incoming:
        try:
            entry, warning = _merged(one, stored.get(one.key))
            if entry:
                entry.project = entry.project or access.project
                access.require_write_in(entry.project)
                if one.key in taken:
                    raise Conflict(
                        "Its id is that of an entry outside this token's project. Give it another."
                    )
        except Refusal as refusal:
            outcomes.append(RowOutcome(one.row.line, "refused", refusal.message))
            continue
        if entry:
            added.append(entry)
            outcomes.append(RowOutcome(one.row.line, "updated" if one.key in stored else "created", warning))
        else:
            outcomes.append(RowOutcome(one.row.line, "unchanged"))
    derive_sessions(access, added)
    add_entries(access, added, replacing=[stored[entry.key] for entry in added if entry.key in stored])
    return outcomes


def _identify(rows: Sequence[LogRow], diff_of: Callable[[str], str | None]) -> Iterator[IncomingRow]:
    written = [(row.line, row.cells.get(column, "")) for column in (CREATED, UPDATED) for row in rows]
    day_first = day_comes_first(written)
    times = [_time_or_none(text, day_first) for _, text in written[: len(rows)]]
    latest = next(filter(None, times), timezone.now())
    uses: Counter[str] = Counter()
    for row, own_time in zip(rows, times, strict=True):
        cells, latest, problem = row.cells, own_time or latest, row.problem
        if given := cells.get("id"):
            key = usable_id(given)
        else:
            # Without what is filled in later, so that a row which gains its solution is the same entry.
            time = write_time(own_time) if own_time else cells.get(CREATED, "")
            key = derived_id(_plain(cells.get("name", "")), _plain(cells.get("problem", "")), time)
        uses[key] += 1
        if uses[key] > 1:
            problem = f"An earlier row has the same id, {one_line(given, 60)}" if given else problem
            key = derived_id(key, str(uses[key]))
        diff = diff_of(key)
        digest = hashlib.blake2b(repr((key, cells, diff)).encode(), digest_size=12).hexdigest()
        yield IncomingRow(row, key, latest, day_first, diff, digest, problem)


def _plain(text: str) -> str:
    """Normalise accents and spaces, so that a row stays the same entry when an editor respells them."""
    return " ".join(normalize("NFKC", text).split())


def _time_or_none(text: str, day_first: bool) -> datetime | None:
    with suppress(ValueError):
        return read_time(text, day_first=day_first)
    return None


def _merged(one: IncomingRow, stored: Entry | None) -> tuple[Entry | None, str]:
    """Return the entry to store, or None if it is stored already, and a warning."""
    if stored and stored.kind != EntryKind.LOG:
        raise Conflict("Its id is that of a turn or a lasting memory. Give it another.")
    given = one.row.cells | {"id": one.key}
    before = cells_of(stored) if stored else {}
    # A column that this file lacks keeps its value: llm-lean-log drops all but its own when it saves.
    entry, unreadable = entry_from(before | _unmangled(given, before, one.row), day_first=one.day_first)
    if one.row.may_be_cut and one.row.columns[-1] == CREATED and not entry.at and "id" not in one.row.columns:
        raise InvalidArgument("The file ends inside this row's time. If it is complete, add a line break.")
    entry.at = entry.at or (stored.at if stored else one.at)
    entry.diff = one.diff if one.diff is not None else stored.diff if stored else ""
    entry.row_digest = one.digest
    if stored and cells_of(entry) == before and entry.diff == stored.diff:
        return None, ""
    check_size(entry)
    problems = [
        one.problem,
        *(f"{column} holds {one_line(entry.extra[column], 40)!r}" for column in unreadable),
    ]
    if any(problems):
        return entry, f"{'; '.join(filter(None, problems))}. Are its columns shifted? It was kept as it is."
    if given.get(CREATED) or stored:
        return entry, ""
    return entry, f"It has no time, and was put at {write_time(entry.at)}."


def _unmangled(given: dict[str, str], before: dict[str, str], row: LogRow) -> dict[str, str]:
    """Leave out cells that differ only by a download's apostrophe, or by where the file happens to end."""
    cells = {column: text for column, text in given.items() if text != as_plain_text(before.get(column, ""))}
    if row.may_be_cut:
        last = row.columns[min(len(row.columns), len(row.texts)) - 1]
        if before.get(last, "").startswith(given[last]):
            cells.pop(last, None)
    return cells
