"""Parses where a note's front matter, headings and prose lie, as positions in its untouched text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from documents.markdown.front_matter import FrontMatter, read_front_matter
from documents.markdown.outlines import indented_bullets
from documents.markdown.properties import read_properties

LINE_BREAK = re.compile(r"\r\n|\r|\n")

_MAX_NESTING = 64  # Each level of a list takes two. The parser skips what lies deeper.
_CODE_INDENT = re.compile(r" {0,3}\t| {4}")

# Only the blocks are needed, and the inline rules would take most of the time.
BLOCK_PARSER = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).use(indented_bullets)
BLOCK_PARSER.use(footnote_plugin, inline=False, move_to_end=False).disable(["inline", "text_join"])


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    start: int
    body_start: int


class Definition(NamedTuple):
    """The lines of a definition like `[plan]: plans/launch.md`, or of a footnote."""

    label: str  # A footnote's starts with `^`.
    address: str  # A footnote has none.
    start: int
    end: int


class Fence(NamedTuple):
    """A fenced block of code."""

    language: str
    start: int
    end: int


@dataclass(frozen=True)
class Structure:
    content: str
    front_matter: FrontMatter
    fields: dict[str, Any]  # The front matter's values, and the `key:: value` lines that open the text.
    headings: list[Heading]
    items: list[tuple[int, int]]  # Where each unindented item of a top-level list starts and ends.
    prose: list[str]  # The text of each paragraph, list item and heading: all but code and HTML blocks.
    lead: list[str]  # The paragraphs and list items above the first `# ` heading, apart from quoted ones.
    html: list[str]  # The text of each HTML block.
    fences: list[Fence]
    definitions: list[Definition]

    def section_end(self, heading: Heading) -> int:
        """Find where a heading's section ends, which is at the next heading of its level or above."""
        later = (h for h in self.headings if h.start > heading.start and h.level <= heading.level)
        return next((other.start for other in later), len(self.content))


_KEPT: ContextVar[dict[str, Structure] | None] = ContextVar("kept structures", default=None)


@contextmanager
def keeping_structures() -> Iterator[None]:
    """Parse each text only once in this block, so that a call can do its parsing before it takes a lock."""
    outer = _KEPT.set({})
    try:
        yield
    finally:
        _KEPT.reset(outer)


def read_structure(content: str) -> Structure:
    if (kept := _KEPT.get()) is None:
        return _parse(content)
    if content not in kept:
        kept[content] = _parse(content)
    return kept[content]


def _parse(content: str) -> Structure:
    front_matter = read_front_matter(content)
    start = front_matter.end
    line_starts = [start, *(found.end() for found in LINE_BREAK.finditer(content, start)), len(content)]
    found: dict[str, Any] = {}
    tokens = BLOCK_PARSER.parse(content[start:], found)

    def span(lines: list[int]) -> tuple[int, int]:
        return line_starts[lines[0]], line_starts[lines[1]]

    items = [span(one.map) for one in tokens if one.type == "list_item_open" and one.level == 1 and one.map]
    references = found.get("references", {})
    structure = Structure(
        content=content,
        front_matter=front_matter,
        fields=read_properties(content, start) | front_matter.values,
        headings=[
            Heading(int(token.tag[1]), " ".join(text.content.split()), *span(token.map))
            for token, text in pairwise(tokens)
            if token.type == "heading_open" and token.level == 0 and token.map
        ],
        items=[item for item in items if not _CODE_INDENT.match(content, item[0])],
        prose=[token.content for token in tokens if token.type == "inline"],
        lead=list(_lead(tokens)),
        html=[token.content for token in tokens if token.type == "html_block"],
        fences=[Fence(one.info.strip(), *span(one.map)) for one in tokens if one.type == "fence" and one.map],
        definitions=[
            *(Definition(label, one["href"], *span(one["map"])) for label, one in references.items()),
            *(
                Definition("^" + token.meta["label"], "", *span(token.map))
                for token in tokens
                if token.type == "footnote_reference_open" and token.map
            ),
        ],
    )
    while tokens:  # Freeing a million at once would stop every other thread for a tenth of a second.
        del tokens[-1000:]
    return structure


def _lead(tokens: list[Token]) -> Iterator[str]:
    is_quoted = False
    for token, text in pairwise(tokens):
        if token.level == 0:
            if token.type == "heading_open" and token.tag == "h1":
                return
            is_quoted = token.type == "blockquote_open"
        if token.type == "paragraph_open" and not is_quoted:
            yield text.content
