"""Sorts a graph for `memory.json`, in the order that JavaScript's `localeCompare` and `sort` give."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from documents.graph.facts import Edge, Node

SortKey = tuple[tuple[int, ...], str]


@lru_cache(maxsize=2**16)
def alphabetical(text: str) -> SortKey:
    """Make a sort key by the Unicode Collation Algorithm. Ties are broken by the text itself."""
    return _collator()(text), text


def sorted_edges(edges: Iterable[Edge]) -> list[Edge]:
    return sorted(edges, key=lambda edge: tuple(map(alphabetical, edge)))


def with_sorted_observations(node: Node) -> Node:
    return node._replace(observations=sorted(node.observations, key=lambda text: text.encode("utf-16-be")))


@cache
def _collator() -> Callable[[str], tuple[int, ...]]:
    from pyuca import Collator  # It parses a large table.

    sort_key: Callable[[str], tuple[int, ...]] = Collator().sort_key
    return sort_key
