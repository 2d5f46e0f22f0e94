"""Dismissals as a store of the ledger. A state is whether the dismissal is in force."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from base.batches import batches
from dismissals.dismissing import DISMISSED, REOPENED, all_dismissals, switch
from ledger.histories import histories_of, revert_thing
from ledger.models import ChangeItem
from ledger.stores import Label, Revert, Undo
from search.models import Item, Shelf
from spaces.access import Access

KIND = "dismissal"


@dataclass
class _Timeline:
    current: bool
    shown: Label

    def states_around(self, item: ChangeItem) -> tuple[bool, bool]:
        return item.trashed, not item.trashed

    def is_same(self, one: bool, other: bool) -> bool:
        return one == other

    def merge(self, item: ChangeItem, before: bool, after: bool, state: bool) -> None:
        """There are only two states, so there is never a third to merge with."""

    def describe(self, old: bool, new: bool) -> tuple[str, str] | None:
        return None if old == new else (DISMISSED if new else REOPENED, "")

    def label(self, state: bool) -> Label:
        return self.shown

    def position(self, item: ChangeItem) -> str:
        return ""


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    found = {}
    for batch in batches(items):
        rows = all_dismissals(access).in_bulk({item.after for item in batch})
        about = access.query(Item).filter(shelf__in=Shelf.values, ref__in={row.ref for row in rows.values()})
        names = {(one.shelf == Shelf.ENTRIES, one.ref): (one.path, one.title) for one in about}
        for item in batch:
            row = rows[item.after]
            path, title = names.get((row.shelf == Shelf.ENTRIES, row.ref), (item.path, ""))
            found[item.pk] = Label(
                path, KIND, f"{row.kind.replace('-', ' ').capitalize()} in {title or path}"
            )
    return found


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    ids = {item.pk for item in chosen}
    for histories in histories_of(undo, chosen):
        shown = labels(undo.access, [history[0] for history in histories.values()])
        reverts = (
            revert_thing(undo, _Timeline(not history[0].trashed, shown[history[0].pk]), history, ids)
            for history in histories.values()
        )
        yield [revert for revert in reverts if revert]


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    found = all_dismissals(undo.access).filter(digest__in=[revert.subject for revert in reverts])
    rows = {row.digest: row for row in found}
    for live in (False, True):
        wanted = [(rows[one.subject], one.label.path) for one in reverts if one.label and one.target == live]
        switch(undo.access, wanted, live=live)


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    """The trash lists no dismissals, so there is none to restore."""


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    """The trash lists no dismissals, so there is none to purge."""
