"""The operations behind the graph pages: an overview, and one node's neighbourhood."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from base.errors import NotFound
from documents.graph import maps
from documents.graph.entities import find_entities
from documents.graph.facts import Edge
from documents.graph.maps import Place as Place  # The page that draws a graph takes it from here.
from documents.graph.notes import links_touching, resolve_name
from documents.graph.relations import edge_of, rows_touching
from documents.graph.viewing import matching_names
from documents.kinds import DocumentKind
from documents.models import Relation as RelationRow
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.fields import Count, Limit, Query, at_most
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.graph.shapes import Relation
from spaces.access import Access

_TYPES_LISTED = 16
_REMOVED_LISTED = 10


class Drawing(Part):
    places: list[Place]
    edges: list[Relation]
    is_partial: bool


def _drawing(access: Access, names: list[str], edges: list[Edge], *, is_partial: bool) -> Drawing:
    drawn = set(names)
    return Drawing(
        places=list(maps.find_places(access, names).values()),
        edges=[edge for edge in edges if drawn.issuperset(edge.ends)],
        is_partial=is_partial,
    )


class OverviewArguments(Arguments):
    query: Query | None = None
    type: str | None = None
    limit: Annotated[Limit, at_most(200)] = 50
    offset: Count = 0


class OverviewReply(Reply):
    drawing: Drawing
    places: list[tuple[Place, int]]  # Each with its number of edges.
    total: int
    node_count: int
    edge_count: int
    types: list[tuple[str, int]]


@operation("graph_overview")
def overview(access: Access, arguments: OverviewArguments) -> OverviewReply:
    """The nodes, best connected first, and as many of them as make a readable picture."""
    summary = maps.summarise_graph(access)
    if arguments.query:
        found = matching_names(access, arguments.query, kinds=[DocumentKind.ENTITY, DocumentKind.NOTE])
        ranked = [name for name in found if name in summary.types]
    else:
        ranked = sorted(summary.types, key=lambda name: (-summary.degrees[name], name))
    ranked = [name for name in ranked if arguments.type in (None, summary.types[name])]
    listed = maps.find_places(access, ranked[arguments.offset :][: arguments.limit])
    drawn = maps.highlights(ranked, summary)
    return OverviewReply(
        drawing=_drawing(access, drawn, summary.edges, is_partial=len(drawn) < len(ranked)),
        places=[(place, summary.degrees[name]) for name, place in listed.items()],
        total=len(ranked),
        node_count=len(summary.types),
        edge_count=len(summary.edges),
        types=Counter(filter(None, summary.types.values())).most_common(_TYPES_LISTED),
    )


class NeighbourhoodArguments(Arguments):
    node: Annotated[str, KEEP_EMPTY]
    depth: Annotated[Limit, at_most(2)] = 1
    limit: Annotated[Limit, at_most(200)] = 50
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
    name = arguments.node
    if not (entities := find_entities(access, [name])):
        name = resolve_name(access, name) or name
        entities = find_entities(access, [name])
    centre = maps.find_places(access, [name])[name]
    rows = rows_touching(access.query(RelationRow).select_related("created_by", "deleted_by"), [name])
    if centre.kind == maps.MISSING and not rows:
        raise NotFound(f"Nothing in the graph is named {name[:200]!r}. Search the graph for it.")
    latest = {edge_of(row): row for row in rows}
    live: dict[Edge, RelationRow | None] = dict.fromkeys(links_touching(access, [name]))
    live = {edge: row for edge, row in latest.items() if not row.deleted_at} | live
    removed = [(edge, row) for edge, row in latest.items() if row.deleted_at and not row.deleted_with_id]
    ordered = sorted(live.items(), key=lambda item: (item[0].source != name, item[0].type, item[0].ends))
    drawn, edges, cut = maps.nearest(access, name, arguments.depth)
    return NeighbourhoodReply(
        centre=centre,
        observations=entities[name].observations if entities else [],
        drawing=_drawing(access, drawn, edges, is_partial=cut),
        connections=_connections(access, name, ordered[arguments.offset :][: arguments.limit]),
        total=len(live),
        removed=_connections(access, name, sorted(removed, key=_removal_time)[::-1][:_REMOVED_LISTED]),
    )


def _removal_time(item: tuple[Edge, RelationRow]) -> datetime:
    return item[1].deleted_at or item[1].created_at


def _connections(
    access: Access, name: str, items: Sequence[tuple[Edge, RelationRow | None]]
) -> list[Connection]:
    others = [edge.target if edge.source == name else edge.source for edge, _ in items]
    places = maps.find_places(access, others)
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
