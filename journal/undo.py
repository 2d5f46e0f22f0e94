"""Taking back what one actor did to entries. That adds and removes rows too, so it can be undone in turn."""

from collections import defaultdict
from datetime import datetime

from base.batches import batches
from base.errors import Conflict
from base.undoing import Undone
from journal.entries import remove_entries, revive_entries, rows_of, snapshot_of
from journal.models import LIVE, Entry
from spaces.access import Access
from spaces.models import Actor


def undo_entries(access: Access, undone: Undone, *, actor: Actor, since: datetime) -> None:
    keys = access.query(Entry).values_list("key", flat=True)
    added = keys.filter(actor=actor, recorded_at__gte=since)
    removed = keys.filter(~LIVE, removed_by=actor, removed_at__gte=since)
    for batch in batches(dict.fromkeys([*added.order_by("pk"), *removed.order_by("pk")])):
        histories = defaultdict(list)
        for row in rows_of(access, batch):
            # The rest is imported history, which never was live here.
            if row.removed_by or not row.removed_at:
                histories[row.key].append(row)
        _revert(access, list(histories.values()), undone, actor, since)


def _revert(
    access: Access, histories: list[list[Entry]], undone: Undone, actor: Actor, since: datetime
) -> None:
    to_remove, to_revive = [], []
    for rows in histories:
        current = next((row for row in rows if not row.removed_at), None)
        try:
            earlier = _row_to_restore(rows, current, actor, since)
        except Conflict as reason:
            undone.skipped[rows[0].path] = reason.message
            continue
        if earlier is not current:
            to_remove += [current.pk] if current else []
            to_revive += [earlier] if earlier else []
            undone.reverted.append(rows[0].path)
    remove_entries(access, to_remove)
    revive_entries(access, to_revive)


def _row_to_restore(rows: list[Entry], current: Entry | None, actor: Actor, since: datetime) -> Entry | None:
    """The row that was live before the actor's first change, or the current one if it says the same."""
    changes: list[tuple[Actor, datetime, Entry | None]] = []  # Who, when, and what was live before.
    for row in rows:
        changes.append((row.actor, row.recorded_at, None))
        if row.removed_by and row.removed_at:
            changes.append((row.removed_by, row.removed_at, row))
    first = next((place for place, (who, at, _) in enumerate(changes) if who == actor and at >= since), None)
    earlier = current if first is None else changes[first][2]
    if earlier is current or (earlier and current and snapshot_of(earlier) == snapshot_of(current)):
        return current
    if others := [who for who, _, _ in changes[first:] if who != actor]:
        raise Conflict(f"{others[-1].name} changed it afterwards.")
    return earlier
