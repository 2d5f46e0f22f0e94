"""Turns a JSON schema, or a reply that has none, into the entries of a record."""

from tests.releases.interface.record import entry

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def schema_entries(name, schema, document=None, *, required=False, is_reply=False, within=()):
    """`document` is where references point. `within` holds those followed so far, as one may be circular."""
    options = list(_options(schema, document, within))
    types = [option.get("type") for option, _ in options]
    enums = [_enum(option) for option, _ in options if option.get("type") != "null"]
    entries = {
        name: entry(
            types=set(types) if all(types) else None,
            values={value for enum in enums for value in enum} if all(enums) else None,
            required=required and not is_reply,
        )
    }
    for option, followed in options:
        parts = option.get("properties", {}) | {
            word: option[keyword]
            for word, keyword in (("[]", "items"), ("{}", "additionalProperties"))
            if isinstance(option.get(keyword), dict)
        }
        for word, part in parts.items():
            needed = word in option.get("required", ())
            entries |= schema_entries(
                f"{name} {word}", part, document, required=needed, is_reply=is_reply, within=followed
            )
    return entries


def reply_entries(name, *examples):
    """The fields and types that these values of one reply show."""
    entries = {name: entry(types={_TYPES.get(type(example), "null") for example in examples})}
    objects = [example for example in examples if isinstance(example, dict)]
    for field in {field for one in objects for field in one}:
        entries |= reply_entries(f"{name} {field}", *(one[field] for one in objects if field in one))
    if items := [item for example in examples if isinstance(example, list) for item in example]:
        entries |= reply_entries(f"{name} []", *items)
    return entries


def _options(schema, document, within):
    """Yield each plain schema that a value may match, with the references that led to it."""
    if (reference := schema.get("$ref")) in within:
        yield {}, within
    elif reference:
        target = document
        for key in reference.split("/")[1:]:
            target = target[key]
        yield from _options(target, document, (*within, reference))
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from _options(choice, document, within)
    elif isinstance(schema.get("type"), list):
        yield from ((schema | {"type": one}, within) for one in schema["type"])
    else:
        yield schema, within


def _enum(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")
