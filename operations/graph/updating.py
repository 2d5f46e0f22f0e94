"""The operations that change the knowledge graph, and the two functions that imports and syncing use.

`graph_update` is Memory's own. The others serve the toolsets that stand in for other memory servers.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from base.errors import NotFound
from documents.graph import relations
from documents.graph.entities import find_entities
from documents.graph.facts import Edge, Graph, Node, merge_nodes, missing_from, quoted, take_new
from documents.saving import Saved
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.graph.drafts import Draft
from operations.graph.shapes import (
    NOT_TOO_MANY,
    Entity,
    GivenEntity,
    GivenObservations,
    GivenRelation,
    Relation,
)
from spaces.access import Access


class GraphUpdateArguments(Arguments):
    entities: Annotated[list[GivenEntity], NOT_TOO_MANY] = Field(
        default=[], description="Created, or merged into those that exist"
    )
    relations: list[GivenRelation] = []
    delete_entities: list[str] = Field(default=[], description="Names; their relations go too")
    delete_observations: list[GivenObservations] = []
    delete_relations: list[GivenRelation] = []


class GraphUpdateReply(Reply):
    created_entities: int
    updated_entities: int
    deleted_entities: int
    added_observations: int
    deleted_observations: int
    created_relations: int
    deleted_relations: int


@operation(
    "graph_update",
    writes=True,
    example={
        "entities": [{"name": "checkout", "entityType": "service", "observations": ["Takes cards only"]}],
        "relations": [{"from": "checkout", "to": "orders", "relationType": "writes to"}],
    },
)
def graph_update(access: Access, arguments: GraphUpdateArguments) -> GraphUpdateReply:
    """Add or delete entities, their observations (short facts) and relations. All or nothing."""
    nodes = [entity.node for entity in arguments.entities]
    reply = update_graph(
        access,
        nodes=[node._replace(observations=list(dict.fromkeys(node.observations))) for node in nodes],
        edges=[relation.edge for relation in arguments.relations],
        delete_nodes=arguments.delete_entities,
        delete_observations=arguments.delete_observations,
        delete_edges=[relation.edge for relation in arguments.delete_relations],
    )
    ends = [end for relation in arguments.relations for end in relation.edge.ends]
    if not all(name.strip() for name in [*(node.name for node in nodes), *ends]):
        reply.warnings.append(
            "A blank name was stored. If that was a mistake, delete it with `deleteEntities`."
        )
    return reply


def update_graph(
    access: Access,
    *,
    nodes: Sequence[Node] = (),
    edges: Sequence[Edge] = (),
    delete_nodes: Sequence[str] = (),
    delete_observations: Sequence[GivenObservations] = (),
    delete_edges: Sequence[Edge] = (),
) -> GraphUpdateReply:
    """Delete first, then merge in what is given. An entity keeps its type if the node has none.

    The caller must hold `writing(access.space)`.
    """
    deleted_relations = relations.delete_relations(access, delete_edges)
    attached = relations.edges_touching(access, delete_nodes)
    draft = Draft(access, delete_nodes)
    deleted_entities = sum(draft.delete(name) for name in delete_nodes)
    draft.save()
    # A deleted entity takes its relations along. This deletes those of a name that had no entity.
    relations.delete_relations(access, attached)

    draft = Draft(access, [node.name for node in nodes] + [one.entity_name for one in delete_observations])
    before = dict(draft.nodes)
    removed = sum(draft.remove_observations(*pair) for pair in _by_entity(delete_observations).items())
    added = 0
    for node in merge_nodes(nodes).values():
        known = draft.nodes.get(node.name) or node._replace(observations=[])
        draft.put(known._replace(type=node.type) if node.type else known)
        added += len(draft.add_observations(node.name, node.observations))
    saved = draft.save()
    created = relations.create_relations(access, edges)
    return GraphUpdateReply(
        created_entities=len(draft.nodes) - len(before),
        updated_entities=sum(draft.nodes[name] != node for name, node in before.items()),
        deleted_entities=deleted_entities,
        added_observations=added,
        deleted_observations=removed,
        created_relations=len(created),
        deleted_relations=deleted_relations + len(attached),
        warnings=_warnings_of(saved),
    )


def replace_graph(access: Access, current: Graph, wanted: Graph) -> None:
    """Turn the whole graph into another, touching only what differs. The caller must hold the write lock."""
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
    left = set(
        relations.edges_in(relations.live_relations(access))
    )  # Deleted entities have taken theirs along.
    relations.delete_relations(access, left.difference(wanted.edges))
    relations.create_relations(access, [edge for edge in wanted.edges if edge not in left])


class CreateEntitiesArguments(Arguments):
    entities: Annotated[list[GivenEntity], NOT_TOO_MANY]
    merge: bool = Field(default=False, description="Add the observations to an entity that exists")


class NewEntities(Part):
    entities: list[Entity]


class CreateEntitiesReply(NewEntities, Reply): ...


@operation(
    "create_entities",
    writes=True,
    example={
        "entities": [{"name": "baskets", "entityType": "table", "observations": ["Has one row a visit"]}]
    },
)
def create_entities(access: Access, arguments: CreateEntitiesArguments) -> CreateEntitiesReply:
    """Create the entities that do not exist, and return those."""
    nodes = merge_nodes(entity.node for entity in arguments.entities)
    draft = Draft(access, nodes)
    new = []
    for node in nodes.values():
        if node.name not in draft.nodes:
            draft.put(node)
            new.append(node)
        elif arguments.merge:
            draft.add_observations(node.name, node.observations)
    return CreateEntitiesReply(entities=new, warnings=_warnings_of(draft.save()))


class CreateRelationsArguments(Arguments):
    relations: list[GivenRelation]
    require_ends: bool = False


class NewRelations(Part):
    relations: list[Relation]


class CreateRelationsReply(NewRelations, Reply): ...


@operation(
    "create_relations",
    writes=True,
    example={"relations": [{"from": "orders", "to": "baskets", "relationType": "is made from"}]},
)
def create_relations(access: Access, arguments: CreateRelationsArguments) -> CreateRelationsReply:
    """Create the relations that do not exist, and return those."""
    edges = [relation.edge for relation in arguments.relations]
    if arguments.require_ends:
        ends = [end for edge in edges for end in edge.ends]
        if unknown := missing_from(find_entities(access, ends), ends):
            raise _no_such_entities(unknown)
    return CreateRelationsReply(relations=relations.create_relations(access, edges))


class AddObservationsArguments(Arguments):
    observations: list[GivenObservations]
    skip_unknown: bool = False


class AddedToEntity(Part):
    entity_name: str
    added_observations: list[str]


class NewObservations(Part):
    results: list[AddedToEntity]


class AddObservationsReply(NewObservations, Reply): ...


@operation(
    "add_observations",
    writes=True,
    example={"observations": [{"entityName": "orders", "observations": ["Is kept for ten years"]}]},
)
def add_observations(access: Access, arguments: AddObservationsArguments) -> AddObservationsReply:
    """Add observations to entities that exist, and return those that were new."""
    names = [one.entity_name for one in arguments.observations]
    draft = Draft(access, names)
    unknown = missing_from(draft.nodes, names)
    if unknown and not arguments.skip_unknown:
        raise _no_such_entities(unknown)
    known = {name: set(node.observations) for name, node in draft.nodes.items()}
    additions = [
        one.model_copy(update={"observations": take_new(known[one.entity_name], one.observations)})
        for one in arguments.observations
        if one.entity_name in known
    ]
    for name, observations in _by_entity(additions).items():
        draft.add_observations(name, observations)
    results = [
        AddedToEntity(entity_name=one.entity_name, added_observations=one.observations) for one in additions
    ]
    skipped = [f"Nothing was added to {quoted(unknown)}: create each entity first."] if unknown else []
    return AddObservationsReply(results=results, warnings=skipped + _warnings_of(draft.save()))


def _by_entity(items: Iterable[GivenObservations]) -> dict[str, list[str]]:
    """Gather each entity's observations, because every edit goes through all that it has."""
    gathered: dict[str, list[str]] = defaultdict(list)
    for item in items:
        gathered[item.entity_name] += item.observations
    return gathered


def _no_such_entities(names: Sequence[str]) -> NotFound:
    return NotFound(
        f"There is no entity named {quoted(names)}, so nothing was saved. Names are exact, case included: "
        "search for the right one, or create it first."
    )


def _warnings_of(saved: Iterable[Saved]) -> list[str]:
    return [f"{one.document.path}: {warning}" for one in saved for warning in one.warnings]
