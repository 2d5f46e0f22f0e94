"""Parses a call's arguments. Those sent with the wrong JSON type are converted to the declared one."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, ErrorDetails

from base.errors import InvalidArgument, InvalidPath, InvalidQuery
from base.metadata import check_storable

# Marks for `Annotated`.
KEEP_EMPTY = "keep empty"  # An empty string is a value here, not a way to leave the argument out.
COMMA_SEPARATED = "comma separated"  # A list whose items hold no commas, so that `a, b` is two of them.
REST_ONLY = "REST only"  # Neither shown to, nor taken from, an MCP client.
CURRENT_NAME_ONLY = "current name only"  # A `project` that a call empties, so that no merge is followed.

MAX_LEVELS = 32
_ERROR_FOR_ARGUMENT = {"path": InvalidPath, "to": InvalidPath, "folder": InvalidPath, "query": InvalidQuery}


class Arguments(BaseModel):
    """An operation's input, or an object inside it."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _mend(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        parameters = parameters_of(cls)
        mended = {}
        for name, value in given.items():
            parameter = parameters.get(name) or parameters.get(to_camel(name))
            if parameter is None:
                if cls.model_config["extra"] == "forbid":
                    raise unknown_argument(name, known=list(parameters))
                mended[name] = value
            elif not parameter.is_left_out(value):
                mended[parameter.name] = parameter.coerce(value)
        return mended

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        _fail_fast(schema := handler(source))
        return schema


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Parameter:
    """What is needed to convert one argument's value before Pydantic validates it."""

    name: str
    kind: type  # The plain type behind the annotation, such as `str`, `list` or `dict`.
    required: bool
    marks: tuple[object, ...]

    def is_left_out(self, value: object) -> bool:
        """Say whether a value is a client's way of omitting the argument, such as null or ""."""
        if value is None:
            return True
        if self.required or not isinstance(value, str):
            return False
        if self.kind is str:
            return value == "" and KEEP_EMPTY not in self.marks
        return value.strip() in ("", "null")

    def coerce(self, value: Any) -> Any:
        """Convert a string that was sent for a list or an object: as JSON, or else as the list's items."""
        if self.kind in (list, dict) and isinstance(value, str):
            with suppress(ValueError, RecursionError):
                if isinstance(decoded := json.loads(value), self.kind):
                    check_storable(decoded, name=f"`{self.name}`", levels=MAX_LEVELS)
                    return decoded
            if self.kind is list:
                return _split(value) if COMMA_SEPARATED in self.marks else [value]
        return value


@cache
def parameters_of(model: type[Arguments]) -> dict[str, Parameter]:
    """Describe a model's arguments, by the name that callers use for each."""
    parameters = [_parameter(name, field) for name, field in model.model_fields.items()]
    return {parameter.name: parameter for parameter in parameters}


def parse_arguments(model: type[A], given: Mapping[str, Any]) -> A:
    for name, value in given.items():
        try:
            check_storable(value, name=f"`{name[:80]}`", levels=MAX_LEVELS)
        except InvalidArgument as refusal:
            raise _ERROR_FOR_ARGUMENT.get(name, InvalidArgument)(refusal.message) from None
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        problems = invalid.errors(include_input=False, include_url=False)
        raise InvalidArgument(" ".join(_explain(problem) for problem in problems[:5])) from None


def unknown_argument(name: str, *, known: list[str]) -> InvalidArgument:
    message = f"There is no argument {name[:80]!r}."
    if nearest := get_close_matches(name[:80], known, n=1, cutoff=0.4):
        message += f" Did you mean `{nearest[0]}`?"
    return InvalidArgument(f"{message} This call takes: {', '.join(known) or 'nothing'}.")


def _fail_fast(schema: Any) -> None:
    """Make each list stop at its first invalid item. Describing a million of them takes seconds."""
    if isinstance(schema, dict):
        if schema.get("type") == "list":
            schema["fail_fast"] = True
        for part in schema.values():
            _fail_fast(part)


def _explain(problem: ErrorDetails) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"`{name}` is required."
    reason = problem["msg"].removeprefix("Value error, ")
    return f"`{name}` is not valid: {reason[0].lower()}{reason[1:]}." if name else f"{reason}."


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _parameter(name: str, field: FieldInfo) -> Parameter:
    annotation: Any = field.annotation
    marks = list(field.metadata)
    while (origin := get_origin(annotation)) in (Annotated, Union, UnionType):
        annotation, *rest = (part for part in get_args(annotation) if part is not NoneType)
        marks += rest if origin is Annotated else []
    # A choice counts as an `object`: unlike free text, it never means the word "null".
    kind = object if origin is Literal else origin or annotation
    return Parameter(field.alias or name, kind, field.is_required(), tuple(marks))
