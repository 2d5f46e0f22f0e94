"""What the ledger needs of a store, so that the feed, the trash and undo work for the store's things."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ledger.models import ChangeItem
from spaces.access import Access


class Label(NamedTuple):
    """How a thing is shown."""

    path: str
    kind: str
    title: str
    parent: str = ""  # The session of an entry, or the name that a relation starts from.
    is_hidden: bool = False  # An entry that cannot be read just now, such as one in the trash.
    turn: int | None = None  # The number of a transcript's turn.


class Step(NamedTuple):
    """What an undo does to one thing in order to take back one item."""

    item: ChangeItem
    action: str
    diff: str


@dataclass
class Revert:
    """All that an undo does to one thing."""

    key: str
    label: Label | None  # None: the caller may not learn of this thing.
    action: str
    diff: str
    steps: list[Step]
    reverts: list[int]  # The ids of the items that it takes back, with those that had nothing left to do.
    target: Any  # The state that the store is to give the thing.
    follows: str | None = None  # The key of a document, without which this thing is not reverted either.

    @property
    def subject(self) -> str:
        return self.key.partition(":")[2]


class Skip(NamedTuple):
    """A thing that an undo leaves as it is."""

    path: str
    reason: str


@dataclass
class Undo:
    """One undo: what was asked for, and what has come of it so far."""

    access: Access
    chosen: list[ChangeItem]  # Oldest first.
    as_of: int  # The newest item that it knows of. A thing with a newer one is left as it is.
    merge: bool = False
    excluded: set[str] = field(default_factory=set)  # By key.
    reverted: list[Revert] = field(default_factory=list)
    skipped: dict[str, Skip] = field(default_factory=dict)  # By key.
    taken_back: set[tuple[int, str]] = field(default_factory=set)  # Change and key, with or without effect.
    warnings: list[str] = field(default_factory=list)
    _actors: dict[int, str] = field(default_factory=dict)

    def actor_of(self, item: ChangeItem) -> str:
        if item.change_id not in self._actors:
            self._actors[item.change_id] = item.change.actor.name
        return self._actors[item.change_id]

    def leaves(self, key: str | None) -> bool:
        return key in self.excluded or key in self.skipped


class Store(Protocol):
    """A module with these functions is a store. It also calls `record` whenever it changes something."""

    def labels(self, access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
        """Describe the things of these items as they are now, by item id. Purged ones are left out."""

    def plan(self, undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
        """Work out how to take these items back, without writing. Each list fits one short transaction."""

    def apply(self, undo: Undo, reverts: Sequence[Revert]) -> None:
        """Give things their planned states. One that turns out to be impossible goes to `undo.skipped`."""

    def restore(self, access: Access, items: Sequence[ChangeItem]) -> None:
        """Take the things of these items out of the trash."""

    def purge(self, access: Access, items: Sequence[ChangeItem]) -> None:
        """Destroy the things of these items, which are in the trash."""
