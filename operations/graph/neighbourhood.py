"""The operation behind a node's page, and behind the graph's panel beside a document."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from base.errors import NotFound
from documents.graph.entities import find_entities, named
from documents.graph.facts import Edge
from documents.graph.notes import links_touching, resolve_name
from documents.graph.relations import edge_of, rows_touching, touching
from documents.models import Entity
from documents.models import Relation as RelationRow
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.fields import Count, at_most
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Part, Reply
from operations.graph.drawings import MISSING, Drawing, Place, drawing_around, find_places
from operations.graph.shapes import Relation
from spaces.access import Access

_REMOVED_LISTED = 10


class NeighbourhoodArguments(Arguments):
    node: Annotated[str, KEEP_EMPTY]
    is_path: bool = False  # Whether `node` stands for the document at that path, even if it is a name too.
    depth: Annotated[Count, at_most(2)] = 1  # Of the drawing.
    limit: ListLimit = 50
    offset: Count = 0


class Connection(Part):
    edge: Relation
    outgoing: bool
    other: Place
    actor: str | None  # Who made or removed a relation. A link has none.
    at: datetime | None


class NeighbourhoodReply(Reply):
    centre: Place
    observations: list[str]
    drawing: Drawing
    connections: list[Connection]
    total: int
    removed: list[Connection]


@operation("graph_neighbourhood", example={"node": "checkout"})
def neighbourhood(access: Access, arguments: NeighbourhoodArguments) -> NeighbourhoodReply:
    """An entity or a note with what it is connected to, and the relations that were removed from it."""
    centre = _centre(access, arguments.node, is_path=arguments.is_path)
    name, entities = centre.name, find_entities(access, [centre.name])
    rows = rows_touching(access.query(RelationRow).select_related("created_by", "deleted_by"), [name])
    latest = {edge_of(row): row for row in rows}
    live: dict[Edge, RelationRow | None] = dict.fromkeys(links_touching(access, [name]))
    live = {edge: row for edge, row in latest.items() if not row.deleted_at} | live
    removed = [(edge, row) for edge, row in latest.items() if row.deleted_at and not row.deleted_with_id]
    ordered = sorted(live.items(), key=lambda item: (item[0].source != name, item[0].type, item[0].ends))
    return NeighbourhoodReply(
        centre=centre,
        observations=entities[name].observations if entities else [],
        drawing=drawing_around(access, [name], depth=arguments.depth),
        connections=_connections(access, name, ordered[page_slice(arguments)]),
        total=len(live),
        removed=_connections(access, name, sorted(removed, key=_removal_time)[::-1][:_REMOVED_LISTED]),
    )


def _centre(access: Access, text: str, *, is_path: bool) -> Place:
    """Find the node with this very name. Only a text that the graph does not know is taken for a title."""
    place = find_places(access, [text])[text]
    earlier_uses = [*named(access.query(Entity), [text]), *touching(access.query(RelationRow), [text])]
    is_known = place.kind != MISSING or any(rows.exists() for rows in earlier_uses)
    if (is_path or not is_known) and (name := resolve_name(access, text)) is not None:
        return find_places(access, [name])[name]
    if not is_known:
        raise NotFound(f"Nothing in the graph is named {text[:200]!r}. Search the graph for it.")
    return place


def _removal_time(item: tuple[Edge, RelationRow]) -> datetime:
    return item[1].deleted_at or item[1].created_at


def _connections(
    access: Access, name: str, items: Sequence[tuple[Edge, RelationRow | None]]
) -> list[Connection]:
    others = [edge.target if edge.source == name else edge.source for edge, _ in items]
    places = find_places(access, others)
    return [
        Connection(
            edge=edge,
            outgoing=edge.source == name,
            other=places[other],
            actor=(row.shown_deleter or row.shown_creator) if row else None,
            at=(row.deleted_at or row.created_at) if row else None,
        )
        for (edge, row), other in zip(items, others, strict=True)
    ]
