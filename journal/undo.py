"""Entries as a store of the ledger. A state is one of an entry's rows, or None while none is live."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.utils import timezone

from base.batches import batches
from base.diffs import unified_diff
from journal.entries import (
    destroy_entries,
    find_entries,
    remove_entries,
    revive_entries,
    rows_of,
    sees_every_user,
    snapshot_of,
)
from journal.models import Entry, EntryKind
from journal.sessions.turns import titles_of
from journal.text import body_of, title_of
from ledger.histories import histories_of, revert_thing
from ledger.models import ChangeItem
from ledger.stores import Label, Revert, Undo
from search.models import SESSION
from spaces.access import Access


@dataclass
class _Timeline:
    access: Access
    rows: dict[int, Entry]
    current: Entry | None
    latest: Entry  # The current row, or the one that is in the trash.

    def states_around(self, item: ChangeItem) -> tuple[Entry | None, Entry | None]:
        return self.rows.get(item.before or 0), None if item.trashed else self.rows.get(item.after)

    def is_same(self, one: Entry | None, other: Entry | None) -> bool:
        return one == other or bool(one and other and snapshot_of(one) == snapshot_of(other))

    def merge(self, item: ChangeItem, before: Entry | None, after: Entry | None, state: Entry | None) -> None:
        """An entry is replaced whole or not at all."""

    def describe(self, old: Entry | None, new: Entry | None) -> tuple[str, str] | None:
        if self.is_same(old, new):
            return None
        action = "updated" if old and new else "restored" if new else "deleted"
        texts = (_text(entry) if entry and _may_read(self.access, entry) else "" for entry in (old, new))
        return action, unified_diff(*texts, old_name=self.latest.path, new_name=self.latest.path)

    def label(self, state: Entry | None) -> Label:
        return _label(self.access, state or self.latest)

    def position(self, item: ChangeItem) -> str:
        return ""


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    rows = _rows(access, (item.after for item in items))
    found = {item.pk: _label(access, rows[item.after]) for item in items if item.after in rows}
    titles = titles_of(access, {label.parent for label in found.values() if label.kind == SESSION})
    return {
        pk: label._replace(title=titles.get(label.parent, label.title)) if label.kind == SESSION else label
        for pk, label in found.items()
    }


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    ids = {item.pk for item in chosen}
    for histories in histories_of(undo, chosen):
        rows = {row.pk: row for row in rows_of(undo.access, list(histories))}
        live = {row.key: row for row in rows.values() if not row.removed_at}
        reverts = (
            revert_thing(undo, _Timeline(undo.access, rows, live.get(key), latest), history, ids)
            for key, history in histories.items()
            if history and (latest := rows.get(history[0].after))
        )
        yield [revert for revert in reverts if revert]


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    live = find_entries(undo.access, (revert.subject for revert in reverts))
    remove_entries(undo.access, [live[revert.subject] for revert in reverts if not revert.target])
    returning = [revert.target for revert in reverts if revert.target]
    revive_entries(undo.access, returning, replacing=[live[one.key] for one in returning if one.key in live])


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    revive_entries(access, list(_rows(access, (item.after for item in items)).values()))


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    access.require_purge()
    for keys in batches(item.subject for item in items):
        destroy_entries(access, rows_of(access, keys))


def _rows(access: Access, ids: Iterable[int]) -> dict[int, Entry]:
    # By the primary key alone: with the space as well, a planner may walk the space's index for each batch.
    found = (access.narrow(Entry.objects.filter(pk__in=batch)) for batch in batches(set(ids)))
    return {row.pk: row for batch in found for row in batch}


def _may_read(access: Access, entry: Entry) -> bool:
    """A caller who may not read an entry still learns that it changed, but not what it says."""
    has_expired = entry.expires_at is not None and entry.expires_at <= timezone.now()
    return not has_expired and (not entry.user_id or sees_every_user(access))


def _label(access: Access, entry: Entry) -> Label:
    if not _may_read(access, entry):
        return Label(entry.path, entry.kind, "", is_hidden=True)
    kind = entry.kind if entry.position is None else SESSION
    return Label(
        entry.path, kind, title_of(entry), entry.session, entry.removed_at is not None, entry.position
    )


def _text(entry: Entry) -> str:
    heading = f"{entry.name}\n" if entry.kind == EntryKind.LOG else ""
    return heading + body_of(entry, between="\n").rstrip() + "\n"
