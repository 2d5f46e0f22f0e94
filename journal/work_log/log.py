"""Records entries in the work log, and filters them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product

from django.db.models import Q, QuerySet
from django.utils import timezone

from base.errors import Conflict
from base.spellings import in_any_case
from journal.entries import NEWEST_FIRST, add_entry, find_entries, live_entries, task_key
from journal.models import Entry, EntryKind
from journal.work_log.sessions import derive_sessions
from search.facets import having
from search.models import Shelf
from search.querying.hits import Hit
from spaces.access import Access

MAX_FILTER_WORDS = 10
_TEXTS = ("name", "problem", "cause", "solution", "action", "last_commit")
_LISTS = ("tags", "files", "tech_stack")


@dataclass(frozen=True, kw_only=True)
class LogFilter:
    task: str | None = None
    text: str = ""
    failures: bool = False
    session: str | None = None
    agent: str | None = None
    tags: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None

    @property
    def narrows(self) -> bool:
        return any(vars(self).values())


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
        "is_failure": wanted.failures,
        "at__gte": wanted.since,
        "at__lte": wanted.until,
    }
    entries = log_entries(access).filter(
        having(access, Shelf.ENTRIES, tags=wanted.tags, metadata={}),
        *map(_holding, wanted.text.split()),
        in_any_case(log_entries(access), "agent", wanted.agent),
        **{test: value for test, value in tests.items() if value},
    )
    if not wanted.task:
        return entries
    task = task_key(wanted.task)
    exact = log_entries(access).filter(task=task).exists()
    return entries.filter(task=task) if exact else entries.filter(task__contains=task)


def last_failure(access: Access) -> Entry | None:
    return filter_log(access, LogFilter(failures=True)).order_by(*NEWEST_FIRST).first()


def _holding(word: str) -> Q:
    """Match the entries that hold a word. SQLite ignores case only in ASCII, and escapes the rest in JSON."""
    spellings = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
    escaped = {json.dumps(spelling)[1:-1] for spelling in spellings}
    tests = [*product(_TEXTS, spellings), *product(_LISTS, spellings | escaped)]
    return Q(*((f"{field}__icontains", spelling) for field, spelling in tests), _connector=Q.OR)
