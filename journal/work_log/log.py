"""Records entries in the work log, and filters them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from base.errors import Conflict
from journal.entries import NEWEST_FIRST, add_entry, find_entries, live_entries, task_key
from journal.models import Entry, EntryKind
from journal.work_log.sessions import derive_sessions
from search.facets import having
from search.models import Shelf
from search.querying.hits import Hit
from spaces.access import Access

_FAILURE = re.compile(
    r"\b(?:bug(?:s|gy|fix\w*)?|\w*errors?|crash\w*|fail(?:s|ed|ing|ures?)?)\b", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class LogFilter:
    task: str | None = None
    session: str | None = None
    agent: str | None = None
    tags: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None


def log_entries(access: Access) -> QuerySet[Entry]:
    return live_entries(access).filter(kind=EntryKind.LOG)


def entries_found(hits: Sequence[Hit]) -> dict[int, Entry]:
    """Load the entries of search hits, by primary key. The search has checked the access already.

    With any further condition, a query planner might walk the whole log.
    """
    return Entry.objects.defer("diff").in_bulk([hit.ref for hit in hits])


def record_work(access: Access, entry: Entry) -> Entry:
    """Add an entry to the work log, with a derived session if it names none. A taken id is refused."""
    if entry.key and find_entries(access, [entry.key]):
        raise Conflict(f"There is an entry {entry.key} already. Leave out `id` to add one.", path=entry.path)
    entry.kind = EntryKind.LOG
    entry.at = entry.at or timezone.now()
    entry.agent = entry.agent or access.actor.name
    derive_sessions(access, [entry])
    return add_entry(access, entry)


def filter_log(access: Access, wanted: LogFilter) -> QuerySet[Entry]:
    """Filter the log. A task matches an entry's name in any case, or else a part of a name."""
    tests = {
        "session": wanted.session,
        "agent": wanted.agent,
        "at__gte": wanted.since,
        "at__lte": wanted.until,
    }
    entries = log_entries(access).filter(
        having(access, Shelf.ENTRIES, tags=wanted.tags, metadata={}),
        **{test: value for test, value in tests.items() if value},
    )
    if not wanted.task:
        return entries
    task = task_key(wanted.task)
    exact = log_entries(access).filter(task=task).exists()
    return entries.filter(task=task) if exact else entries.filter(task__contains=task)


def is_failure(name: str, problem: str, tags: Sequence[str]) -> bool:
    """Guess from its words whether an entry is about a failure, since entries have no status."""
    return bool(_FAILURE.search(" ".join([name, problem, *tags])))


def last_failure(access: Access) -> Entry | None:
    entries = log_entries(access).order_by(*NEWEST_FIRST)
    start, size = 0, 50
    while rows := list(entries.values_list("pk", "name", "problem", "tags")[start : start + size]):
        for pk, name, problem, tags in rows:
            if is_failure(name, problem, tags):
                return entries.filter(pk=pk).first()
        start, size = start + size, size * 4
    return None
