"""Chooses what the graph pages show: a part that is small enough to draw, and the nodes to list beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from documents.graph.entities import live_entities, named
from documents.graph.facts import Edge
from documents.graph.notes import all_links, notes_at
from documents.graph.relations import edges_in, live_relations
from documents.graph.viewing import edges_and_links
from spaces.access import Access

MISSING = "missing"

NODES_DRAWN = 28
_HUBS_DRAWN = 7


@dataclass(frozen=True)
class Place:
    """A node with what a page needs to name it and link to it."""

    name: str
    title: str
    kind: str = MISSING  # Otherwise, the kind of its document.
    type: str = ""
    path: str = ""
    excerpt: str = ""


@dataclass(frozen=True)
class GraphSummary:
    types: dict[str, str]  # Of every node, by name. A note's is "note".
    edges: list[Edge]
    degrees: Counter[str]


def find_places(access: Access, names: Iterable[str]) -> dict[str, Place]:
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


def summarise_graph(access: Access) -> GraphSummary:
    links = all_links(access)
    edges = edges_in(live_relations(access)) + links
    types = {end: "note" for link in links for end in link.ends}
    types |= live_entities(access).order_by("-pk").values_list("name", "type")
    return GraphSummary(types, edges, Counter(end for edge in edges for end in set(edge.ends)))


def highlights(ranked: Sequence[str], summary: GraphSummary) -> list[str]:
    """Choose the nodes to draw. If there are too many, take the first few and their best connected
    neighbours.
    """
    if len(ranked) <= NODES_DRAWN:
        return list(ranked)
    hubs, neighbours = ranked[:_HUBS_DRAWN], _neighbours(summary.edges)
    around = [sorted(neighbours[hub], key=lambda name: -summary.degrees[name]) for hub in hubs]
    return list(dict.fromkeys([*hubs, *_in_turns(around), *ranked]))[:NODES_DRAWN]


def nearest(access: Access, centre: str, depth: int) -> tuple[list[str], list[Edge], bool]:
    """Return the nodes to draw around one node, the edges that touch them, and whether any was left out."""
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
    return names, edges_and_links(access, names), cut


def _neighbours(edges: Iterable[Edge]) -> dict[str, list[str]]:
    neighbours = defaultdict(list)
    for source, target, _ in edges:
        neighbours[source].append(target)
        neighbours[target].append(source)
    return neighbours


def _in_turns(groups: Iterable[list[str]]) -> list[str]:
    return [name for turn in zip_longest(*groups) for name in turn if name is not None]
