"""Limits the size of a reply by leaving things out. This is the last resort, after paging."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]

MAX_REPLY_CHARACTERS = 24_000
ROOM = MAX_REPLY_CHARACTERS - 800  # The rest is for `nextOffset` and the warnings about the cut.

_SMALLEST_USEFUL_ITEM = 200


def size_of(value: object) -> int:
    """Measure a value as JSON with spaces after commas and colons, as a client may write it out."""
    return len(json.dumps(value, ensure_ascii=False))


def fits(value: object) -> bool:
    return size_of(value) <= MAX_REPLY_CHARACTERS


def with_warning(reply: Json, warning: str) -> Json:
    return reply | {"warnings": [*reply.get("warnings", []), warning]}


def name_fields(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def clip_reply(reply: Json, room: int = ROOM) -> Json:
    """Shorten the largest fields until the reply fits, and say which they were."""
    clipped = _clip_object(reply, room)
    if not (names := [name for name in reply if clipped.get(name) != reply[name]]):
        return reply
    return with_warning(
        clipped,
        f"Too large for one reply, so part of {name_fields(names)} is left out. Do not write it back as the "
        "whole. Ask for less at a time, or use the REST API, which never cuts.",
    )


def bounded(reply: Json) -> Json:
    return reply if fits(reply) else clip_reply(reply)


def clip_text(text: str) -> str:
    if len(text) <= MAX_REPLY_CHARACTERS:
        return text
    return (
        f"{text[:ROOM]}\n\n[Cut after {ROOM:,} of {len(text):,} characters. Do not write this back as the "
        "whole. Ask for less at a time.]"
    )


def leading(value: Any, room: int) -> Any:
    """Take as many whole characters, items or entries from the start of a value as fit into `room`."""
    if isinstance(value, str):
        lengths = range(1, min(len(value), room) + 1)
        return value[: bisect_right(lengths, room, key=lambda length: size_of(value[:length]))]
    kept = []
    for item in value.items() if isinstance(value, dict) else value:
        room -= size_of(item) + len(", ")
        if room < 0:
            break
        kept.append(item)
    return type(value)(kept)


def clip(value: Any, room: int) -> Any:
    if not isinstance(value, str | list | dict) or size_of(value) <= room:
        return value
    if isinstance(value, dict):
        return _clip_object(value, room)
    kept = leading(value, room)
    if isinstance(value, list) and not kept and room >= _SMALLEST_USEFUL_ITEM:
        return [clip(value[0], room - len("[]"))]
    return kept


def _clip_object(value: Json, room: int) -> Json:
    """Shorten an object. Small fields stay whole, and the large ones share the room that is left."""
    spare = room - size_of(dict.fromkeys(value, 0))
    if spare < room // 2:
        kept: Json = leading(value, room)  # With this many keys, it is a mapping and not a record.
        return kept
    clipped = {}
    for done, name in enumerate(sorted(value, key=lambda name: size_of(value[name]))):
        clipped[name] = clip(value[name], spare // (len(value) - done))
        spare -= size_of(clipped[name])
    return {name: clipped[name] for name in value}
