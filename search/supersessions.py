"""Says what supersedes what, as far as one caller may know. It loads no NumPy, so a read can ask too."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery

from base.prepared import Prepared, Slot
from search.models import Item, Shelf, Supersession
from spaces.access import Access

Key = int | str  # A document's ref, or the path of an entry or a session.


class Edge(NamedTuple):
    """A declaration that is in force: its successor is live, and so is the document that it leads to."""

    successor: int
    path: str  # The successor's.
    item: int  # The successor's item.
    opening: int
    target: Key
    target_path: str
    target_item: int | None  # None for an entry or a session.
    heading: str
    positions: range

    @property
    def superseded(self) -> str:
        return f"{self.target_path}#{self.heading}" if self.heading else self.target_path


def _with_items(rows: QuerySet[Supersession]) -> Prepared[Supersession]:
    def of_item(end: str, column: str) -> Subquery:
        return Subquery(Item.objects.filter(shelf=Shelf.DOCUMENTS, ref=OuterRef(end)).values(column))

    items = [of_item(end, column) for end in ("successor", "target") for column in ("path", "pk")]
    own = ("pk", "successor", "opening", "target", "entry", "heading", "start", "stop")
    return Prepared(rows.values_list(*own, *items))


_OF_SPACE = _with_items(Supersession.objects.filter(space=Slot("space")))
_TOUCHING = Prepared(
    Supersession.objects.filter(Q(successor=Slot("document")) | Q(target=Slot("document"))).values_list("pk")[
        :1
    ]
)


class Successions:
    """The declarations between texts that a caller sees. One that would close a circle is left out."""

    def __init__(self, edges: Iterable[Edge], sees: Callable[[str], bool]) -> None:
        self.by_target: dict[Key, list[Edge]] = defaultdict(list)
        self.circular: list[Edge] = []
        for edge in edges:
            if not sees(edge.path) or (edge.target_item and not sees(edge.target_path)):
                continue
            if any(later.successor == edge.target for later in self._after(edge)[1:]):
                self.circular.append(edge)
            else:
                self.by_target[edge.target].append(edge)

    def of(self, target: Key) -> list[Edge]:
        """List what supersedes a text or its sections, the latest declaration first."""
        return self.by_target.get(target, [])[::-1]

    def sections_of(self, target: Key) -> list[Edge]:
        return [edge for edge in self.of(target) if edge.heading]

    def declared_by(self, successor: int) -> list[Edge]:
        return [edge for edges in self.by_target.values() for edge in edges if edge.successor == successor]

    def ends(self, edge: Edge) -> list[Edge]:
        """Follow a declaration to the successors that nothing supersedes in turn, the latest first."""
        ends = {one.successor: one for one in self._after(edge) if not self._replacing(one.successor)}
        return list(ends.values())

    def successor_of(self, target: Key, position: int = -1) -> str | None:
        """Give the path at the end of the chain that supersedes a text, or its passage at a position."""
        edges = [*self._replacing(target), *(edge for edge in self.of(target) if position in edge.positions)]
        return self.ends(edges[0])[0].path if edges else None

    def _replacing(self, target: Key) -> list[Edge]:
        return [edge for edge in self.of(target) if not edge.heading]

    def _after(self, edge: Edge) -> list[Edge]:
        chain, seen = [edge], {edge.successor}
        for step in chain:  # It grows on the way.
            for later in self._replacing(step.successor):
                if later.successor not in seen:
                    seen.add(later.successor)
                    chain.append(later)
        return chain


def load_edges(space_id: int) -> list[Edge]:
    """Read a space's declarations that are in force, in the order in which they were made."""
    edges = []
    for row in sorted(_OF_SPACE.rows(space=space_id)):
        _, successor, opening, target, entry, heading, start, stop, path, item, target_path, target_item = row
        if item and (entry or target_item) and (start < stop if heading else target != successor):
            ends = (entry or target, entry or target_path, target_item)
            edges.append(Edge(successor, path, item, opening, *ends, heading, range(start, stop)))
    return edges


def successions(access: Access, *, around: int | None = None) -> Successions:
    """Load what a caller may know. With `around`, nothing is loaded unless it concerns that document."""
    if around and not _TOUCHING.rows(document=around):
        return Successions([], access.sees)
    return Successions(load_edges(access.space.pk), access.sees)
