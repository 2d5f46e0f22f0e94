"""The graph as plain values (nodes and edges), with their limits. Nothing here touches the database."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from base.errors import InvalidArgument
from base.limits import MAX_LABEL_CHARACTERS, MAX_TYPE_CHARACTERS
from base.paths import bounded
from base.text import first_of

_KEY_BYTES = 200
_NAMES_QUOTED = 10


class Node(NamedTuple):
    name: str
    type: str
    observations: list[str]


class Edge(NamedTuple):
    source: str
    target: str
    type: str

    @property
    def ends(self) -> tuple[str, str]:
        return self.source, self.target


@dataclass(frozen=True)
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)  # By name.
    edges: list[Edge] = field(default_factory=list)


def name_key(name: str) -> str:
    """Make the indexed key of a name. Unlike paths, `apple` and `Apple` are two different names."""
    return bounded(name, _KEY_BYTES)


def quoted(names: Iterable[str]) -> str:
    """List the first few of these names for an error message or a warning."""
    return first_of([repr(name[:80]) for name in dict.fromkeys(names)], _NAMES_QUOTED)


def missing_from(known: Iterable[str], texts: Iterable[str]) -> list[str]:
    present = set(known)
    return [text for text in texts if text not in present]


def take_new(known: set[str], texts: Iterable[str]) -> list[str]:
    """List the texts that are not known, and add them to those that are."""
    known.update(new := [text for text in texts if text not in known])
    return new


def merge_nodes(nodes: Iterable[Node]) -> dict[str, Node]:
    """Merge the nodes that share a name into one, which has the type of the first."""
    merged: dict[str, Node] = {}
    known: dict[str, set[str]] = {}
    for node in nodes:
        if node.name not in merged:
            merged[node.name] = node
            continue
        if node.name not in known:
            first = merged[node.name]
            merged[node.name] = first._replace(observations=list(first.observations))
            known[node.name] = set(first.observations)
        merged[node.name].observations.extend(take_new(known[node.name], node.observations))
    return merged


def check_node(node: Node) -> None:
    _check_length("An entity's name", node.name, MAX_LABEL_CHARACTERS)
    _check_length("An entity's type", node.type, MAX_TYPE_CHARACTERS)


def check_edge(edge: Edge) -> None:
    for name in edge.ends:
        _check_length("An entity's name", name, MAX_LABEL_CHARACTERS)
    _check_length("A relation's type", edge.type, MAX_LABEL_CHARACTERS)


def _check_length(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InvalidArgument(
            f"{what} may have {limit:,} characters, and {text[:40]!r}… has {len(text):,}. "
            "Put long text in an observation."
        )
