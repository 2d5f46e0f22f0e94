"""Parses JSON that people and merges have edited, so that each refusal can name its line."""

import json
import re
from itertools import pairwise
from typing import Any

from base.errors import InvalidArgument

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})", re.MULTILINE)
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
            f"Line {first_line - 1 + error.lineno} is not valid JSON ({error.msg}, column {error.colno})."
        ) from None
    except (ValueError, RecursionError):
        raise InvalidArgument(
            f"The JSON from line {first_line} on is too deep, or has too long a number."
        ) from None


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
    if not (opening := re.search(rf'"{key}"\s*:\s*\[', text)):
        return []
    decoder, lines = json.JSONDecoder(), []
    counted, line, end = 0, 1, opening.end()
    while (gap := _BETWEEN_ITEMS.match(text, end)) and text[gap.end()] != "]":
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        lines.append(line)
        _, end = decoder.raw_decode(text, counted)
    return lines


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) == len(pairs):
        return value
    marked = _WithRepeatedKey(value)
    keys = sorted(key for key, _ in pairs)
    marked.repeated = next(key for key, following in pairwise(keys) if key == following)
    return marked
