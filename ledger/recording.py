"""Adds items to the change of the current call. A store calls this inside the transaction that writes."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from base import rows
from base.batches import batches
from ledger.models import Change, ChangeItem, StoreId, thing_key
from spaces.access import Access

PURGED = "purged"


class Touched(NamedTuple):
    """What happened to one thing. `ChangeItem` explains the fields."""

    subject: str
    path: str
    action: str
    before: int | None
    after: int
    trashed: bool
    cause: int | None = None
    lineage: int | None = (
        None  # Not stored. An undo knows a relation by this, because its subject can change.
    )


def record(access: Access, store: StoreId, touched: Sequence[Touched], *, at: datetime) -> None:
    """Record what the call has just done to some things of one store."""
    if not touched:
        return
    shared = {"space_id": access.space.pk, "change_id": _stored_change(access, at), "store": int(store)}
    undone = access.change.reverts
    items = []
    for one in touched:
        columns = one._asdict()
        key = thing_key(store, columns.pop("lineage") or one.subject)
        items.append(shared | columns | {"reverts": None if undone is None else undone.get(key, [])})
    rows.insert(ChangeItem, items)


def forget_states(access: Access, store: StoreId, rows: QuerySet[Any]) -> None:
    """Drop the items that point to rows which are about to be destroyed."""
    _forget(access, Q(store=store) & (Q(before__in=rows) | Q(after__in=rows)))


def record_purge(access: Access, store: StoreId, paths: dict[str, str], *, at: datetime) -> None:
    """Replace the items of purged things, whose paths are given by subject, with one that says who did it."""
    access.change.has_destroyed |= bool(paths)
    for subjects in batches(paths):
        _forget(access, Q(store=store, subject__in=subjects))
    record(access, store, [Touched(one, path, PURGED, None, 0, False) for one, path in paths.items()], at=at)


def _forget(access: Access, condition: Q) -> None:
    items = access.without_folder_limit().query(ChangeItem).filter(condition)
    changes = set(items.values_list("change", flat=True))
    items.delete()
    for ids in batches(changes):
        Change.objects.filter(pk__in=ids, items=None).delete()


def _stored_change(access: Access, at: datetime) -> int:
    """Return the id of the call's change, whose row is made with its first item."""
    change = access.change
    # The row is gone if the transaction that made it was rolled back, and its id may be another's by now.
    if change.id and change.at and Change.objects.filter(pk=change.id, at=change.at).update(ended_at=at):
        return change.id
    row = {"space_id": access.space.pk, "actor_id": access.actor.pk, "operation": change.operation}
    [change.id], change.at = rows.insert(Change, [row | {"at": at, "ended_at": at}]), at
    return change.id
