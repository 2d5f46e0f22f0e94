"""Builds the OpenAPI 3.1 document from the route table and the models that validate the calls."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from base.errors import Refusal
from base.release import VERSION
from memory_site.api.definitions import JSON, Handler, Route
from memory_site.api.inputs import MARKDOWN

Schema = dict[str, Any]
References = dict[tuple[Any, JsonSchemaMode], Schema]  # By model.

SCHEMAS = "#/components/schemas/"
FILE: Schema = {"type": "string", "format": "binary"}
METHODS_WITH_BODY = ("POST", "PUT", "PATCH")


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    code: str
    message: str
    path: str | None = None


class Error(BaseModel):
    error: Problem


class _Untitled(GenerateJsonSchema):
    """Leaves out the titles of fields, because client generators invent a type for each title."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def openapi_document(routes: list[Route]) -> Schema:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Error, "serialization")]
    for route in routes:
        models.append((route.target.arguments, "validation"))
        if route.target.reply:
            models.append((route.target.reply, "serialization"))
    references, found = models_json_schema(
        list(dict.fromkeys(models)), ref_template=SCHEMAS + "{model}", schema_generator=_Untitled
    )
    schemas = found["$defs"]
    paths: defaultdict[str, Schema] = defaultdict(dict)
    for route in routes:
        arguments = schemas[references[route.target.arguments, "validation"]["$ref"].removeprefix(SCHEMAS)]
        paths[route.url][route.method.lower()] = _operation(route, arguments, references)
    error = {JSON: {"schema": references[Error, "serialization"]}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Memory", "version": VERSION, "description": "One memory that all agents share."},
        "security": [{"token": []}],
        "paths": dict(paths),
        "components": {
            "schemas": {name: schemas[name] for name in sorted(_used([paths, error], schemas, set()))},
            "responses": {"Error": {"description": _error_codes(), "content": error}},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, arguments: Schema, references: References) -> Schema:
    target = route.target
    description = inspect.getdoc(target.respond) if isinstance(target, Handler) else target.description
    described: Schema = {
        "operationId": route.method.lower() + re.sub(r"\W+", "_", route.url.removeprefix("/api")).rstrip("_"),
        "tags": [route.url.split("/")[2]],
        "summary": " ".join((description or "").split()).partition(". ")[0].removesuffix("."),
        "description": description or "",
        **_inputs(route, arguments),
        "responses": _responses(route, references),
    }
    if route.public:
        described["security"] = [{}, {"token": []}]
    return described


def _inputs(route: Route, arguments: Schema) -> Schema:
    properties = {
        route.rest_name(name): schema | ({"default": route.defaults[name]} if name in route.defaults else {})
        for name, schema in arguments.get("properties", {}).items()
    }
    required = [route.rest_name(name) for name in arguments.get("required", [])]
    example = route.example
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        | _description_of(properties.pop(name, {}))
        | ({"example": str(example[name]).strip("/")} if name in example else {})
        for name in route.placeholders
    ]
    required = [name for name in required if name in properties and "default" not in properties[name]]
    if route.method in METHODS_WITH_BODY and route.takes_json:
        body = arguments | {"properties": properties, "required": required}
        return {"parameters": parameters, "requestBody": _json_body(route, body)}
    for name, schema in properties.items():
        parameters.append(_query_parameter(route, name, schema) | {"required": name in required})
    if route.takes_json or not isinstance(route.target, Handler):
        return {"parameters": parameters}
    content = {media_type: {"schema": FILE} for media_type in route.target.takes}
    return {"parameters": parameters, "requestBody": {"required": True, "content": content}}


def _json_body(route: Route, schema: Schema) -> Schema:
    schema.pop("title", None)
    content: Schema = {JSON: {"schema": schema}}
    if not isinstance(route.target, Handler):
        content[JSON]["example"] = {
            k: value for k, value in route.example.items() if k in schema["properties"]
        }
    if schema["required"] == ["content"]:
        content[MARKDOWN] = {"schema": {"type": "string"}}
    return {"required": bool(schema["required"]), "content": content}


def _query_parameter(route: Route, name: str, schema: Schema) -> Schema:
    described = {"name": name, "in": "query", **_description_of(schema)}
    # A query string has no null: the parameter is left out.
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null"]
    plain = choices[0] if len(choices) == 1 else {"anyOf": choices}
    if schema.get("default") is not None:
        plain = plain | {"default": schema["default"]}
    value = {"schema": plain} | ({"example": route.example[name]} if name in route.example else {})
    is_object = route.parameters[route.aliases.get(name, name)].kind is dict
    return described | ({"content": {JSON: value}} if is_object else value)


def _description_of(schema: Schema) -> Schema:
    return {"description": schema["description"]} if "description" in schema else {}


def _responses(route: Route, references: References) -> Schema:
    target = route.target
    reply = references[target.reply, "serialization"] if target.reply else {}
    media_types = target.gives if isinstance(target, Handler) else (JSON,)
    content = {media_type: {"schema": reply if media_type == JSON else FILE} for media_type in media_types}
    responses: Schema = {"200": {"description": "Done", "content": content}}
    if route.created:
        responses["201"] = {"description": "Created", "content": content}
    return responses | {"default": {"$ref": "#/components/responses/Error"}}


def _error_codes() -> str:
    kinds: list[type[Refusal]] = [Refusal, *Refusal.__subclasses__()]
    return ", ".join(sorted({f"{kind.status} {kind.code}" for kind in kinds}))


def _used(parts: Iterable[object], schemas: Schema, found: set[str]) -> set[str]:
    """Find the names of the schemas that these parts refer to, directly or not."""
    for part in parts:
        if isinstance(part, dict | list):
            _used(part.values() if isinstance(part, dict) else part, schemas, found)
        elif isinstance(part, str) and part.startswith(SCHEMAS):
            name = part.removeprefix(SCHEMAS)
            if name not in found:
                found.add(name)
                _used([schemas[name]], schemas, found)
    return found
