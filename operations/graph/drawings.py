"""Chooses the nodes and edges that a page draws, and looks up what it needs to name them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from documents.graph.entities import live_entities, named
from documents.graph.notes import links_among, notes_at
from documents.graph.relations import edges_among
from documents.graph.viewing import edges_and_links
from operations.core.replies import Part
from operations.graph.shapes import Relation
from spaces.access import Access

MISSING = "missing"

# The browser draws them all again at each step of a zoom.
NODES_DRAWN = 300
EDGES_DRAWN = 2000


@dataclass(frozen=True)
class Place:
    """A node with what a page needs to name it and link to it."""

    name: str
    title: str
    kind: str = MISSING  # Otherwise, the kind of its document.
    type: str = ""
    path: str = ""
    excerpt: str = ""


class Drawing(Part):
    places: list[Place]
    edges: list[Relation]
    is_partial: bool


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


def drawing_around(access: Access, seeds: Sequence[str], *, depth: int, is_partial: bool = False) -> Drawing:
    """Choose these nodes and those within `depth` steps, as far as they fit, with the edges between them."""
    names, frontier = list(seeds), list(seeds)
    for _ in range(depth):
        found = _neighbours(access, frontier, known=set(names))
        frontier = found[: NODES_DRAWN - len(names)]
        names, is_partial = names + frontier, is_partial or len(frontier) < len(found)
    number = {name: position for position, name in enumerate(names)}
    among = dict.fromkeys(edges_among(access, names) + links_among(access, names))
    edges = [edge for edge in among if edge.source in number and edge.target in number]
    # The first nodes matter most, so theirs are the edges that stay.
    edges.sort(key=lambda edge: min(number[end] for end in edge.ends))
    return Drawing(
        places=list(find_places(access, names).values()),
        edges=edges[:EDGES_DRAWN],
        is_partial=is_partial or len(edges) > EDGES_DRAWN,
    )


def _neighbours(access: Access, names: list[str], *, known: set[str]) -> list[str]:
    """List new neighbours by turns, so that no node and no rare type of edge is crowded out by the rest."""
    groups: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for edge in edges_and_links(access, names):
        for near, far in (edge.ends, edge.ends[::-1]):
            if near in known and far not in known:
                groups[near, edge.type, near == edge.source].append(far)
    turns = zip_longest(*groups.values())
    return list(dict.fromkeys(name for turn in turns for name in turn if name is not None))
