"""What a caller can do to the graph. Each of these runs inside `writing(access.space)`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from base.errors import NotFound
from documents.graph.entities import find_entities
from documents.graph.facts import Edge, Graph, Node, merge_nodes, quoted
from documents.graph.relations import (
    create_relations,
    delete_relations,
    edges_in,
    edges_touching,
    live_relations,
)
from documents.saving import Saved
from operations.graph.drafts import Draft
from spaces.access import Access

Observations = tuple[str, list[str]]  # An entity's name, and some of its observations.


@dataclass
class Tally:
    created_entities: int = 0
    updated_entities: int = 0
    deleted_entities: int = 0
    added_observations: int = 0
    deleted_observations: int = 0
    created_relations: int = 0
    deleted_relations: int = 0
    warnings: list[str] = field(default_factory=list)


def update_graph(
    access: Access,
    *,
    nodes: Sequence[Node] = (),
    edges: Sequence[Edge] = (),
    delete_nodes: Sequence[str] = (),
    delete_observations: Sequence[Observations] = (),
    delete_edges: Sequence[Edge] = (),
) -> Tally:
    """Delete first, then merge in what is given. An entity keeps its type if the node has none."""
    tally = Tally(deleted_relations=delete_relations(access, delete_edges))
    _delete_entities(access, delete_nodes, tally)

    draft = Draft(access, [node.name for node in nodes] + [name for name, _ in delete_observations])
    before = dict(draft.nodes)
    for name, observations in delete_observations:
        tally.deleted_observations += draft.remove_observations(name, observations)
    for node in merge_nodes(nodes).values():
        known = draft.nodes.get(node.name) or node._replace(observations=[])
        draft.put(known._replace(type=node.type) if node.type else known)
        tally.added_observations += len(draft.add_observations(node.name, node.observations))
    tally.created_entities = len(draft.nodes) - len(before)
    tally.updated_entities = sum(draft.nodes[name] != node for name, node in before.items())
    tally.warnings += _warnings_of(draft.save())

    tally.created_relations = len(create_relations(access, edges))
    return tally


def create_entities(
    access: Access, nodes: Sequence[Node], *, merging: bool = False
) -> tuple[list[Node], list[str]]:
    """Return the new ones, and warnings. One that exists gains the observations only when `merging`."""
    draft = Draft(access, [node.name for node in nodes])
    new = []
    for node in merge_nodes(nodes).values():
        if node.name not in draft.nodes:
            draft.put(node)
            new.append(node)
        elif merging:
            draft.add_observations(node.name, node.observations)
    return new, _warnings_of(draft.save())


def add_observations(
    access: Access, additions: Sequence[Observations], *, skipping: bool = False
) -> tuple[list[Observations], list[str]]:
    """Return what was new to each entity, and warnings. An unknown one is refused, unless `skipping`."""
    draft = Draft(access, [name for name, _ in additions])
    unknown = [name for name, _ in additions if name not in draft.nodes]
    if unknown and not skipping:
        raise _no_such_entities(unknown)
    added = [(name, draft.add_observations(name, texts)) for name, texts in additions if name in draft.nodes]
    skipped = [f"Nothing was added to {quoted(unknown)}: create each entity first."] if unknown else []
    return added, skipped + _warnings_of(draft.save())


def require_entities(access: Access, names: Sequence[str]) -> None:
    known = find_entities(access, names)
    if unknown := [name for name in names if name not in known]:
        raise _no_such_entities(unknown)


def replace_graph(access: Access, current: Graph, wanted: Graph) -> None:
    """Turn the whole graph into another, touching only what differs."""
    names = [
        name for name in current.nodes | wanted.nodes if current.nodes.get(name) != wanted.nodes.get(name)
    ]
    draft = Draft(access, names)
    for name in names:
        if name in wanted.nodes:
            draft.put(wanted.nodes[name])
        else:
            draft.delete(name)
    draft.save(reviving=True)
    left = set(edges_in(live_relations(access)))  # Deleted entities have taken theirs along.
    delete_relations(access, left.difference(wanted.edges))
    create_relations(access, [edge for edge in wanted.edges if edge not in left])


def _no_such_entities(names: Sequence[str]) -> NotFound:
    return NotFound(
        f"There is no entity named {quoted(names)}, so nothing was saved. Names are exact, case included: "
        "search for the right one, or create it first."
    )


def _warnings_of(saved: Iterable[Saved]) -> list[str]:
    return [f"{one.document.path}: {warning}" for one in saved for warning in one.warnings]


def _delete_entities(access: Access, names: Sequence[str], tally: Tally) -> None:
    edges = edges_touching(access, names)
    draft = Draft(access, names)
    tally.deleted_entities = sum(draft.delete(name) for name in names)
    draft.save()
    # An entity takes its relations along. What is left has a name without an entity at its end.
    delete_relations(access, edges)
    tally.deleted_relations += len(edges)
