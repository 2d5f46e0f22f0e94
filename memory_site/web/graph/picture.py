"""Drawing a graph as the shapes of an SVG: boxes, arrows and labels that keep out of each other's way."""

import math
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from documents.graph.notes import LINKS_TO
from operations.graph.maps import Drawing, Place

_NODE_HEIGHT, _NODE_PADDING, _NODE_LETTER = 28, 22, 7.2
_LABEL_HEIGHT, _LABEL_LETTER = 14, 6.2
_LETTERS_SHOWN = 24
_EDGES_DRAWN = 60
_FEW_EDGES = 12  # Among more, the same label on every link between notes would hide the rest.
_MARGIN = 24
_SMALLEST_VIEW = (560, 300)  # So that two nodes are not blown up to fill the frame.
_BEND = 26
_ALONG_THE_EDGE = (0.5, 0.6, 0.4, 0.7, 0.3, 0.78, 0.22)

Point = tuple[float, float]


class Box(NamedTuple):
    x: float  # Of its centre.
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return round(self.x - self.width / 2, 1)

    @property
    def top(self) -> float:
        return round(self.y - self.height / 2, 1)

    def overlap(self, other: "Box") -> float:
        across = (self.width + other.width) / 2 - abs(self.x - other.x)
        down = (self.height + other.height) / 2 - abs(self.y - other.y)
        return max(across, 0) * max(down, 0)

    def border_towards(self, point: Point) -> Point:
        across, down = point[0] - self.x, point[1] - self.y
        share = 1 / max(abs(across) / (self.width / 2 + 2), abs(down) / (self.height / 2 + 2), 1)
        return self.x + across * share, self.y + down * share


class NodeBox(NamedTuple):
    place: Place
    text: str
    box: Box


class Arrow(NamedTuple):
    source: int
    target: int
    path: str
    types: str
    text: str
    label: Box

    @property
    def is_link(self) -> bool:
        return self.types == LINKS_TO


@dataclass(frozen=True)
class Picture:
    shapes: list[NodeBox]
    arrows: list[Arrow]
    view_box: str
    is_partial: bool


def draw(drawing: Drawing) -> Picture | None:
    from memory_site.web.graph.layout import lay_out  # It loads NumPy.

    if not drawing.places:
        return None
    numbers = {place.name: number for number, place in enumerate(drawing.places)}
    types = defaultdict(list)
    for edge in drawing.edges:
        types[numbers[edge.source], numbers[edge.target]].append(edge.type)
    # The first nodes matter most, so theirs are the edges that stay.
    pairs = sorted(types, key=sorted)[:_EDGES_DRAWN]
    texts = [_shortened(place.title) for place in drawing.places]
    sizes = [(round(_columns(text) * _NODE_LETTER + _NODE_PADDING), _NODE_HEIGHT) for text in texts]
    boxes = [Box(x, y, *size) for (x, y), size in zip(lay_out(sizes, pairs), sizes, strict=True)]

    arrows, taken = [], list(boxes)
    for source, target in pairs:
        curve = _curve(boxes[source], boxes[target], bent=(target, source) in types)
        text = _shortened(full := ", ".join(types[source, target]))
        if full == LINKS_TO and len(pairs) > _FEW_EDGES:
            text = ""
        taken.append(label := _label_on(curve, text, taken))
        path = "M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(
            *(part for point in curve for part in point)
        )
        arrows.append(Arrow(source, target, path, full, text, label))
    shapes = [NodeBox(*parts) for parts in zip(drawing.places, texts, boxes, strict=True)]
    return Picture(shapes, arrows, _view_box(taken), drawing.is_partial or len(pairs) < len(types))


def _shortened(text: str) -> str:
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return text if len(text) <= _LETTERS_SHOWN else text[: _LETTERS_SHOWN - 1] + "…"


def _columns(text: str) -> float:
    """Estimate a text's width in letters. The server has no fonts to measure it with."""
    return sum(1.9 if unicodedata.east_asian_width(c) in "WF" else 1.25 if c.isupper() else 1 for c in text)


def _curve(source: Box, target: Box, *, bent: bool) -> tuple[Point, Point, Point]:
    """Give an arrow's start, control point and end. Two arrows between the same boxes bend apart."""
    if source is target:
        return (source.x - 12, source.top), (source.x, source.top - 56), (source.x + 12, source.top - 2)
    across, down = target.x - source.x, target.y - source.y
    bend = bent * _BEND / (math.hypot(across, down) or 1)
    control = source.x + across / 2 - down * bend, source.y + down / 2 + across * bend
    return source.border_towards(control), control, target.border_towards(control)


def _label_on(curve: tuple[Point, Point, Point], text: str, taken: list[Box]) -> Box:
    def at(share: float) -> Box:
        weights = (1 - share) ** 2, 2 * share * (1 - share), share**2
        x, y = (
            round(sum(map(math.prod, zip(weights, axis, strict=True))), 1)
            for axis in zip(*curve, strict=True)
        )
        return Box(x, y, _columns(text) * _LABEL_LETTER, _LABEL_HEIGHT)

    return min(map(at, _ALONG_THE_EDGE), key=lambda label: sum(map(label.overlap, taken)))


def _view_box(boxes: list[Box]) -> str:
    left, right = min(box.left for box in boxes), max(box.left + box.width for box in boxes)
    top, bottom = min(box.top for box in boxes), max(box.top + box.height for box in boxes)
    width = max(right - left + 2 * _MARGIN, _SMALLEST_VIEW[0])
    height = max(bottom - top + 2 * _MARGIN, _SMALLEST_VIEW[1])
    return f"{(left + right - width) / 2:.0f} {(top + bottom - height) / 2:.0f} {width:.0f} {height:.0f}"
