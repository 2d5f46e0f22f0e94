"""The operations behind the graph pages: an overview, and one node's neighbourhood."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Annotated

from base.errors import NotFound
from documents.graph.entities import find_entities, live_entities, named
from documents.graph.facts import Edge
from documents.graph.notes import all_links, links_touching, notes_at, resolve_name
from documents.graph.relations import edge_of, edges_in, live_relations, rows_touching
from documents.graph.viewing import edges_and_links, matching_names
from documents.kinds import DocumentKind
from documents.models import Relation as RelationRow
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.fields import Count, Limit, Query, at_most
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Part, Reply
from operations.graph.shapes import Relation
from spaces.access import Access

MISSING = "missing"

NODES_DRAWN = 28  # More would not make a readable picture.
_HUBS_DRAWN = 7
_TYPES_LISTED = 16
_REMOVED_LISTED = 10


@dataclass(frozen=True)
class Place:
    """A node with what a page needs to name it and link to it."""

    name: str
    title: str
    kind: str = MISSING  # Otherwise, the kind of its document.
    type: str = ""
    path: str = ""
    excerpt: str = ""


def _find_places(access: Access, names: Iterable[str]) -> dict[str, Place]:
    """Look up these nodes, in the order given. A name that only relations use has the kind `MISSING`."""
    places = {name: Place(name, name) for name in names}
    for part in notes_at(access, places):
        for path, title, kind, excerpt in part.values_list("path", "title", "kind", "excerpt"):
            if path in places:
                places[path] = Place(path, title, kind, kind, path, excerpt)
    for entities in named(live_entities(access), places):
        rows = entities.order_by("-pk").values_list("name", "type", "document__path", "document__excerpt")
        places |= {name: Place(name, name, "entity", *rest) for name, *rest in rows}
    return places


class Drawing(Part):
    places: list[Place]
    edges: list[Relation]
    is_partial: bool


def _drawing(access: Access, names: list[str], edges: list[Edge], *, is_partial: bool) -> Drawing:
    drawn = set(names)
    return Drawing(
        places=list(_find_places(access, names).values()),
        edges=[edge for edge in edges if drawn.issuperset(edge.ends)],
        is_partial=is_partial,
    )


class OverviewArguments(Arguments):
    query: Query | None = None
    type: str | None = None
    limit: ListLimit = 50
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
    links = all_links(access)
    edges = edges_in(live_relations(access)) + links
    types = {end: "note" for link in links for end in link.ends}
    types |= live_entities(access).order_by("-pk").values_list("name", "type")
    degrees = Counter(end for edge in edges for end in set(edge.ends))
    if arguments.query:
        found = matching_names(access, arguments.query, kinds=[DocumentKind.ENTITY, DocumentKind.NOTE])
        ranked = [name for name in found if name in types]
    else:
        ranked = sorted(types, key=lambda name: (-degrees[name], name))
    ranked = [name for name in ranked if arguments.type in (None, types[name])]
    listed = _find_places(access, ranked[page_slice(arguments)])
    drawn = _highlights(ranked, edges, degrees)
    return OverviewReply(
        drawing=_drawing(access, drawn, edges, is_partial=len(drawn) < len(ranked)),
        places=[(place, degrees[name]) for name, place in listed.items()],
        total=len(ranked),
        node_count=len(types),
        edge_count=len(edges),
        types=Counter(filter(None, types.values())).most_common(_TYPES_LISTED),
    )


def _highlights(ranked: list[str], edges: list[Edge], degrees: Counter[str]) -> list[str]:
    """Choose the nodes to draw: all if they fit, or the first few and their best connected neighbours."""
    if len(ranked) <= NODES_DRAWN:
        return ranked
    neighbours = defaultdict(list)
    for source, target, _ in edges:
        neighbours[source].append(target)
        neighbours[target].append(source)
    hubs = ranked[:_HUBS_DRAWN]
    around = [sorted(neighbours[hub], key=lambda name: -degrees[name]) for hub in hubs]
    return list(dict.fromkeys([*hubs, *_in_turns(around), *ranked]))[:NODES_DRAWN]


def _in_turns(groups: Iterable[list[str]]) -> list[str]:
    return [name for turn in zip_longest(*groups) for name in turn if name is not None]


class NeighbourhoodArguments(Arguments):
    node: Annotated[str, KEEP_EMPTY]
    depth: Annotated[Limit, at_most(2)] = 1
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
    name = arguments.node
    if not (entities := find_entities(access, [name])):
        name = resolve_name(access, name) or name
        entities = find_entities(access, [name])
    centre = _find_places(access, [name])[name]
    rows = rows_touching(access.query(RelationRow).select_related("created_by", "deleted_by"), [name])
    if centre.kind == MISSING and not rows:
        raise NotFound(f"Nothing in the graph is named {name[:200]!r}. Search the graph for it.")
    latest = {edge_of(row): row for row in rows}
    live: dict[Edge, RelationRow | None] = dict.fromkeys(links_touching(access, [name]))
    live = {edge: row for edge, row in latest.items() if not row.deleted_at} | live
    removed = [(edge, row) for edge, row in latest.items() if row.deleted_at and not row.deleted_with_id]
    ordered = sorted(live.items(), key=lambda item: (item[0].source != name, item[0].type, item[0].ends))
    return NeighbourhoodReply(
        centre=centre,
        observations=entities[name].observations if entities else [],
        drawing=_drawing_around(access, name, arguments.depth),
        connections=_connections(access, name, ordered[page_slice(arguments)]),
        total=len(live),
        removed=_connections(access, name, sorted(removed, key=_removal_time)[::-1][:_REMOVED_LISTED]),
    )


def _drawing_around(access: Access, centre: str, depth: int) -> Drawing:
    names, frontier, cut = [centre], [centre], False
    for _ in range(depth):
        edges = edges_and_links(access, frontier)
        # By turns, so that a rare kind of edge is not crowded out by a common one.
        kinds: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for edge in edges:
            kinds[edge.type, edge.source in frontier] += [end for end in edge.ends if end not in names]
        found = list(dict.fromkeys(_in_turns(kinds.values())))
        frontier = found[: NODES_DRAWN - len(names)]
        names, cut = names + frontier, cut or len(frontier) < len(found)
    return _drawing(access, names, edges_and_links(access, names), is_partial=cut)


def _removal_time(item: tuple[Edge, RelationRow]) -> datetime:
    return item[1].deleted_at or item[1].created_at


def _connections(
    access: Access, name: str, items: Sequence[tuple[Edge, RelationRow | None]]
) -> list[Connection]:
    others = [edge.target if edge.source == name else edge.source for edge, _ in items]
    places = _find_places(access, others)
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
