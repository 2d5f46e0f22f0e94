"""Turning a note's properties, and front matter that could not be read, into tokens with live links."""

import json
import re
from collections.abc import Iterable
from typing import Any

from markdown_it.token import Token

from documents.markdown.front_matter import FrontMatter, read_front_matter
from documents.markdown.properties import PROPERTY, read_properties
from memory_site.web.rendering.bounds import PART_CHARACTERS, deadline
from memory_site.web.rendering.parsing import parse_property

_BETWEEN_RULES = re.compile(r"\A\ufeff?---[ \t]*\r?\n|(?:\A|(?<=\n))(?:---|\.\.\.)[ \t]*\r?\n?\Z")
_HEADING = re.compile(r"^#{1,6} .*\n\r?$", re.MULTILINE)  # YAML takes it for a comment.


def property_tokens(properties: Iterable[tuple[str, Any]]) -> list[tuple[str, list[Token]]]:
    until = deadline()
    return [(name, parse_property(_as_text(value), until=until)) for name, value in properties]


def text_start(content: str) -> int:
    """Find where a note's text starts, after its front matter and Logseq's `key:: value` lines."""
    start = read_front_matter(content).end
    if read_properties(content, start):
        while line := PROPERTY.match(content, start):
            start = line.end()
    return start


def unread_front_matter(content: str, front_matter: FrontMatter, offset: int) -> list[Token]:
    """Show as text what is between the opening rules, unless the properties already say all of it."""
    text = _BETWEEN_RULES.sub("", content[offset : min(front_matter.end, offset + PART_CHARACTERS)])
    is_all_read = front_matter.values and not front_matter.problem and not _HEADING.search(text)
    if is_all_read or not text.strip("\ufeff \t\r\n"):
        return []
    caption = front_matter.problem or "Front matter"
    return [
        Token("paragraph_open", "p", 1, {"class": "caption"}),
        Token("text", "", 0, content=caption),
        Token("paragraph_close", "p", -1),
        Token("front_matter_open", "pre", 1, {"class": "plain"}),
        *parse_property(text, until=deadline()),
        Token("front_matter_close", "pre", -1),
    ]


def _as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case [[str(name)]]:  # This is how YAML reads a `[[link]]` without quotes.
            return f"[[{name}]]"
        case list():
            return ", ".join(map(_as_text, value))
        case dict():
            return "{" + ", ".join(f"{name}: {_as_text(part)}" for name, part in value.items()) + "}"
        case str():
            return value
    return json.dumps(value)
