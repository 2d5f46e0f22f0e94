"""Places a drawing's nodes. The browser scales the places and adds the labels, since it can measure text."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from documents.graph.notes import LINKS_TO
from operations.graph.drawings import Drawing, Place

_ROUNDS = 300


class Dot(NamedTuple):
    place: Place
    x: float
    y: float


class Arrow(NamedTuple):
    """All edges from one dot to another, which are given by their numbers."""

    source: int
    target: int
    types: str

    @property
    def is_link(self) -> bool:
        return self.types == LINKS_TO


@dataclass(frozen=True)
class Picture:
    dots: list[Dot]
    arrows: list[Arrow]
    is_partial: bool


def draw(drawing: Drawing) -> Picture | None:
    if not drawing.places:
        return None
    numbers = {place.name: number for number, place in enumerate(drawing.places)}
    types = defaultdict(list)
    for edge in drawing.edges:
        types[numbers[edge.source], numbers[edge.target]].append(edge.type)
    points = _lay_out(len(numbers), types)
    return Picture(
        dots=[Dot(place, *point) for place, point in zip(drawing.places, points, strict=True)],
        arrows=[Arrow(*pair, ", ".join(names)) for pair, names in types.items()],
        is_partial=drawing.is_partial,
    )


def _lay_out(count: int, pairs: Collection[tuple[int, int]]) -> list[tuple[float, float]]:
    """Find a point for each node. The same graph always gets the same points."""
    import rustworkx  # It loads NumPy.

    graph: rustworkx.PyGraph[int, float] = rustworkx.PyGraph(multigraph=False)
    graph.add_nodes_from(range(count))
    joined = [(source, target) for source, target in pairs if source != target]
    degrees = Counter(end for pair in joined for end in pair)
    # Edges between well connected nodes pull less, or those nodes would end up in one heap.
    graph.add_edges_from([(one, other, 1 / min(degrees[one], degrees[other])) for one, other in joined])
    # Parts that nothing joins would drift far apart, so they are tied to a node that is not drawn.
    if len(parts := rustworkx.connected_components(graph)) > 1:
        anchor = graph.add_node(count)
        graph.add_edges_from([(anchor, min(part), 1.0) for part in parts])
    points = rustworkx.spring_layout(graph, weight_fn=float, num_iter=_ROUNDS, seed=0)
    return [(round(points[node][0], 4), round(points[node][1], 4)) for node in range(count)]
