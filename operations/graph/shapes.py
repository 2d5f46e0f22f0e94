"""The JSON form of entities and relations, shared by operations, MCP tools and graph files.

The fields have the names of `Node` and `Edge`, so a reply takes those as they are. The classes have comments
in place of docstrings, which would be published in the schemas.
"""

from pydantic import BeforeValidator, ConfigDict, Field

from base.errors import TooLarge
from base.limits import MAX_GIVEN_ENTITIES
from documents.graph.facts import Edge, Node
from operations.core.arguments import Arguments
from operations.core.replies import Part

# In arguments, a key `type` must not pass for `entityType`: a line of a graph file has both.
_JSON_KEYS_ONLY = ConfigDict(from_attributes=False, validate_by_name=False)


class Entity(Part):
    name: str
    type: str = Field(alias="entityType")
    observations: list[str]


class Relation(Part):
    source: str = Field(alias="from")
    target: str = Field(alias="to")
    type: str = Field(alias="relationType")


class EntitiesAndRelations(Part):
    entities: list[Entity]
    relations: list[Relation]


class GivenEntity(Entity, Arguments):
    model_config = _JSON_KEYS_ONLY

    type: str = Field(default="", alias="entityType")
    observations: list[str] = []

    @property
    def node(self) -> Node:
        return Node(self.name, self.type, self.observations)


class GivenRelation(Relation, Arguments):
    model_config = _JSON_KEYS_ONLY

    @property
    def edge(self) -> Edge:
        return Edge(self.source, self.target, self.type)


class GivenObservations(Arguments):
    entity_name: str
    observations: list[str]


def _check_count(entities: object) -> object:
    if isinstance(entities, list) and len(entities) > MAX_GIVEN_ENTITIES:
        raise TooLarge(
            f"One call may give {MAX_GIVEN_ENTITIES:,} entities, and this one gives {len(entities):,}. "
            "Send them in several calls, or import them as a file."
        )
    return entities


# For `Annotated`, on a list of entities. They are stored in one transaction, for which other writers wait.
NOT_TOO_MANY = BeforeValidator(_check_count)
