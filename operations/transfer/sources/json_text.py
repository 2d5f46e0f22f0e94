"""Parses JSON that people and merges have edited, so that each refusal can name its line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from base.errors import InvalidArgument

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_TRAILING_COMMA = re.compile(r",\s*([\]}]|\Z)")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


class _WithRepeatedKey(dict[str, Any]):
    """An object that has a key twice, as after a careless merge. A plain reader would drop one value."""

    repeated: str


def parse_json(text: str, *, first_line: int = 1) -> Any:
    if marker := _CONFLICT_MARKER.search(text):
        line = first_line - 1 + line_at(text, marker.start())
        raise InvalidArgument(f"Line {line} holds a merge conflict marker. Resolve the conflict first.")
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise InvalidArgument(
            f"Line {first_line - 1 + error.lineno} is not valid JSON ({_fault(error)})."
        ) from None
    except (ValueError, RecursionError):
        raise InvalidArgument(
            f"The JSON from line {first_line} on is too deep, or has too long a number."
        ) from None


def _fault(error: json.JSONDecodeError) -> str:
    """Name a trailing comma, where Python's parser only says what it expected after that."""
    text, position = error.doc, error.pos
    if error.msg.startswith("Expecting") and text[position : position + 1] in ("]", "}"):
        position = len(text[:position].rstrip()) - 1
    if (comma := _TRAILING_COMMA.match(text, position)) and (comma[1] or error.msg == "Extra data"):
        if (line := line_at(text, position)) != error.lineno:
            return f"a trailing comma at the end of line {line}"
        column = position - text.rfind("\n", 0, position)
        return f"a trailing comma, column {column}"
    return f"{error.msg}, column {error.colno}"


def split_lines(text: str) -> list[str]:
    """Split a text, and keep the line breaks. `splitlines` would cut at a U+2028 inside a string too."""
    return _LINE.findall(text)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank."""
    return ((n, line.rstrip("\r\n")) for n, line in enumerate(split_lines(text), 1) if line.strip())


def require_object(value: object) -> dict[str, Any]:
    if isinstance(value, _WithRepeatedKey):
        raise InvalidArgument(f"It has `{value.repeated[:80]}` twice. Keep one, or make two objects of it.")
    if not isinstance(value, dict):
        raise InvalidArgument("It is not a JSON object.")
    return value


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_of_key(text: str, key: str) -> int:
    found = re.search(rf'"{key}"\s*:', text)
    return line_at(text, found.start()) if found else 1


def lines_of_items(text: str, key: str) -> list[int]:
    """Find the line where each item of the list under `key` starts, in text that is valid JSON."""
    opening = re.search(rf'"{key}"\s*:\s*\[', text)
    return [line for line, _ in items_from(text, opening.end())] if opening else []


def items_from(text: str, end: int) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each item of the list that opens before `end`, as far as it is valid."""
    decoder, counted, line = json.JSONDecoder(), 0, 1
    with suppress(ValueError, RecursionError):  # The closing bracket is no value either.
        while gap := _BETWEEN_ITEMS.match(text, end):
            line += text.count("\n", counted, gap.end())
            counted = gap.end()
            _, end = decoder.raw_decode(text, counted)
            yield line, text[counted:end]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) == len(pairs):
        return value
    marked = _WithRepeatedKey(value)
    keys = sorted(key for key, _ in pairs)
    marked.repeated = next(key for key, following in pairwise(keys) if key == following)
    return marked
