"""Works out the state that a thing has once some of the items in its history are taken back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from django.db.models import QuerySet

from base.batches import batches
from base.errors import Conflict
from ledger.models import ChangeItem
from ledger.stores import Label, Revert, Skip, Step, Undo

S = TypeVar("S")


class Thing(Protocol[S]):
    """One document or entry, whose states are of the type `S`."""

    current: S

    def states_around(self, item: ChangeItem) -> tuple[S, S]:
        """Return the states before and after an item, or raise Conflict. Items are asked for newest first."""

    def is_same(self, one: S, other: S) -> bool: ...

    def merge(self, item: ChangeItem, before: S, after: S, state: S) -> S | None:
        """Take an item back out of a state that has changed since. None means that the two overlap."""

    def describe(self, old: S, new: S) -> tuple[str, str] | None:
        """Return the action and the diff that lead from one state to another, or None if nothing does."""

    def label(self, state: S) -> Label: ...

    def position(self, item: ChangeItem) -> str:
        """Say where in the history an item is, as in ` (version 2)`. It may be blank."""


def histories_of(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[dict[str, list[ChangeItem]]]:
    """Yield, in batches and by subject, each thing's items from the newest back to its oldest chosen one.

    The things that were changed last come first. Items that are newer than the undo knows of are included.
    """
    oldest = {item.subject: item.pk for item in reversed(chosen)}
    for subjects in batches(oldest):
        items = items_since(undo, chosen[0].store, min(oldest[subject] for subject in subjects))
        found = defaultdict(list)
        for item in items.filter(subject__in=subjects):
            if item.pk >= oldest[item.subject]:
                found[item.subject].append(item)
        yield {subject: found[subject] for subject in subjects}


def items_since(undo: Undo, store: int, first: int) -> QuerySet[ChangeItem]:
    """Select a store's items from `first` on, newest first."""
    items = undo.access.without_folder_limit().query(ChangeItem)
    return items.filter(store=store, pk__gte=first).order_by("-pk")


def newer_items(undo: Undo, store: int) -> QuerySet[ChangeItem]:
    """Select the items that other calls have added since the preview, or since the undo began."""
    items = undo.access.without_folder_limit().query(ChangeItem).filter(store=store, pk__gt=undo.as_of)
    return items.exclude(change=undo.access.change.id or 0).order_by("pk")


def changed_afterwards(undo: Undo, item: ChangeItem, position: str = "") -> str:
    return f"{undo.actor_of(item)} changed it afterwards{position}."


def changed_meanwhile(undo: Undo, item: ChangeItem) -> str:
    return f"{undo.actor_of(item)} changed it in the meantime."


def in_effect(history: Iterable[ChangeItem], chosen: Collection[int]) -> Iterator[ChangeItem]:
    """Leave out the items that a later undo has taken back. The history must run from newest to oldest.

    An undo that has been undone itself, or that is among the chosen, no longer takes anything back.
    """
    cancelled: set[int] = set()
    for item in history:
        if item.pk not in cancelled:
            if item.pk not in chosen:
                cancelled.update(item.reverts or ())
            yield item


def oldest_undone(undo: Undo, history: list[ChangeItem], chosen: Collection[int]) -> ChangeItem | None:
    """If this undo and earlier ones together take back all changes from some item on, return that item."""
    if all(item.reverts is None for item in history):
        return None
    newest, first = history[0], history[-1].pk
    while (earlier := min((pk for item in history for pk in item.reverts or ()), default=first)) < first:
        first = earlier
        history = list(items_since(undo, newest.store, first).filter(subject=newest.subject))
    is_all = all((item.pk in chosen) == (item.reverts is None) for item in in_effect(history, chosen))
    return history[-1] if is_all else None


def revert_thing(undo: Undo, thing: Thing[S], history: list[ChangeItem], chosen: set[int]) -> Revert | None:
    """Take the chosen items back, newest first. If one cannot be, none is, and `undo.skipped` says why."""
    key, items = history[0].key, list(in_effect(history, chosen))
    try:
        if history[0].pk > undo.as_of:
            raise Conflict(changed_meanwhile(undo, history[0]))
        state, steps = _take_back(undo, thing, items, chosen)
    except Conflict as conflict:
        undo.skipped[key] = Skip(thing.label(thing.current).path, conflict.message)
        return None
    own = [item for item in items if item.pk in chosen]
    undo.taken_back.update((item.change_id, key) for item in own)
    if not (described := _described(thing, state, steps)):
        return None
    reverts = [item.pk for item in own]
    return Revert(key, thing.label(state), *described, steps=steps, reverts=reverts, target=state)


def _described(thing: Thing[S], state: S, steps: list[Step]) -> tuple[str, str] | None:
    """Describe the net effect. That of a single step is known already."""
    return (steps[0].action, steps[0].diff) if len(steps) == 1 else thing.describe(thing.current, state)


def _take_back(
    undo: Undo, thing: Thing[S], items: list[ChangeItem], chosen: set[int]
) -> tuple[S, list[Step]]:
    state = earliest = thing.current
    steps: list[Step] = []
    later: ChangeItem | None = None  # The newest change that stays. An undo is not counted as one.
    is_stuck = False
    for item in items:
        if item.pk not in chosen:
            later = later or (item if item.reverts is None else None)
            continue
        earliest, after = thing.states_around(item)
        if is_stuck := is_stuck or (later is not None and not undo.merge):
            continue
        if thing.is_same(state, after):
            reverted = earliest
        elif thing.is_same(state, earliest):
            continue
        elif undo.merge and (merged := thing.merge(item, earliest, after, state)) is not None:
            reverted = merged
        else:
            is_stuck = True
            continue
        if described := thing.describe(state, reverted):
            steps.append(Step(item, *described))
        state = reverted
    if not is_stuck:
        return state, steps
    if thing.is_same(thing.current, earliest):  # Others have put it back already.
        return thing.current, []
    later = later or items[0]
    raise Conflict(changed_afterwards(undo, later, thing.position(later)))
