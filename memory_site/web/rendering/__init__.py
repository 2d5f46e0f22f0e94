"""Rendering Markdown as safe HTML that reads as it does in Obsidian and on GitHub.

`parsing` makes tokens of a text, with the rules in `inlines`, `blocks` and `html_tags`. `formatting` writes
them as HTML, and `sanitising` checks the result.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString
from markdown_it.token import Token

from base.paths import ROOT
from documents.markdown.front_matter import read_front_matter
from documents.markdown.structure import LINE_BREAK
from documents.markdown.titles import plain_text
from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.bounds import PART_CHARACTERS, Allowance, TooComplex
from memory_site.web.rendering.elements import Heading
from memory_site.web.rendering.embeds import Embeds, heading_text
from memory_site.web.rendering.formatting import HtmlWriter, Surroundings
from memory_site.web.rendering.links import NoteLinks, anchor_of
from memory_site.web.rendering.parsing import parse_part, parse_said
from memory_site.web.rendering.properties import property_tokens, text_start, unread_front_matter
from memory_site.web.rendering.sanitising import sanitised
from search.querying.snippets import highlights

# These read what `HtmlWriter` has written, in which every other angle bracket is escaped.
_TEXT = re.compile(r"(?<=>)[^<]+")
_HEADING = re.compile(r"<(h\d) [^>]*>")


@dataclass(frozen=True)
class Rendered:
    html: SafeString
    next_offset: int | None  # A long note is shown in parts.
    title: SafeString  # Empty unless the note opens with its title, which is then left out of `html`.
    properties: list[tuple[str, SafeString]]
    outline: list[Heading] = field(default_factory=list)
    withheld_images: int = 0


def render_markdown(
    visit: Visit,
    content: str,
    *,
    path: str = ROOT,
    title: str = "",
    properties: Sequence[tuple[str, Any]] = (),
    offset: int = 0,
    images: bool = False,
    notices: Mapping[int, str] | None = None,
) -> Rendered:
    """Render the part of a note that starts at `offset`, and its properties, with links resolved from `path`.

    Remote images are shown only with `images`. `notices` holds the HTML to put below headings, by where each
    heading starts in the content.
    """
    front_matter = read_front_matter(content)
    opening = unread_front_matter(content, front_matter, offset)
    shown_above = front_matter.values if opening else {}
    values = property_tokens(pair for pair in properties if pair not in shown_above.items())
    start = max(offset, text_start(content))
    if opening and start > offset + PART_CHARACTERS:
        body, end = list[Token](), offset + PART_CHARACTERS
    else:
        body, end = _parse_body(content, start, notices or {})
    heading, body = _split_title(body, "" if offset else title)

    everything = [*opening, *heading, *body, *(token for _, tokens in values for token in tokens)]
    embeds = Embeds(visit, path=path, content=content, images=images)
    around = embeds.surroundings(NoteLinks(visit, everything, source=path))
    only_links = replace(around, embed=None)
    try:
        written = HtmlWriter(body, around)
    except TooComplex:
        written = HtmlWriter(_as_plain_text(content[start:end]), Surroundings())
    return Rendered(
        sanitised(_line(opening, only_links) + written.html),
        end if end < len(content) else None,
        title=sanitised(_line(heading, around)),
        properties=[(name, sanitised(_line(tokens, only_links))) for name, tokens in values],
        outline=written.outline,
        withheld_images=embeds.media.withheld_images,
    )


def _parse_body(content: str, start: int, notices: Mapping[int, str]) -> tuple[list[Token], int]:
    try:
        tokens, end = parse_part(content, start)
    except TooComplex:
        return _as_plain_text(content[start : start + PART_CHARACTERS]), start + PART_CHARACTERS
    return _with_notices(tokens, content, start, notices), end


def _as_plain_text(text: str) -> list[Token]:
    note = "This is nested too deeply or is too intricate to format, so here is its text."
    html = format_html('<p class="muted">{}</p><pre class="plain">{}</pre>', note, text)
    return [Token("own_html", "", 0, content=html)]


def _split_title(tokens: list[Token], title: str) -> tuple[list[Token], list[Token]]:
    """Take an opening heading that repeats the title off the tokens, and return its words and the rest."""
    shown = [token for token in tokens if token.type != "comment"]
    heading = " ".join(shown[1].content.split()) if title and shown and shown[0].tag == "h1" else ""
    if heading and title in (heading, plain_text(heading)):
        anchor = Token("anchor", "span", 0, {"id": anchor_of(heading_text(shown[1]))})
        return [anchor, shown[1]], shown[3:]
    return [], shown


def _line(tokens: list[Token], around: Surroundings) -> str:
    """Write a title or a property, with an allowance of its own, so that the body cannot use it up."""
    try:
        return HtmlWriter(tokens, replace(around, allowance=Allowance())).html
    except TooComplex:
        return escape("".join(token.content for token in tokens))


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
        html = HtmlWriter(parse_said(text, is_typed=is_typed), Surroundings()).html
    except TooComplex:
        return format_html('<pre class="plain">{}</pre>', highlighted(text, query))
    html = _HEADING.sub(r"<\1>", html)  # Turns share a page, where their headings' anchors would clash.
    if query:
        html = _TEXT.sub(lambda found: highlighted(unescape(found[0]), query), html)
    return sanitised(html)


def highlighted(text: str, query: str) -> SafeString:
    """Escape a text, and mark the words in it that match a query."""
    if not query:
        return escape(text)
    pieces = highlights(text, query)
    return format_html_join(
        "", "{}", ([format_html("<mark>{}</mark>", piece) if hit else piece] for piece, hit in pieces)
    )
