"""Attachments as a store of the ledger. An item names the versions before and after its change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from attachments.models import Action, Attachment, AttachmentVersion
from attachments.saving import State, save_state, state_of
from attachments.writing import destroy
from base.batches import batches
from base.errors import Conflict
from base.paths import name_of, path_key
from ledger.histories import histories_of, revert_thing
from ledger.models import ChangeItem
from ledger.stores import Label, Revert, Skip, Undo
from spaces.access import Access

KIND = "attachment"


@dataclass
class _Timeline:
    access: Access
    current: State
    states: dict[int, State]  # By version.

    def states_around(self, item: ChangeItem) -> tuple[State, State]:
        if not {item.before or item.after, item.after} <= self.states.keys():
            raise Conflict("The version to go back to is no longer kept.")
        after = self.states[item.after]
        before = self.states[item.before] if item.before else after._replace(trashed=True)
        if not (self.access.may_write_at(before.path) and self.access.may_write_at(after.path)):
            raise Conflict(f"It was outside {self.access.writable_folder} then.")
        return before, after

    def is_same(self, one: State, other: State) -> bool:
        return one == other

    def merge(self, item: ChangeItem, before: State, after: State, state: State) -> State | None:
        """Bytes cannot be merged, but a move and a change of the bytes do not get in each other's way."""
        if before.trashed != after.trashed:
            return None
        if before.path != after.path:
            return state._replace(path=before.path) if state.path == after.path else None
        return (
            state._replace(digest=before.digest, size=before.size) if state.digest == after.digest else None
        )

    def describe(self, old: State, new: State) -> tuple[str, str] | None:
        if old == new:
            return None
        if old.trashed != new.trashed:
            return (Action.DELETED if new.trashed else Action.RESTORED).value, ""
        return (Action.MOVED if old.digest == new.digest else Action.UPDATED).value, _diff(old, new)

    def label(self, state: State) -> Label:
        return _label(state.path)

    def position(self, item: ChangeItem) -> str:
        return f" (version {item.after})"


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    found = _attachments(access, (item.subject for item in items))
    return {item.pk: _label(found[item.subject].path) for item in items if item.subject in found}


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    ids = {item.pk for item in chosen}
    planned: list[Revert] = []
    for histories in histories_of(undo, chosen):
        found = _attachments(undo.access, histories)
        states: defaultdict[str, dict[int, State]] = defaultdict(dict)
        for version in undo.access.query(AttachmentVersion).filter(attachment__in=found.values()):
            states[str(version.attachment_id)][version.number] = state_of(version)
        for subject, attachment in found.items():
            timeline = _Timeline(undo.access, state_of(attachment), states[subject])
            if revert := revert_thing(undo, timeline, histories[subject], ids):
                planned.append(revert)
    yield from batches(_in_possible_order(undo, planned), 100)


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    found = _attachments(undo.access, (revert.subject for revert in reverts))
    for revert in reverts:
        try:
            save_state(undo.access, found[revert.subject], revert.target, Action(revert.action))
        except Conflict:
            undo.skipped[revert.key] = _path_is_taken(revert)


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    for attachment in _attachments(access, (item.subject for item in items)).values():
        save_state(access, attachment, state_of(attachment)._replace(trashed=False), Action.RESTORED)


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    for attachment in _attachments(access, (item.subject for item in items)).values():
        destroy(access, attachment)


def _in_possible_order(undo: Undo, planned: list[Revert]) -> list[Revert]:
    """Put each revert after the one that frees its path, and skip those whose path stays taken."""
    live = undo.access.query(Attachment).filter(trashed=False).values_list("key", "pk")
    wanted = batches(path_key(revert.target.path) for revert in planned)
    holders = {key: str(pk) for keys in wanted for key, pk in live.filter(key__in=keys)}
    held = {subject: key for key, subject in holders.items()}
    ordered: list[Revert] = []
    while True:
        waiting = []
        for revert in planned:
            key = None if revert.target.trashed else path_key(revert.target.path)
            if key and holders.setdefault(key, revert.subject) != revert.subject:
                waiting.append(revert)
                continue
            if (former := held.get(revert.subject)) and former != key:
                del holders[former]
            ordered.append(revert)
        if len(waiting) == len(planned):
            undo.skipped |= {revert.key: _path_is_taken(revert) for revert in waiting}
            return ordered
        planned = waiting


def _path_is_taken(revert: Revert) -> Skip:
    return Skip(revert.target.path, "Another attachment has that path now.")


def _attachments(access: Access, subjects: Iterable[str]) -> dict[str, Attachment]:
    rows = (access.query(Attachment).filter(pk__in=batch) for batch in batches(set(subjects)))
    return {str(attachment.pk): attachment for batch in rows for attachment in batch}


def _label(path: str) -> Label:
    return Label(path, KIND, name_of(path))


def _diff(old: State, new: State) -> str:
    lines = (f"{state.path}, {state.size:,} bytes, SHA-256 {state.digest[:12]}" for state in (old, new))
    return "@@ -1 +1 @@\n-{}\n+{}\n".format(*lines)
