"""Reads a note's YAML front matter, keeping each value as its author wrote it.

A YAML loader would turn `1.10`, `NO` and `01234` into 1.1, false and 668, and would expand aliases without
bound. So the parser's events are assembled here, and a value is text unless it reads back unchanged.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from base.errors import Refusal
from base.limits import KIB, MAX_METADATA_BYTES, MAX_METADATA_LEVELS
from base.metadata import check_metadata

TEMPLATE_WARNING = "The front matter is a template's. Fields with a placeholder like {{date}} were not read."

_OPENING = re.compile(r"\ufeff?---[ \t]*(?=\r?\n)")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_FIRST_KEY = re.compile(r"^[^\s#:][^\n:]*:(\s|$)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*+\}\}|<%(?:[^<%]|<(?!%)|%(?!>))*+%>")
_TAGS_FIELD = re.compile(r"^tags:[^\n]*+(?:\n[ \t-][^\n]*+)*+", re.MULTILINE)
_HASHTAGS = re.compile(
    r"^(tags:|[ \t]*+-)[ \t]++\[?((?:#[^\s,#\[\]]++[ \t,]*+)++)\]?[ \t]*+(?=\r?$)", re.MULTILINE
)
_STAND_IN = "\ue000"  # A character for private use, which YAML takes as a letter.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?[0-9]{1,15}\.[0-9]{1,15}")
_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "~": None, "": None}
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True)
class FrontMatter:
    end: int  # Where the body starts.
    values: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None


def read_front_matter(content: str) -> FrontMatter:
    """Read the front matter, if any. Invalid YAML is reported in `problem`, and raises nothing."""
    absent = FrontMatter(end=int(content.startswith("\ufeff")))
    opening = _OPENING.match(content)
    if not (opening and (closing := _CLOSING.search(content, opening.end()))):
        return absent
    text = content[opening.end() : closing.start() + 1]
    try:
        return FrontMatter(closing.end(), _load(text))
    except ValueError as error:
        if _PLACEHOLDER.search(text[:MAX_METADATA_BYTES]) and _FIRST_KEY.search(text[:MAX_METADATA_BYTES]):
            with suppress(ValueError):
                return FrontMatter(closing.end(), _load_template(text), TEMPLATE_WARNING)
            return FrontMatter(closing.end(), problem=TEMPLATE_WARNING)
        if not _FIRST_KEY.search(text[:MAX_METADATA_BYTES]):
            return absent  # Prose between two rules.
        return FrontMatter(closing.end(), problem=f"The front matter was kept as text but not read: {error}.")


def _load(text: str) -> dict[str, Any]:
    if len(text) > MAX_METADATA_BYTES:
        raise ValueError(f"it is over {MAX_METADATA_BYTES // KIB} KiB")
    try:
        values = _Assembler(yaml.parse(_TAGS_FIELD.sub(_quote_hashtags, text), Loader=_LOADER)).document()
        if not isinstance(values, dict):
            raise ValueError("it does not consist of `key: value` lines")
        return check_metadata(values)
    except yaml.MarkedYAMLError as error:
        line = f" in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"invalid YAML{line} ({error.problem})") from None
    except yaml.YAMLError:
        raise ValueError("it holds a character that YAML does not allow") from None
    except Refusal as refusal:
        raise ValueError(refusal.message.rstrip(".")) from None


def _quote_hashtags(field: re.Match[str]) -> str:
    """Quote `tags: #ops #db`, which YAML takes for a comment. It is one only if a value stands below it."""
    first, _, below = field[0].partition("\n")
    start = len(first) if below.strip() else 0

    def quote(line: re.Match[str]) -> str:
        return f"{line[1]} {json.dumps(','.join(line[2].replace(',', ' ').split()), ensure_ascii=False)}"

    return field[0][:start] + _HASHTAGS.sub(quote, field[0][start:])


def _load_template(text: str) -> dict[str, Any]:
    """Read the fields of a template that are filled in already, which are those without a placeholder."""
    lines = _PLACEHOLDER.sub(_STAND_IN, text).split("\n")
    values = _load("\n".join(line for line in lines if line.strip() != _STAND_IN))
    return {
        key: value
        for key, value in values.items()
        if _STAND_IN not in json.dumps([key, value], ensure_ascii=False)
    }


class _Assembler:
    """Builds values from the YAML parser's events, within the limits on metadata's size and depth."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def document(self) -> Any:
        nodes = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        values = [self._value(event, depth=0) for event in nodes]
        return values[0] if values else {}

    def _value(self, event: yaml.Event, depth: int) -> Any:
        anchor = getattr(event, "anchor", None) or ""
        if isinstance(event, yaml.AliasEvent):
            if anchor not in self._anchors:
                raise ValueError(f"*{anchor} refers to nothing")
            value, size = self._anchors[anchor]
            self._grow(size)
            return value
        size_before = self._size
        if isinstance(event, yaml.ScalarEvent):
            self._grow(len(event.value) + 1)
            value = event.value if event.style else plain_value(event.value)
        else:
            self._grow(1)
            value = self._collection(event, depth + 1)
        self._anchors[anchor] = value, self._size - size_before
        return value

    def _collection(self, start: yaml.Event, depth: int) -> list[Any] | dict[str, Any]:
        if depth > MAX_METADATA_LEVELS:
            raise ValueError(f"it is nested more than {MAX_METADATA_LEVELS} levels deep")
        items: list[Any] = []
        pairs: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if isinstance(start, yaml.SequenceStartEvent):
                items.append(self._value(event, depth))
            elif isinstance(event, yaml.ScalarEvent):
                self._grow(len(event.value))
                pairs[event.value] = self._value(next(self._events), depth)
            else:
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise ValueError(f"line {line} has a key that is not text")
        return items if isinstance(start, yaml.SequenceStartEvent) else pairs

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > MAX_METADATA_BYTES:
            raise ValueError(f"it expands to over {MAX_METADATA_BYTES // KIB} KiB")


def plain_value(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and repr(float(text)) == text:
        return float(text)
    return _WORDS.get(text, text)
