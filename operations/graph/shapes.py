"""Entities and relations as calls give them and as replies show them."""

from collections.abc import Iterable

from pydantic import Field

from documents.graph.facts import Edge, Node
from operations.core.arguments import Arguments
from operations.core.replies import Part


class GivenRelation(Arguments):
    source: str = Field(alias="from")
    to: str
    relation_type: str


class GivenEntity(Arguments):
    name: str
    entity_type: str = ""
    observations: list[str] = []


class GivenObservations(Arguments):
    entity_name: str
    observations: list[str]


class Entity(Part):
    name: str
    entity_type: str
    observations: list[str]


class Relation(Part):
    source: str = Field(alias="from")
    to: str
    relation_type: str


def as_nodes(entities: Iterable[GivenEntity]) -> list[Node]:
    return [Node(entity.name, entity.entity_type, entity.observations) for entity in entities]


def as_edges(relations: Iterable[GivenRelation]) -> list[Edge]:
    return [Edge(relation.source, relation.to, relation.relation_type) for relation in relations]


def shown_entities(nodes: Iterable[Node], *, summary: bool = False) -> list[Entity]:
    return [
        Entity(name=node.name, entity_type=node.type, observations=[] if summary else node.observations)
        for node in nodes
    ]


def shown_relations(edges: Iterable[Edge]) -> list[Relation]:
    return [Relation(source=edge.source, to=edge.target, relation_type=edge.type) for edge in edges]
