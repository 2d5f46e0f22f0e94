"""Carries out an undo, store by store, in transactions that are short enough not to hold up other writers."""

from collections.abc import Mapping

from base.batches import batches
from ledger.models import ChangeItem, StoreId
from ledger.recording import PURGED
from ledger.stores import Revert, Skip, Store, Undo
from spaces.access import Access
from spaces.locking import writing


def newest_item(access: Access) -> int:
    """Return the id of the space's newest item. One writer at a time means that later ones are higher."""
    items = access.without_folder_limit().query(ChangeItem)
    return items.order_by("-pk").values_list("pk", flat=True).first() or 0


def carry_out(undo: Undo, stores: Mapping[int, Store], *, dry_run: bool) -> None:
    """Plan without the write lock, and then apply what still holds. A dry run only plans."""
    for item in undo.chosen:
        if item.action == PURGED:
            undo.skipped[item.key] = Skip(item.path, "It was purged, which cannot be undone.")
    for store_id in StoreId:
        chosen = [item for item in undo.chosen if item.store == store_id and not undo.leaves(item.key)]
        for planned in stores[store_id].plan(undo, chosen) if chosen else ():
            if dry_run:
                undo.reverted += _untouched(undo, store_id, planned)
                continue
            with writing(undo.access.space):
                reverts = _untouched(undo, store_id, planned)
                undo.access.change.reverts = {revert.key: revert.reverts for revert in reverts}
                stores[store_id].apply(undo, reverts)
            undo.reverted += [revert for revert in reverts if revert.key not in undo.skipped]


def _untouched(undo: Undo, store: int, planned: list[Revert]) -> list[Revert]:
    """Skip the things that someone has changed since the preview, or since the plan was made."""
    newer = undo.access.without_folder_limit().query(ChangeItem).filter(store=store, pk__gt=undo.as_of)
    newer = newer.exclude(change=undo.access.change.id or 0)
    by_subject = {revert.subject: revert for revert in planned}
    for subjects in batches(by_subject):
        for item in newer.filter(subject__in=subjects):
            label = by_subject[item.subject].label
            reason = f"{undo.actor_of(item)} changed it in the meantime."
            undo.skipped[item.key] = Skip(label.path if label else "", reason)
    return [revert for revert in planned if revert.key not in undo.skipped]
