"""Rendering Markdown as safe HTML that looks as it does on GitHub. HTML in a note is shown as text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import unescape

import nh3
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from markdown_it.token import Token

from base.paths import ROOT
from documents.markdown.front_matter import read_front_matter
from documents.markdown.structure import LINE_BREAK
from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.formatting import Heading, HtmlWriter
from memory_site.web.rendering.links import Links, NoteLinks
from memory_site.web.rendering.parsing import PART_CHARACTERS, TooComplex, parse_part, parse_said
from search.querying.snippets import highlights

_TAGS = "a blockquote br code div em h1 h2 h3 h4 h5 h6 hr img input li mark ol p pre s span strong sup table tbody td th thead tr ul"  # noqa: E501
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
# These read what `HtmlWriter` has written, in which every other angle bracket is escaped.
_TEXT = re.compile(r"(?<=>)[^<]+")
_HEADING = re.compile(r"<(h\d) [^>]*>")


@dataclass(frozen=True)
class Rendered:
    html: SafeString
    next_offset: int | None  # A long note is shown in parts.
    outline: list[Heading] = field(default_factory=list)
    withheld_images: int = 0


def render_markdown(
    visit: Visit,
    content: str,
    *,
    path: str = ROOT,
    title: str = "",
    offset: int = 0,
    images: bool = False,
    notices: Mapping[int, str] | None = None,
) -> Rendered:
    """Render the part of a note that starts at `offset`, with its links resolved from `path`.

    An opening heading that repeats `title` is left out. Remote images are shown only with `images`.
    `notices` holds the HTML to put below headings, by where each heading starts in the content.
    """
    start = max(offset, read_front_matter(content).end)
    try:
        tokens, end = parse_part(content, start)
        tokens = _with_notices(tokens, content, start, notices) if notices else tokens
        if not offset and tokens and tokens[0].tag == "h1" and " ".join(tokens[1].content.split()) == title:
            tokens = tokens[3:]
        links = NoteLinks(visit, tokens, source=path, images=images)
        written = HtmlWriter(tokens, links)
    except TooComplex:
        end = start + PART_CHARACTERS
        note = "This is nested too deeply or is too intricate to format, so here is its text."
        plain = format_html('<p class="muted">{}</p><pre class="plain">{}</pre>', note, content[start:end])
        return Rendered(plain, end if end < len(content) else None)
    html = mark_safe(_SANITISER.clean(written.html))
    return Rendered(html, end if end < len(content) else None, written.outline, links.withheld_images)


def _with_notices(tokens: list[Token], content: str, start: int, notices: Mapping[int, str]) -> list[Token]:
    by_line = {
        len(LINE_BREAK.findall(content, start, place)): html
        for place, html in notices.items()
        if place >= start
    }
    result = list(tokens)
    for index, token in reversed(list(enumerate(tokens))):
        if token.type == "heading_open" and token.map and token.map[0] in by_line:
            result.insert(index + 3, Token("own_html", "", 0, content=by_line[token.map[0]]))
    return result


def render_said(text: str, *, is_typed: bool, query: str = "") -> SafeString:
    """Render what a person has typed or an agent has said in a session, with a query's words marked."""
    try:
        html = HtmlWriter(parse_said(text, is_typed=is_typed), Links()).html
    except TooComplex:
        return format_html('<pre class="plain">{}</pre>', highlighted(text, query))
    html = _HEADING.sub(r"<\1>", html)  # Turns share a page, where their headings' anchors would clash.
    if query:
        html = _TEXT.sub(lambda found: highlighted(unescape(found[0]), query), html)
    return mark_safe(_SANITISER.clean(html))


def highlighted(text: str, query: str) -> SafeString:
    """Escape a text, and mark the words in it that match a query."""
    if not query:
        return escape(text)
    pieces = highlights(text, query)
    return format_html_join(
        "", "{}", ([format_html("<mark>{}</mark>", piece) if hit else piece] for piece, hit in pieces)
    )
