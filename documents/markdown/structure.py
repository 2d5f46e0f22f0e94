"""Parses where a note's front matter, headings and prose lie, as positions in its untouched text."""

import re
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from documents.markdown.front_matter import FrontMatter, read_front_matter

LINE_BREAK = re.compile(r"\r\n|\r|\n")

# Only the blocks are needed, and the inline rules would take most of the time.
BLOCK_PARSER = MarkdownIt("commonmark").disable(["inline", "text_join"])


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    start: int
    body_start: int


@dataclass(frozen=True)
class Structure:
    content: str
    front_matter: FrontMatter
    headings: list[Heading]
    items: list[tuple[int, int]]  # Where each item of a top-level list starts and ends.
    prose: list[str]  # The text of each paragraph, list item and heading: all but code and HTML blocks.
    references: list[str]  # The addresses in definitions like `[plan]: plans/launch.md`.

    def section_end(self, heading: Heading) -> int:
        """Find where a heading's section ends, which is at the next heading of its level or above."""
        later = (h for h in self.headings if h.start > heading.start and h.level <= heading.level)
        return next((other.start for other in later), len(self.content))


def read_structure(content: str) -> Structure:
    front_matter = read_front_matter(content)
    start = front_matter.end
    line_starts = [start, *(found.end() for found in LINE_BREAK.finditer(content, start)), len(content)]
    definitions: dict[str, dict[str, dict[str, str]]] = {}
    tokens = BLOCK_PARSER.parse(content[start:], definitions)
    headings = [
        Heading(int(token.tag[1]), " ".join(text.content.split()), *(line_starts[n] for n in token.map))
        for token, text in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    return Structure(
        content=content,
        front_matter=front_matter,
        headings=headings,
        items=[
            (line_starts[token.map[0]], line_starts[token.map[1]])
            for token in tokens
            if token.type == "list_item_open" and token.level == 1 and token.map
        ],
        prose=[token.content for token in tokens if token.type == "inline"],
        references=[reference["href"] for reference in definitions.get("references", {}).values()],
    )
