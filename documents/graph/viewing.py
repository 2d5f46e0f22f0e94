"""Selects a part of the graph by name, by a query or whole, with its neighbours, one page at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from documents.graph.entities import (
    count_entities,
    entity_names_in,
    find_entities,
    live_entities,
    named,
    names_containing,
)
from documents.graph.facts import Edge, Node
from documents.graph.notes import (
    find_notes,
    linked_notes,
    links_touching,
    live_notes,
    node_name,
    notes_at,
    resolve_name,
)
from documents.graph.parts import after
from documents.graph.relations import edges_in, edges_touching, live_relations
from documents.kinds import DocumentKind
from search.querying.filters import Filters
from spaces.access import Access
from spaces.keys import bytewise

RANKED_HITS = 10
HUB_DEGREE = 50  # With more edges than this, a node's page would not fit into a reply.


@dataclass(frozen=True)
class GraphPage:
    nodes: list[Node]
    edges: list[Edge]
    total: int
    unknown: list[str] = field(default_factory=list)  # Names that were asked for and not found.


@dataclass(frozen=True)
class Page:
    """The names on one page of a selection of nodes."""

    names: Sequence[str]
    total: int
    # Takes some names, and gives a value to sort by for each one that is in the selection.
    positions: Callable[[set[str]], Mapping[str, Any]]

    @classmethod
    def of(cls, selection: Sequence[str], page: slice) -> "Page":
        def positions(names: set[str]) -> dict[str, int]:
            return {name: number for number, name in enumerate(selection) if name in names}

        return cls(selection[page], len(selection), positions)


def view_graph(
    access: Access, *, names: Sequence[str] = (), query: str | None = None, depth: int = 0, page: slice
) -> GraphPage:
    """Read one page of the entities and notes, with their relations and links."""
    if not names and query is None:
        return _view_all(access, page)
    known = find_entities(access, names)
    resolved = {name: name if name in known else resolve_name(access, name) for name in names}
    seeds = [name for name in resolved.values() if name is not None]
    if query is not None:
        seeds += matching_names(
            access, query, kinds=[DocumentKind.ENTITY, DocumentKind.NOTE, DocumentKind.PERSONA]
        )
    selection = surroundings(access, seeds, depth)
    ordered = list(selection)
    edges = [
        edge
        for edge in edges_on_page(Page.of(ordered, page), partial(edges_and_links, access))
        if depth == 0 or _is_within(edge, selection, depth)
    ]
    unknown = [name for name, found in resolved.items() if found is None]
    return GraphPage(find_nodes(access, ordered[page]), edges, len(ordered), unknown)


def matching_names(access: Access, query: str, *, kinds: Sequence[str], min_score: float = 0) -> list[str]:
    """Find every entity that contains the exact text, then the best search hits among these kinds.

    `min_score` is a share of the best hit's score.
    """
    names = names_containing(access, query)
    if kinds and query.strip():
        from search.querying.finding import find_items

        hits = find_items(access, query, Filters(kinds=kinds), limit=RANKED_HITS).hits
        least = min_score * hits[0].score if hits else 0
        names += [node_name(hit.kind, hit.title, hit.path) for hit in hits if hit.score >= least]
    return list(dict.fromkeys(names))


def surroundings(access: Access, seeds: Iterable[str], depth: int) -> dict[str, int]:
    """Find the nodes within `depth` steps in either direction, each with its distance, nearest first."""
    distances = dict.fromkeys(seeds, 0)
    frontier = list(distances)
    for distance in range(1, depth + 1):
        ends = dict.fromkeys(end for edge in edges_and_links(access, frontier) for end in edge.ends)
        frontier = [node.name for node in find_nodes(access, [end for end in ends if end not in distances])]
        distances |= dict.fromkeys(frontier, distance)
    return distances


def edges_and_links(access: Access, names: Iterable[str]) -> list[Edge]:
    names = list(names)
    return list(dict.fromkeys(edges_touching(access, names) + links_touching(access, names)))


def find_nodes(access: Access, names: Sequence[str]) -> list[Node]:
    found = find_notes(access, names) | find_entities(access, names)
    return [found[name] for name in names if name in found]


def _view_all(access: Access, page: slice) -> GraphPage:
    """Read one page of the entities, oldest first, and of the linked notes after them, by path."""
    count, notes = count_entities(access), linked_notes(access, live_notes(access))
    paths = notes.order_by(bytewise("path")).values_list("path", flat=True)[after(count, page)]
    names, total = [*entity_names_in(access, page), *paths], count + notes.count()
    edges = edges_on_page(Page(names, total, partial(_positions, access)), partial(edges_and_links, access))
    loose = loose_edges(access, page, total)
    nodes = _positions(access, {end for edge in loose for end in edge.ends})
    edges += [edge for edge in loose if nodes.keys().isdisjoint(edge.ends)]
    return GraphPage(find_nodes(access, names), edges, total)


def _positions(access: Access, names: set[str]) -> dict[str, tuple[str, int]]:
    """Place those of these names that `_view_all` lists."""
    positions: dict[str, tuple[str, int]] = {}
    for notes in notes_at(access, names):
        paths = linked_notes(access, notes).values_list("path", flat=True)
        positions |= {path: (path, 0) for path in paths if path in names}
    for entities in named(live_entities(access), names):
        positions |= {name: ("", pk) for name, pk in entities.order_by("-pk").values_list("name", "pk")}
    return positions


def loose_edges(access: Access, page: slice, total: int) -> list[Edge]:
    """Return the relations with no entity at either end, if this is the last page."""
    if not page.start < max(total, 1) <= page.stop:
        return []
    keys = live_entities(access).values("key")
    return edges_in(live_relations(access).exclude(source_key__in=keys).exclude(target_key__in=keys))


def _is_within(edge: Edge, distances: dict[str, int], depth: int) -> bool:
    """Say whether to show an edge. Those that lead outwards from the outermost nodes are not shown."""
    steps = [distances[end] for end in edge.ends if end in distances]
    return len(steps) == len(edge.ends) or min(steps) < depth


def edges_on_page(page: Page, edges_of: Callable[[Iterable[str]], list[Edge]]) -> list[Edge]:
    """Choose the edges for one page of nodes, so that each edge is on exactly one page.

    An edge between two selected nodes comes with the later one, unless that one is a hub.
    """
    shown = set(page.names)
    edges = edges_of(shown)
    if len(shown) == page.total:
        return edges
    position = page.positions({end for edge in edges for end in edge.ends})
    elsewhere = position.keys() - shown
    degree = Counter(end for edge in {*edges, *edges_of(elsewhere)} for end in edge.ends)

    def claim(name: str) -> tuple[int, Any]:
        return -max(degree[name], HUB_DEGREE), position[name]

    return [
        edge
        for edge in edges
        if max((e for e in edge.ends if e in position), key=claim, default=None) in shown
    ]
