"""Reading and changing the knowledge graph."""

from typing import Annotated

from pydantic import Field

from documents.graph.facts import quoted
from documents.graph.viewing import view_graph
from operations.core.arguments import Arguments
from operations.core.fields import Count, Limit, Query, at_most
from operations.core.operation import operation
from operations.core.replies import Omittable, Reply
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
from operations.graph.updating import update_graph
from spaces.access import Access

MAX_DEPTH = 5


class GraphArguments(Arguments):
    names: list[str] = Field(default=[], description="Exact entity names, or paths of notes")
    query: Query | None = None
    depth: Annotated[Count, at_most(MAX_DEPTH)] = Field(default=0, description="Steps to neighbours")
    summary: bool = Field(default=False, description="Leave out observations")
    limit: Annotated[Limit, at_most(10_000)] = 50
    offset: Count = 0


class GraphReply(Reply):
    entities: list[Entity]
    relations: list[Relation]
    total: int
    next_offset: Omittable[int] = None


@operation("graph", example={"query": "checkout", "depth": 1})
def graph(access: Access, arguments: GraphArguments) -> GraphReply:
    """Read the knowledge graph, whole or around some nodes. Links between notes are edges too."""
    end = arguments.offset + arguments.limit
    view = view_graph(
        access,
        names=arguments.names,
        query=arguments.query,
        depth=arguments.depth,
        page=slice(arguments.offset, end),
    )
    unknown = quoted(view.unknown)
    return GraphReply(
        entities=shown_entities(view.nodes, summary=arguments.summary),
        relations=shown_relations(view.edges),
        total=view.total,
        next_offset=end if end < view.total else None,
        warnings=[f"Nothing is named {unknown}. Names are exact; try `query`."] if unknown else [],
    )


class GraphUpdateArguments(Arguments):
    entities: list[GivenEntity] = Field(default=[], description="Created, or merged into those that exist")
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
    nodes = as_nodes(arguments.entities)
    tally = update_graph(
        access,
        nodes=[node._replace(observations=list(dict.fromkeys(node.observations))) for node in nodes],
        edges=as_edges(arguments.relations),
        delete_nodes=arguments.delete_entities,
        delete_observations=[(one.entity_name, one.observations) for one in arguments.delete_observations],
        delete_edges=as_edges(arguments.delete_relations),
    )
    return GraphUpdateReply.model_validate(tally)
