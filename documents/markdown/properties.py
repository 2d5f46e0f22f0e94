"""Reads Logseq's page properties, which are the `key:: value` lines that a note starts with."""

import re
from typing import Any

from base.errors import Refusal
from base.limits import MAX_METADATA_BYTES
from base.metadata import check_metadata
from documents.markdown.front_matter import plain_value

PROPERTY = re.compile(r"^[ \t]*+(\w[\w./-]*+)::(?:[ \t]++([^\r\n]*+))?(?:\r?\n|\Z)", re.MULTILINE)

_BLOCK = re.compile(rf"\s*+(?:- )?((?:{PROPERTY.pattern.removeprefix('^')})++)")
_LISTS = ("tags", "alias", "aliases")
_NAME = re.compile(r"\[\[([^\[\]]++)\]\]|#([^\s,\[#]++)|([^\s,\[#](?:[^\s,\[]| (?!#))*+)")


def read_properties(content: str, start: int) -> dict[str, Any]:
    """Read the properties at `start`, which may be in a first bullet. Past metadata's limit, none count."""
    if not (block := _BLOCK.match(content, start, start + 2 * MAX_METADATA_BYTES)):
        return {}
    try:
        return check_metadata({key: _value(key, text.strip()) for key, text in PROPERTY.findall(block[1])})
    except Refusal:
        return {}


def _value(key: str, text: str) -> Any:
    if key in _LISTS:
        return ["".join(groups).strip() for groups in _NAME.findall(text)]
    return plain_value(text)
