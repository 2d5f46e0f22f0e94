"""Attachments as a store of the ledger. An item names the versions before and after its change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from attachments.lookup import live_attachments
from attachments.models import KIND, Action, Attachment, AttachmentVersion
from attachments.saving import State, save_state, state_of
from attachments.writing import destroy
from base.batches import batches
from base.diffs import unified_diff
from base.errors import Conflict
from base.paths import name_of, path_key
from ledger.histories import histories_of, revert_thing
from ledger.models import ChangeItem
from ledger.stores import Label, Revert, Skip, Undo
from spaces.access import Access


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
    free, waiting = _possible(undo, planned)
    yield from batches(free, 100)
    yield waiting  # In one transaction, since they may wait for each other in a circle.


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    free, waiting = _possible(undo, reverts)
    found = _attachments(undo.access, (revert.subject for revert in reverts))
    for subjects in batches(revert.subject for revert in waiting):
        # Their rows give up their paths until they are saved below.
        undo.access.query(Attachment).filter(pk__in=subjects).update(trashed=True)
    for revert in (*free, *waiting):
        save_state(undo.access, found[revert.subject], revert.target, Action(revert.action))


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    for attachment in _attachments(access, (item.subject for item in items)).values():
        save_state(access, attachment, state_of(attachment)._replace(trashed=False), Action.RESTORED)


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    for attachment in _attachments(access, (item.subject for item in items)).values():
        destroy(access, attachment)


def _possible(undo: Undo, planned: Sequence[Revert]) -> tuple[list[Revert], list[Revert]]:
    """Skip the reverts whose path stays taken.

    Of the rest, return those that need no other revert to free their path, and then those that do.
    """
    wanted = {one.subject: path_key(one.target.path) for one in planned if not one.target.trashed}
    live = live_attachments(undo.access).values_list("key", "pk")
    holders = {key: str(pk) for keys in batches(wanted.values()) for key, pk in live.filter(key__in=keys)}
    waiting = {subject for subject, key in wanted.items() if holders.get(key, subject) != subject}
    left = {revert.subject: revert for revert in sorted(planned, key=lambda one: one.subject in waiting)}
    while True:
        claims = {key: subject for key, subject in holders.items() if subject not in left}
        asking = [subject for subject in left if subject in wanted]
        if not (blocked := [one for one in asking if claims.setdefault(wanted[one], one) != one]):
            break
        for revert in map(left.pop, blocked):
            undo.skipped[revert.key] = Skip(revert.target.path, "Another attachment has that path now.")
    free = [revert for subject, revert in left.items() if subject not in waiting]
    return free, [revert for subject, revert in left.items() if subject in waiting]


def _attachments(access: Access, subjects: Iterable[str]) -> dict[str, Attachment]:
    rows = (access.query(Attachment).filter(pk__in=batch) for batch in batches(set(subjects)))
    return {str(attachment.pk): attachment for batch in rows for attachment in batch}


def _label(path: str) -> Label:
    return Label(path, KIND, name_of(path))


def _diff(old: State, new: State) -> str:
    before, after = (f"{one.path}, {one.size:,} bytes, SHA-256 {one.digest[:12]}\n" for one in (old, new))
    return unified_diff(before, after, old_name=old.path, new_name=new.path)
