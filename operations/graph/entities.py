"""The graph as other memory servers present it: entities and relations, without notes and links."""

from typing import Annotated

from pydantic import Field

from base.limits import MAX_QUERY_CHARACTERS
from documents.graph import relations
from documents.graph.collation import alphabetical, sorted_edges, with_sorted_observations
from documents.graph.entities import entity_names, find_entities, whole_graph
from documents.graph.viewing import matching_names, view_entities
from documents.kinds import DocumentKind
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.fields import Count, Limit
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.graph import updating
from operations.graph.shapes import (
    Entity,
    GivenEntity,
    GivenObservations,
    GivenRelation,
    Relation,
    as_edges,
    as_nodes,
    shown_entities,
    shown_relations,
)
from spaces.access import Access

_ENTITY = {"name": "baskets", "entityType": "table", "observations": ["Has one row a visit"]}


class ReadEntitiesArguments(Arguments):
    names: list[str] | None = None
    query: Annotated[str | None, KEEP_EMPTY] = Field(default=None, max_length=MAX_QUERY_CHARACTERS)
    ranked: bool = True
    min_score: float = Field(default=0, description="For ranked hits, as a share of the best one's score")
    alphabetical: bool = False
    summary: bool = False
    limit: Limit | None = None
    offset: Count = 0


class ReadEntitiesReply(Reply):
    entities: list[Entity]
    relations: list[Relation]
    total: int


@operation("read_entities", example={"query": "orders"})
def read_entities(access: Access, arguments: ReadEntitiesArguments) -> ReadEntitiesReply:
    """The named entities, those that match a query, or all, with the relations that touch them."""
    names = _select(access, arguments)
    start = arguments.offset
    view = view_entities(
        access,
        names,
        page=slice(start, start + (arguments.limit or len(names) + 1)),
        whole=arguments.names is None and arguments.query is None,
    )
    nodes, edges = view.nodes, view.edges
    if arguments.alphabetical:
        nodes, edges = [with_sorted_observations(node) for node in nodes], sorted_edges(edges)
    return ReadEntitiesReply(
        entities=shown_entities(nodes, summary=arguments.summary),
        relations=shown_relations(edges),
        total=view.total,
    )


def _select(access: Access, arguments: ReadEntitiesArguments) -> list[str]:
    if arguments.query is not None:
        kinds = [DocumentKind.ENTITY] if arguments.ranked else []
        return matching_names(access, arguments.query, kinds=kinds, min_score=arguments.min_score)
    names = entity_names(access) if arguments.names is None else list(find_entities(access, arguments.names))
    return sorted(names, key=alphabetical) if arguments.alphabetical else names


class WholeGraphReply(Reply):
    entities: list[Entity]
    relations: list[Relation]


@operation("whole_graph")
def read_whole_graph(access: Access, arguments: Arguments) -> WholeGraphReply:
    """Every entity and relation, oldest first."""
    graph = whole_graph(access)
    return WholeGraphReply(
        entities=shown_entities(graph.nodes.values()), relations=shown_relations(graph.edges)
    )


class RelationCountReply(Reply):
    count: int


@operation("count_relations")
def count_relations(access: Access, arguments: Arguments) -> RelationCountReply:
    """How many relations there are."""
    return RelationCountReply(count=relations.live_relations(access).count())


class CreateEntitiesArguments(Arguments):
    entities: list[GivenEntity]
    merge: bool = Field(default=False, description="Add the observations to an entity that exists")


class CreateEntitiesReply(Reply):
    entities: list[Entity]


@operation("create_entities", writes=True, example={"entities": [_ENTITY]})
def create_entities(access: Access, arguments: CreateEntitiesArguments) -> CreateEntitiesReply:
    """Create the entities that do not exist, and return those."""
    new, warnings = updating.create_entities(access, as_nodes(arguments.entities), merging=arguments.merge)
    return CreateEntitiesReply(entities=shown_entities(new), warnings=warnings)


class CreateRelationsArguments(Arguments):
    relations: list[GivenRelation]
    require_ends: bool = False


class CreateRelationsReply(Reply):
    relations: list[Relation]


@operation(
    "create_relations",
    writes=True,
    example={"relations": [{"from": "orders", "to": "baskets", "relationType": "is made from"}]},
)
def create_relations(access: Access, arguments: CreateRelationsArguments) -> CreateRelationsReply:
    """Create the relations that do not exist, and return those."""
    edges = as_edges(arguments.relations)
    if arguments.require_ends:
        updating.require_entities(access, [end for edge in edges for end in edge.ends])
    return CreateRelationsReply(relations=shown_relations(relations.create_relations(access, edges)))


class AddObservationsArguments(Arguments):
    observations: list[GivenObservations]
    skip_unknown: bool = False


class Added(Part):
    entity_name: str
    added_observations: list[str]


class AddObservationsReply(Reply):
    results: list[Added]


@operation(
    "add_observations",
    writes=True,
    example={"observations": [{"entityName": "orders", "observations": ["Is kept for ten years"]}]},
)
def add_observations(access: Access, arguments: AddObservationsArguments) -> AddObservationsReply:
    """Add observations to entities that exist, and return those that were new."""
    additions = [(one.entity_name, one.observations) for one in arguments.observations]
    added, warnings = updating.add_observations(access, additions, skipping=arguments.skip_unknown)
    results = [Added(entity_name=name, added_observations=observations) for name, observations in added]
    return AddObservationsReply(results=results, warnings=warnings)
