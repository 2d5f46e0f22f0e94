"""Markdown as safe HTML that looks as it does on GitHub.

Python-Markdown renders: it anchors the headings, makes the outline, highlights code and writes the HTML. Its
own parser predates CommonMark, and breaks lists that are nested by two spaces or follow a paragraph. So the
tree comes from the CommonMark parser that the store uses too. HTML in a note is shown as text.
"""

import html
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ElementTree

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown import Markdown
from markdown.blockparser import BlockParser
from markdown.extensions.toc import TocExtension

from base.paths import ROOT
from documents.markdown.front_matter import read_front_matter
from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.links import Links, anchor_of
from memory_site.web.rendering.parsing import PART_CHARACTERS, TooComplex, parse_part
from memory_site.web.rendering.tree import build_tree

_TAGS = "a blockquote br code div em h1 h2 h3 h4 h5 h6 hr img input li ol p pre s span strong sup table tbody td th thead tr ul"  # noqa: E501
_SANITISER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={
        "*": {"class", "id", "title", "tabindex"},
        "a": {"href", "rel"},
        "img": {"src", "alt", "loading"},
        "input": {"type", "checked", "disabled", "aria-label"},
        "ol": {"start"},
    },
    url_schemes={"http", "https", "mailto", "data"},
    link_rel=None,
)


class Heading(NamedTuple):
    depth: int
    anchor: str
    text: str


@dataclass(frozen=True)
class Rendered:
    html: SafeString
    next_offset: int | None  # A long note is shown in parts.
    outline: list[Heading] = field(default_factory=list)
    withheld_images: int = 0


def render_markdown(
    visit: Visit, content: str, *, path: str = ROOT, title: str = "", offset: int = 0, images: bool = False
) -> Rendered:
    """Links are resolved from `path`. An opening heading that repeats `title` is left out."""
    start = max(offset, read_front_matter(content).end)
    try:
        tokens, end = parse_part(content, start)
        if not offset and tokens and tokens[0].tag == "h1" and " ".join(tokens[1].content.split()) == title:
            tokens = tokens[3:]
        links = Links(visit, tokens, source=path, images=images)
        renderer = _renderer()
        renderer.parser = _Parsed(renderer, build_tree(tokens, links, renderer.htmlStash))
    except TooComplex:
        end = start + PART_CHARACTERS
        note = "This is nested too deeply or is too intricate to format, so here is its text."
        plain = format_html('<p class="muted">{}</p><pre class="plain">{}</pre>', note, content[start:end])
        return Rendered(plain, end if end < len(content) else None)
    return Rendered(
        mark_safe(_SANITISER.clean(renderer.convert(content[start:end]))),
        end if end < len(content) else None,
        list(_outline(getattr(renderer, "toc_tokens", []))),
        links.withheld_images,
    )


class _Parsed(BlockParser):
    """Stands in for Python-Markdown's parser."""

    def __init__(self, renderer: Markdown, root: Element) -> None:
        super().__init__(renderer)
        self.root = root

    def parseDocument(self, lines: Any) -> ElementTree:
        return ElementTree(self.root)


def _renderer() -> Markdown:
    seen: Counter[str] = Counter()

    def anchor(text: str, separator: str) -> str:
        name = anchor_of(text)
        seen[name] += 1
        return name if seen[name] == 1 else f"{name}-{seen[name] - 1}"

    renderer = Markdown(extensions=[TocExtension(slugify=anchor, marker="")], output_format="html")
    renderer.preprocessors.deregister("html_block")
    for step in ("inline", "prettify", "unescape"):
        renderer.treeprocessors.deregister(step)
    return renderer


def _outline(headings: list[dict[str, Any]], depth: int = 0) -> Iterator[Heading]:
    for heading in headings:
        yield Heading(depth, heading["id"], html.unescape(heading["name"]))
        if depth < 2:
            yield from _outline(heading["children"], depth + 1)
