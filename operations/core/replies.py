"""The base classes of operations' replies."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema

T = TypeVar("T")

# A field that the JSON leaves out when it has no value.
Omittable = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
# The project that a thing belongs to. The JSON leaves it out for what is general.
OwnProject = Annotated[str, Field(exclude_if=lambda project: not project)]


class Part(BaseModel):
    """An object inside a reply: snake_case in Python, camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        from_attributes=True,
        defer_build=True,
    )

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Reply(Part):
    latency_ms: float = 0
    recorded_as: SkipJsonSchema[int | None] = Field(
        default=None, exclude=True
    )  # The ledger's change, if any.
    warnings: list[str] = Field(default=[], exclude_if=lambda warnings: not warnings)
