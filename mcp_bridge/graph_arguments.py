"""Arguments that the reference memory server and n2n-memory have in common."""

from typing import Any

from pydantic import ConfigDict, Field

from operations.core.arguments import Arguments


class Item(Arguments):
    """Those servers ignore what else an item holds, such as the `type` of a line in their file."""

    model_config = ConfigDict(extra="ignore")


class EntityItem(Item):
    name: str
    entity_type: str
    observations: list[str] = Field(description="Short facts, one each")


class RelationItem(Item):
    source: str = Field(alias="from", description="An entity's name")
    to: str = Field(description="An entity's name")
    relation_type: str = Field(description="A verb in the active voice, like depends_on")


class Addition(Item):
    entity_name: str
    observations: list[str] = Field(alias="contents")


class Deletion(Item):
    entity_name: str
    observations: list[str]


class Entities(Arguments):
    entities: list[EntityItem]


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


def passed_on(items: list[EntityItem] | list[RelationItem] | list[Deletion]) -> list[dict[str, Any]]:
    return [item.model_dump(by_alias=True) for item in items]


def passed_on_additions(additions: list[Addition]) -> list[dict[str, Any]]:
    return [{"entityName": one.entity_name, "observations": one.observations} for one in additions]
