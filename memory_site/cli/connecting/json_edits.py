"""Sets one value in a JSON text and leaves every other character alone, comments included."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str
    key_start: int
    start: int
    end: int


def parse(text: str, *, comments: bool) -> Any:
    return json.loads(_plain(text) if comments else text)


def set_value(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value at `keys`. `text` must parse, and hold objects all along `keys` as far as they exist."""
    plain = _plain(text)
    start = plain.index("{")
    for depth, key in enumerate(keys, 1):
        members = list(_members(plain, start))
        # Of a key that is there twice, the last counts.
        if not (found := next((member for member in reversed(members) if member.key == key), None)):
            nested = reduce(lambda inner, name: {name: inner}, reversed(keys[depth:]), value)
            return _add(text, plain, start, members, key, nested)
        start = found.start
    assert found
    return text[: found.start] + _dump(value, text, _margin(plain, found.key_start)) + text[found.end :]


def _plain(text: str) -> str:
    """Turn comments and trailing commas into spaces, so that every position stays."""
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[1]) if match[1] else match[0], text)


def _members(plain: str, start: int) -> Iterator[_Member]:
    end = start + 1
    while plain[key_start := _next_word(plain, end)] != "}":
        key, key_end = _decode(plain, key_start)
        _, end = _decode(plain, value_start := _next_word(plain, key_end))
        yield _Member(key, key_start, value_start, end)


def _add(text: str, plain: str, start: int, members: list[_Member], key: str, value: object) -> str:
    last = members[-1].end if members else start + 1
    closing = _next_word(plain, last)
    outer = _margin(plain, start)
    margin = _margin(plain, members[-1].key_start) if members else outer + _indent(text)
    needs_comma = members and "," not in _blank(_COMMENT, text[last:closing])
    remarks = text[last:closing].rstrip()  # A comment stays on the line that it is about.
    ending = text[last + len(remarks) : closing]
    addition = f"{_newline(text)}{margin}{json.dumps(key)}: {_dump(value, text, margin)}"
    addition += ending if "\n" in ending else _newline(text) + outer
    return text[:last] + ("," if needs_comma else "") + remarks + addition + text[closing:]


def _dump(value: object, text: str, margin: str) -> str:
    return json.dumps(value, indent=_indent(text), ensure_ascii=False).replace("\n", _newline(text) + margin)


def _next_word(plain: str, position: int) -> int:
    separators = _SEPARATORS.match(plain, position)
    return separators.end() if separators else position


def _margin(plain: str, position: int) -> str:
    line = plain[plain.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip(" \t"))


def _indent(text: str) -> str:
    return found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
