"""Works out what a relation is once some items are taken back. Nothing here touches the database.

A relation has a new row after each restore and each renaming of an end. Those rows are its lineage.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from documents.graph.facts import Edge
from documents.graph.relations import edge_of
from documents.models import Relation
from ledger.models import ChangeItem


class State(NamedTuple):
    """A relation's ends and type, and whether it exists."""

    edge: Edge
    live: bool

    @property
    def shown(self) -> Edge | None:
        return self.edge if self.live else None


class Outcome(NamedTuple):
    """The state that an undo gives a relation."""

    state: State
    cause: int | None  # The document that it goes back with, if it had only followed one.


@dataclass
class Lineage:
    """One relation, with its items from the newest back to the oldest that an undo needs."""

    row: Relation  # The newest.
    rows: Mapping[int, Relation]
    items: list[ChangeItem] = field(default_factory=list)

    @property
    def current(self) -> State:
        return State(edge_of(self.row), self.row.deleted_at is None)

    def without(self, taken_back: Collection[int]) -> Outcome:
        """Take these items back, newest first. An end that has been renamed again since keeps its name."""
        edge, live = self.current
        next_edge = edge  # What the relation was called in the item after this one.
        renamed_with = toggled_with = None
        for item in self.items:
            after = edge_of(self.rows[item.after])
            before = edge_of(self.rows[item.before]) if item.before and item.before in self.rows else after
            # One that came with an export and was deleted in it never existed here.
            if item.pk in taken_back and (item.before or not item.trashed):
                # A relation may have come back from a deletion under another name.
                edge = _renamed_back(edge, before, next_edge if item.trashed else after)
                renamed_with = item.cause or renamed_with
                if not is_renaming(item):
                    live, toggled_with = item.trashed, item.cause
            next_edge = before
        return Outcome(State(edge, live), renamed_with if live == self.current.live else toggled_with)


def is_renaming(item: ChangeItem) -> bool:
    return item.before is not None and not item.trashed


def _renamed_back(edge: Edge, before: Edge, after: Edge) -> Edge:
    return Edge(
        *(was if end == became else end for end, was, became in zip(edge, before, after, strict=True))
    )
