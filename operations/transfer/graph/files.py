"""Reads and writes both graph formats: n2n-memory's JSON object, and the reference server's JSON Lines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from pydantic_core import to_json

from base.errors import InvalidArgument
from base.metadata import check_storable
from documents.graph.collation import alphabetical, sorted_edges, with_sorted_observations
from documents.graph.entities import whole_graph
from documents.graph.facts import Edge, Graph, Node, check_edge, check_node, merge_nodes
from operations.core.arguments import parameters_of
from operations.graph.shapes import GivenEntity, GivenRelation
from operations.transfer.sources.json_text import (
    line_of_key,
    lines_of_items,
    numbered_lines,
    parse_json,
    require_object,
)
from spaces.access import Access

_LISTS = {"entities": "entity", "relations": "relation"}
_NAME_KEYS: dict[object, tuple[str, ...]] = {"entity": ("name",), "relation": ("from", "to")}
_ENTITY_KEYS = tuple(parameters_of(GivenEntity))
_RELATION_KEYS = tuple(parameters_of(GivenRelation))

_STARTS_AS_OBJECT = re.compile(r"\s*(?:<{7}.*\s*)?\{")
_HAS_LISTS = re.compile(r'"(?:entities|relations)"\s*:\s*\[\s*(?:\]|\{|<{7})')
_HAS_LINES = re.compile(r'^\s*\{.*"type"\s*:\s*" *(?i:entity|relation) *"', re.MULTILINE)

# Keys that Memory has no use for, under their entity's name, their relation, or None for the file's own.
Extras = Mapping[str | Edge | None, dict[str, Any]]


@dataclass
class GraphFile:
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    extras: dict[str | Edge | None, dict[str, Any]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # One for each item that could not be read.
    needs_names: bool = True  # Whether a blank name is a problem. A mirror must hold whatever the graph does.

    @property
    def graph(self) -> Graph:
        return Graph(merge_nodes(self.nodes), list(dict.fromkeys(self.edges)))


def is_graph_file(start: str) -> bool:
    return bool(_STARTS_AS_OBJECT.match(start) and (_HAS_LISTS.search(start) or _HAS_LINES.search(start)))


def read_graph_file(text: str) -> GraphFile:
    """Read either format, told by content: the reference server's lines are often in a `memory.json`."""
    if not text.strip():  # The reference server's empty graph.
        return GraphFile()
    lists, lines = _HAS_LISTS.search(text), _HAS_LINES.search(text)
    is_lines = lines and not (lists and lists.start() < lines.end())
    return _read_lines(text) if is_lines else read_json(text, needs_names=True)


def read_json(text: str, *, needs_names: bool = False) -> GraphFile:
    top = parse_json(text)
    try:
        if not _LISTS.keys() & require_object(top).keys():
            raise InvalidArgument("It has neither `entities` nor `relations`.")
    except InvalidArgument as refusal:
        raise InvalidArgument(f"Line 1 does not start a graph. {refusal.message}") from None
    file = GraphFile(
        extras={None: {key: value for key, value in top.items() if key not in _LISTS}},
        needs_names=needs_names,
    )
    for key, kind in _LISTS.items():
        if not isinstance(items := top.get(key, []), list):
            raise InvalidArgument(f"Line {line_of_key(text, key)}: `{key}` is not a list.")
        problems = {n: problem for n, item in enumerate(items) if (problem := _take(file, kind, item))}
        lines = dict(enumerate(lines_of_items(text, key))) if problems else {}
        file.problems += [f"Line {lines.get(n, 1)}: {problem}" for n, problem in problems.items()]
    return file


def write_graph_json(access: Access, output: IO[bytes]) -> None:
    output.write(json_text(whole_graph(access)).encode())


def write_graph_jsonl(access: Access, output: IO[bytes]) -> None:
    output.write(json_lines(whole_graph(access)).encode())


def json_text(graph: Graph, extras: Extras | None = None) -> str:
    """Write a graph in n2n-memory's format, sorted and one fact a line, so that a change is a small diff."""
    extras = extras or {}
    nodes = (with_sorted_observations(graph.nodes[name]) for name in sorted(graph.nodes, key=alphabetical))
    lists = {
        "entities": [_entity(node) | extras.get(node.name, {}) for node in nodes],
        "relations": [_relation(edge) | extras.get(edge, {}) for edge in sorted_edges(graph.edges)],
    }
    return to_json(lists | extras.get(None, {}), indent=2).decode() + "\n"


def json_lines(graph: Graph) -> str:
    lines: list[dict[str, Any]] = [{"type": "entity"} | _entity(node) for node in graph.nodes.values()]
    lines += [{"type": "relation"} | _relation(edge) for edge in graph.edges]
    return "\n".join(to_json(line).decode() for line in lines)


def _entity(node: Node) -> dict[str, Any]:
    return dict(zip(_ENTITY_KEYS, node, strict=True))


def _relation(edge: Edge) -> dict[str, Any]:
    return dict(zip(_RELATION_KEYS, edge, strict=True))


def _read_lines(text: str) -> GraphFile:
    file = GraphFile()
    for number, line in numbered_lines(text):
        try:
            item = parse_json(line, first_line=number)
        except InvalidArgument as refusal:
            file.problems.append(refusal.message)
            continue
        if isinstance(item, dict):
            item["type"] = str(item.get("type")).strip().lower()
        if problem := _take(file, item["type"] if isinstance(item, dict) else None, item):
            file.problems.append(f"Line {number}: {problem}")
    return file


def _take(file: GraphFile, kind: object, item: object) -> str | None:
    """Add one entity or relation to the file's, or say what is wrong with it."""
    try:
        values = require_object(item)
        check_storable(values, name="It", levels=32)
        owner: str | Edge
        for key in _NAME_KEYS.get(kind, ()):
            if file.needs_names and not _text(values, key).strip():
                return f"Its `{key}` is empty."
        if kind == "entity":
            file.nodes.append(node := _node(values))
            owner, known = node.name, _ENTITY_KEYS
        elif kind == "relation":
            check_edge(edge := Edge(*(_text(values, key) for key in _RELATION_KEYS)))
            file.edges.append(edge)
            owner, known = edge, _RELATION_KEYS
        else:
            return 'Its `type` is neither "entity" nor "relation".'
    except InvalidArgument as refusal:
        return refusal.message
    if extras := {k: value for k, value in values.items() if k not in known and (k, value) != ("type", kind)}:
        file.extras[owner] = extras
    return None


def _node(values: dict[str, Any]) -> Node:
    observations = values.get("observations")
    if observations is None:
        observations = []
    if not isinstance(observations, list) or not all(isinstance(text, str) for text in observations):
        raise InvalidArgument("Its `observations` must be a list of texts, each in quotes.")
    entity_type = "" if values.get("entityType") is None else _text(values, "entityType")
    check_node(node := Node(_text(values, "name"), entity_type, observations))
    return node


def _text(values: dict[str, Any], key: str) -> str:
    if not isinstance(text := values.get(key), str):
        raise InvalidArgument(f"It needs `{key}`, as text in quotes.")
    return text
