"""Cleans and checks tags and metadata, which documents and entries both carry."""

import json
import math
import re
from collections.abc import Iterable
from itertools import count
from typing import Any

from base.errors import InvalidArgument, TooLarge
from base.limits import KIB, MAX_METADATA_BYTES, MAX_METADATA_LEVELS, MAX_TAG_CHARACTERS, MAX_TAGS
from base.paths import fold

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_COLLECTIONS = (dict, list)


def clean_tags(tags: Iterable[str]) -> list[str]:
    """Drop a leading `#`, blank tags and repeats. Tags that differ only in case are one tag."""
    cleaned: dict[str, str] = {}
    for tag in tags:
        if tag := " ".join(tag.strip().lstrip("#").split()):
            cleaned.setdefault(fold(tag), tag)
        if len(tag) > MAX_TAG_CHARACTERS:
            raise InvalidArgument(f"A tag may have {MAX_TAG_CHARACTERS} characters; one has {len(tag):,}.")
        if len(cleaned) > MAX_TAGS:
            raise InvalidArgument(f"There may be {MAX_TAGS} tags at most. Leave some out.")
    return list(cleaned.values())


def check_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    check_storable(metadata, name="Metadata", levels=MAX_METADATA_LEVELS)
    if len(json.dumps(metadata, ensure_ascii=False, separators=(",", ":")).encode()) > MAX_METADATA_BYTES:
        raise TooLarge(f"Metadata may take {MAX_METADATA_BYTES // KIB} KiB. Put long text in the content.")
    return metadata


def check_storable(value: object, *, name: str, levels: int) -> None:
    """Refuse NUL, lone surrogates, NaN, infinity and deep nesting, which break databases or JSON readers."""
    level = [value]
    for depth in count():
        below: list[object] = []
        for part in level:
            if isinstance(part, _COLLECTIONS):
                if depth >= levels:
                    raise InvalidArgument(f"{name} may be nested {levels} levels deep at most.")
                below += part
                below += part.values() if isinstance(part, dict) else ()
            elif isinstance(part, str) and (found := _UNSTORABLE.search(part)):
                what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
                raise InvalidArgument(f"{name} holds {what}, which cannot be stored. Send plain text.")
            elif isinstance(part, float) and not math.isfinite(part):
                raise InvalidArgument(f"{name} holds {part}, which JSON cannot carry.")
        if not (level := below):
            return
