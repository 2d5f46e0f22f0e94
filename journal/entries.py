"""Finds, adds and removes entries of any kind. No other module writes an entry."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from base.batches import batches
from base.errors import NotFound, TooLarge
from base.limits import MAX_DOCUMENT_BYTES, MIB
from base.paths import fold
from journal.ids import new_id
from journal.indexing import forget_entries, index_entries
from journal.models import LIVE, PATH_PREFIX, Entry
from journal.text import body_of
from spaces.access import Access
from spaces.models import Actor

NEWEST_FIRST = ("-at", "-pk")
OLDEST_FIRST = ("at", "pk")
PLAUSIBLE_YEARS = range(1970, 3000)
_TASK_CHARACTERS = 300  # Short enough for every engine's index.
_STORAGE_FIELDS = {"id", "space", "actor", "recorded_at", "removed_by", "removed_at"}
_DERIVED_FIELDS = {"day", "task", "row_digest"}
_SNAPSHOT_FIELDS = [f.name for f in Entry._meta.fields if f.name not in _STORAGE_FIELDS | _DERIVED_FIELDS]


def live_entries(access: Access) -> QuerySet[Entry]:
    return access.query(Entry).filter(LIVE)


def unexpired() -> Q:
    return Q(expires_at=None) | Q(expires_at__gt=timezone.now())


def sees_every_user(access: Access) -> bool:
    """Say whether the caller is a person in the browser, who may see the entries of every user id."""
    return access.actor.kind == Actor.Kind.USER


def readable_entries(access: Access, *, user_id: str = "") -> QuerySet[Entry]:
    """Select the live, unexpired entries. A user's own are only for calls that name this user, and people."""
    entries = live_entries(access).filter(unexpired())
    return entries if sees_every_user(access) and not user_id else entries.filter(user_id__in={"", user_id})


def find_entries(access: Access, keys: Iterable[str]) -> dict[str, Entry]:
    found = (live_entries(access).filter(key__in=batch) for batch in batches(keys))
    return {entry.key: entry for batch in found for entry in batch}


def in_batches(entries: QuerySet[Entry]) -> Iterator[Entry]:
    """Iterate over entries in their order, without holding them all in memory or keeping a cursor open."""
    for batch in batches(list(entries.values_list("pk", flat=True))):
        # By the primary key alone: with the other conditions, a planner may walk their index for each batch.
        found = Entry.objects.in_bulk(batch)
        yield from (found[pk] for pk in batch if pk in found)


def snapshot_of(entry: Entry) -> dict[str, Any]:
    """Return the fields that an entry says, without the record of who stored it, where and when."""
    return {name: getattr(entry, name) for name in _SNAPSHOT_FIELDS}


def get_entry(access: Access, key: str, *, user_id: str = "") -> Entry:
    if entry := readable_entries(access, user_id=user_id).filter(key=key).first():
        return entry
    raise no_such_entry(key)


def no_such_entry(key: str) -> NotFound:
    return NotFound(f"There is no entry {key}. Search to find the right one.", path=PATH_PREFIX + key)


def task_key(name: str) -> str:
    """Normalise an entry's name into the key by which the entries of one task are found."""
    return fold(" ".join(name.split()))[:_TASK_CHARACTERS]


def check_size(entry: Entry) -> None:
    if len(f"{entry.name}{body_of(entry)}{entry.diff}".encode()) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"An entry may have {MAX_DOCUMENT_BYTES // MIB} MiB. Split it, or leave out its diff.")


def add_entry(access: Access, entry: Entry) -> Entry:
    """Add one entry. Its id, time and agent default to a new id, now and the caller."""
    check_size(entry)
    entry.key = entry.key or new_id()
    entry.at = entry.at or timezone.now()
    entry.agent = entry.agent or access.actor.name
    add_entries(access, [entry])
    return entry


def add_entries(access: Access, entries: Sequence[Entry]) -> None:
    """Add entries that have their key and time. One with `removed_at` is history, and is not indexed."""
    access.require_write()
    access.require_whole_space()
    now = timezone.now()
    for entry in entries:
        entry.space, entry.actor, entry.recorded_at = access.space, access.actor, now
        entry.day, entry.task = entry.at.date(), task_key(entry.name)
    Entry.objects.bulk_create(entries)
    index_entries(access.space, [entry for entry in entries if not entry.removed_at])


def remove_entries(access: Access, rows: Sequence[int]) -> None:
    """Mark entries as removed, by primary key. Their rows are kept so that an undo can bring them back."""
    access.require_write()
    now = timezone.now()
    for batch in batches(rows):
        live_entries(access).filter(pk__in=batch).update(removed_at=now, removed_by=access.actor)
    forget_entries(access.space, rows)


def revive_entries(access: Access, removed: Iterable[Entry]) -> None:
    """Bring removed entries back by adding a new row for each."""
    revived = [copy(entry) for entry in removed]
    for entry in revived:
        entry.pk = entry.removed_at = entry.removed_by = None
    add_entries(access, revived)


def delete_entry(access: Access, key: str) -> None:
    if not (rows := list(live_entries(access).filter(unexpired(), key=key).values_list("pk", flat=True))):
        raise no_such_entry(key)
    remove_entries(access, rows)


def restore_entry(access: Access, key: str) -> bool:
    """Bring a deleted entry back. Return False if it was not deleted."""
    if live_entries(access).filter(key=key).exists():
        return False
    if not (latest := access.query(Entry).filter(~LIVE, unexpired(), key=key).order_by("pk").last()):
        raise no_such_entry(key)
    revive_entries(access, [latest])
    return True


def rows_of(access: Access, keys: Sequence[str]) -> list[Entry]:
    """List every row of these entries, oldest first. Live and removed rows are read by an index each."""
    rows = access.query(Entry).filter(key__in=keys).select_related("actor", "removed_by")
    return sorted([*rows.filter(LIVE), *rows.filter(~LIVE)], key=lambda entry: entry.pk)


def purge_entry(access: Access, key: str) -> None:
    access.require_purge()
    if not (rows := [entry.pk for entry in rows_of(access, [key])]):
        raise no_such_entry(key)
    destroy_entries(access, rows)


def destroy_entries(access: Access, rows: Sequence[int]) -> None:
    """Delete rows for good, by primary key."""
    forget_entries(access.space, rows)
    for batch in batches(rows):
        access.query(Entry).filter(pk__in=batch).delete()
