"""The arguments that the toolsets `graph` and `project` share, as the servers they stand in for take them."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AliasChoices, Field

from mcp_bridge.clipping import Json
from operations.core.arguments import Arguments
from operations.graph.shapes import NOT_TOO_MANY, GivenEntity, GivenObservations, GivenRelation


# Those servers ignore an item's other keys, such as the `type` of a line in their file.
class EntityItem(GivenEntity, extra="ignore"):
    type: str = Field(alias="entityType")
    observations: list[str] = Field(description="Short facts, one each")


class RelationItem(GivenRelation, extra="ignore"):
    source: str = Field(
        alias="from", validation_alias=AliasChoices("from", "source"), description="An entity's name"
    )
    target: str = Field(alias="to", description="An entity's name")
    type: str = Field(alias="relationType", description="A verb in the active voice, like depends_on")


class Deletion(GivenObservations, extra="ignore"): ...


class Addition(GivenObservations, extra="ignore"):
    observations: list[str] = Field(alias="contents")


class Entities(Arguments):
    entities: Annotated[list[EntityItem], NOT_TOO_MANY]


class Relations(Arguments):
    relations: list[RelationItem]


class Additions(Arguments):
    observations: list[Addition]


class Deletions(Arguments):
    deletions: list[Deletion]


class EntityNames(Arguments):
    entity_names: list[str]


class Names(Arguments):
    names: list[str] = Field(description="Exact names")


def passed_on(items: Sequence[Arguments]) -> list[Json]:
    """Turn a tool's items back into JSON, as the arguments of an operation."""
    return [item.model_dump() for item in items]
