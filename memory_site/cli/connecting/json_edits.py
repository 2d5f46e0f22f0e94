"""Sets or removes one value in a JSON text and leaves every other character alone, comments included."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from memory_site.cli.connecting.parsing import plain_json, without_comments

Key = str | int  # A name in an object, or a place in a list.

_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: Key
    key_start: int
    start: int
    end: int


def set_value(text: str, keys: Sequence[Key], value: object) -> str:
    """Set the value at `keys`. A place past the end of a list adds to the list.

    `text` must parse, and hold objects and lists all along `keys` as far as they exist.
    """
    plain = plain_json(text)
    start = plain.index("{")
    for depth, key in enumerate(keys, 1):
        members = list(_members(plain, start))
        if not (found := _find(members, key)):
            nested = reduce(_wrap, reversed(keys[depth:]), value)
            return _add(text, plain, start, members, key, nested)
        start = found.start
    assert found
    return text[: found.start] + _dump(value, text, _margin(plain, found.key_start)) + text[found.end :]


def remove_value(text: str, keys: Sequence[Key]) -> str:
    """Remove the value at `keys`, which must be there, with its comma and the space before it."""
    plain = plain_json(text)
    start = plain.index("{")
    for key in keys:
        opening, members = start, list(_members(plain, start))
        found = _find(members, key)
        assert found
        start = found.start
    assert found
    before, after = text[: found.key_start], text[found.end :]
    next_word = _next_word(plain, found.end)
    if (comma := without_comments(text[found.end : next_word]).find(",")) >= 0:
        after = after[:comma] + after[comma + 1 :]
    elif len(members) > 1:
        previous = members[-2].end
        comma = previous + without_comments(before[previous:]).index(",")
        before = before[:comma] + before[comma + 1 :]
    kept = before.rstrip()
    if len(members) == 1 and len(kept) == opening + 1 and not text[found.end : next_word].strip():
        return kept + text[next_word:]
    # What follows on the same line must not become part of a comment on the line before.
    ends_in_comment = not without_comments(text[: len(kept)] + "x").endswith("x")
    return (before if ends_in_comment and not re.match(r"[ \t]*\r?\n", after) else kept) + after


def _find(members: list[_Member], key: Key) -> _Member | None:
    """Find a member. Of a name that is there twice, the last counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _wrap(inner: object, key: Key) -> object:
    return {key: inner} if isinstance(key, str) else [inner]


def _members(plain: str, start: int) -> Iterator[_Member]:
    end, place = start + 1, 0
    while plain[key_start := _next_word(plain, end)] not in "}]":
        key, key_end = _decode(plain, key_start) if plain[start] == "{" else (place, key_start)
        _, end = _decode(plain, value_start := _next_word(plain, key_end))
        yield _Member(key, key_start, value_start, end)
        place += 1


def _add(text: str, plain: str, start: int, members: list[_Member], key: Key, value: object) -> str:
    last = members[-1].end if members else start + 1
    closing = _next_word(plain, last)
    outer = _margin(plain, start)
    margin = _margin(plain, members[-1].key_start) if members else outer + _indent(text)
    has_comma = "," in without_comments(text[last:closing])
    remarks = text[last:closing].rstrip()  # A comment stays on the line that it is about.
    ending = text[last + len(remarks) : closing]
    name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    # The last member keeps or lacks its comma, and the bracket its place, so that removing this undoes it.
    addition = f"{_newline(text)}{margin}{name}{_dump(value, text, margin)}{',' * has_comma}"
    addition += ending if members or "\n" in ending else _newline(text) + outer
    return text[:last] + ("," if members and not has_comma else "") + remarks + addition + text[closing:]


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
