"""Identities as a store of the ledger. A state is one of an identity's rows, or None while none is live."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from base.batches import batches
from base.projects import project_folder
from ledger.histories import histories_of, revert_thing
from ledger.models import ChangeItem
from ledger.stores import Label, Revert, Undo
from projects.identities import live_identities, rows_of, switch_identity
from projects.models import Identity
from spaces.access import Access

State = Identity | None


@dataclass
class _Timeline:
    rows: dict[int, Identity]
    current: State
    latest: Identity

    def states_around(self, item: ChangeItem) -> tuple[State, State]:
        return self.rows.get(item.before or 0), None if item.trashed else self.rows.get(item.after)

    def is_same(self, one: State, other: State) -> bool:
        return (one and one.project) == (other and other.project)

    def merge(self, item: ChangeItem, before: State, after: State, state: State) -> None:
        """An identity has one project, so two changes to it cannot both be kept."""

    def describe(self, old: State, new: State) -> tuple[str, str] | None:
        if self.is_same(old, new):
            return None
        lines = (f"{sign}{row}: {row.project}\n" for sign, row in (("-", old), ("+", new)) if row)
        return "moved" if old and new else "restored" if new else "deleted", "".join(lines)

    def label(self, state: State) -> Label:
        return _label(state or self.latest)

    def position(self, item: ChangeItem) -> str:
        return ""


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    found = (access.query(Identity).filter(pk__in=ids) for ids in batches({item.after for item in items}))
    rows = {row.pk: row for batch in found for row in batch}
    return {item.pk: _label(rows[item.after]) for item in items if item.after in rows}


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    ids = {item.pk for item in chosen}
    for histories in histories_of(undo, chosen):
        rows = {row.pk: row for row in rows_of(undo.access, list(histories))}
        live = {row.key: row for row in rows.values() if row.live}
        reverts = (
            revert_thing(undo, _Timeline(rows, live.get(key), rows[history[0].after]), history, ids)
            for key, history in histories.items()
        )
        yield [revert for revert in reverts if revert]


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    for revert in reverts:
        current = live_identities(undo.access).filter(key=revert.subject).first()
        switch_identity(undo.access, current, revert.target)


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    """The trash lists no identities, so there is none to restore."""


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    """The trash lists no identities, so there is none to purge."""


def _label(row: Identity) -> Label:
    return Label(project_folder(row.project), "project", str(row))
