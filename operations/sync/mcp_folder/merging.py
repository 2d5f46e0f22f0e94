"""Merges graphs and tasks three ways: each side's changes since `base` hold, and nothing new is dropped."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

from documents.graph.facts import Graph, Node

T = TypeVar("T", bound=Hashable)


def merge_graphs(base: Graph, ours: Graph, theirs: Graph) -> Graph:
    merged = (
        _merge_nodes(base.nodes.get(name), ours.nodes.get(name), theirs.nodes.get(name))
        for name in ours.nodes | theirs.nodes
    )
    nodes = {node.name: node for node in merged if node}
    return Graph(nodes, _merge_sets(base.edges, ours.edges, theirs.edges))


def merge_fields(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    return {name: _pick(base[name], ours[name], theirs[name]) for name in base}


def same_facts(one: Graph, other: Graph) -> bool:
    """Whether two graphs hold the same entities, observations and relations, in any order."""
    return set(one.edges) == set(other.edges) and _unordered(one) == _unordered(other)


def _unordered(graph: Graph) -> dict[str, tuple[str, set[str]]]:
    return {name: (node.type, set(node.observations)) for name, node in graph.nodes.items()}


def _merge_nodes(base: Node | None, ours: Node | None, theirs: Node | None) -> Node | None:
    known = base.observations if base else []
    if ours and theirs:
        observations = _merge_sets(known, ours.observations, theirs.observations)
        return Node(ours.name, _pick(base and base.type, ours.type, theirs.type), observations)
    if not (base and (kept := ours or theirs)):
        return ours or theirs
    # One side deleted the entity. It stays only if the other side has added observations since.
    learnt = _merge_sets(known, [], kept.observations)
    return kept._replace(observations=learnt) if learnt else None


def _merge_sets(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T]:
    removed = set(base).difference(theirs)
    seen = {*base, *ours}
    return [one for one in ours if one not in removed] + [one for one in theirs if one not in seen]


def _pick(base: object, ours: Any, theirs: Any) -> Any:
    """Choose one value. If both sides changed it the file wins, since ours is kept in the history."""
    return ours if theirs == base else theirs
