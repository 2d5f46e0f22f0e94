"""Carries out an undo, store by store, in transactions that are short enough not to hold up other writers."""

from collections.abc import Mapping
from contextlib import nullcontext

from base.batches import batches
from ledger.histories import changed_meanwhile, newer_items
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
    if undo.excluded:
        # What the preview skipped stays skipped, even if a thing that is left out stood in its way.
        preview = Undo(undo.access, undo.chosen, undo.as_of, merge=undo.merge)
        carry_out(preview, stores, dry_run=True)
        undo.skipped |= {key: skip for key, skip in preview.skipped.items() if key not in undo.excluded}
    for item in undo.chosen:
        if item.action == PURGED:
            undo.skipped[item.key] = Skip(item.path, "It was purged, which cannot be undone.")
    for store_id in StoreId:
        store = stores[store_id]
        chosen = [item for item in undo.chosen if item.store == store_id and not undo.leaves(item.key)]
        for planned in store.plan(undo, chosen) if chosen else ():
            with nullcontext() if dry_run else writing(undo.access.space):
                reverts = _untouched(undo, store_id, planned)
                if not dry_run:
                    undo.access.change.reverts = {revert.key: revert.reverts for revert in reverts}
                    store.apply(undo, reverts)
            undo.reverted += [revert for revert in planned if revert.key not in undo.skipped]


def _untouched(undo: Undo, store: int, planned: list[Revert]) -> list[Revert]:
    """Skip the things that have newer items than the undo knows of, and return the rest."""
    by_subject = {revert.subject: revert for revert in planned}
    for subjects in batches(by_subject):
        for item in newer_items(undo, store).filter(subject__in=subjects):
            label = by_subject[item.subject].label
            undo.skipped[item.key] = Skip(label.path if label else "", changed_meanwhile(undo, item))
    return [revert for revert in planned if revert.key not in undo.skipped]
