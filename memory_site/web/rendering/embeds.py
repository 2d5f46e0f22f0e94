"""Showing one note inside another: all of it, the section under a heading, or one block."""

import re
from functools import partial

from django.utils.html import format_html
from django.utils.safestring import mark_safe
from markdown_it.token import Token

from base.paths import fold, path_key
from documents.markdown.mentions import Wikilink
from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.blocks import block_anchor
from memory_site.web.rendering.bounds import MAX_TOKENS, Allowance, TooComplex, is_past
from memory_site.web.rendering.formatting import HtmlWriter, Surroundings
from memory_site.web.rendering.links import NoteLinks, headings_in, label_of
from memory_site.web.rendering.media import Media
from memory_site.web.rendering.parsing import parse_note, walk
from memory_site.web.rendering.properties import text_start
from operations.documents.navigation import locate

MAX_EMBEDS = 50
MAX_EMBED_DEPTH = 4
MAX_EMBEDDED_CHARACTERS = 300_000

_TOO_MUCH = "This page embeds too much to show this here too."

Trail = tuple[tuple[str, str, str], ...]  # The key, heading and block of each embed around another.


class _NotShown(Exception):
    """Its message tells the reader why."""


class Embeds:
    """Writes the embeds of one page. They are read with the visitor's rights, and share the page's limits."""

    def __init__(self, visit: Visit, *, path: str, content: str, images: bool) -> None:
        self.media = Media(images=images)
        self._visit, self._allowance = visit, Allowance()
        self._key, self._content = path_key(path), content  # It may be a draft or an earlier version.
        self._parsed: dict[str, list[Token]] = {}
        self._count = self._read_characters = self._written_characters = self._written_tokens = 0

    def surroundings(self, links: NoteLinks, trail: Trail = ()) -> Surroundings:
        embed = partial(self._embed, links, trail or ((self._key, "", ""),))
        prefix = f"e{self._count}-" if trail else ""
        return Surroundings(links, self.media, self._allowance, embed, prefix)

    def _embed(self, links: NoteLinks, trail: Trail, place: Wikilink) -> str | None:
        if not (path := links.notes.get(place.target) if place.target else links.source):
            return None
        try:
            body = mark_safe(self._write(path, place, trail))
        except _NotShown as reason:
            body = format_html('<p class="muted">{}</p>', reason)
        address = links.link_to(place).attributes.get("href", "")
        title = format_html('<a class="embed-name" href="{}">{}</a>', address, label_of(place))
        return format_html('<div class="embed">{}{}</div>', title, body)

    def _write(self, path: str, place: Wikilink, trail: Trail) -> str:
        step = (path_key(path), _comparable(place.heading), place.block.lower())
        if step in trail:
            raise _NotShown("This is shown above already, because it embeds itself.")
        if len(trail) > MAX_EMBED_DEPTH:
            raise _NotShown(f"Embeds are shown only {MAX_EMBED_DEPTH} levels deep.")
        self._count += 1
        if self._count > MAX_EMBEDS or is_past(self._allowance.until):
            raise _NotShown(_TOO_MUCH)
        try:
            tokens = _part_of(self._tokens(path), place)
            self._count_written(tokens)
            links = NoteLinks(self._visit, tokens, source=path, is_embedded=True)
            html = HtmlWriter(tokens, self.surroundings(links, (*trail, step))).html
        except TooComplex:
            raise _NotShown("This is too intricate to show here.") from None
        if not html.strip():
            raise _NotShown("This has no text.")
        return html

    def _tokens(self, path: str) -> list[Token]:
        key = path_key(path)
        if key not in self._parsed:
            content = self._content if key == self._key else self._read(path)
            if len(content) > MAX_EMBEDDED_CHARACTERS:
                raise _NotShown("This note is too long to show here.")
            self._read_characters += len(content)
            if self._read_characters > MAX_EMBEDDED_CHARACTERS:
                raise _NotShown(_TOO_MUCH)
            self._parsed[key] = parse_note(content[text_start(content) :], until=self._allowance.until)
        return self._parsed[key]

    def _read(self, path: str) -> str:
        document = self._visit.look_up(locate, path=path).document
        if not document or document.trashed:
            raise _NotShown("This note has just been moved or deleted.")
        return document.content

    def _count_written(self, tokens: list[Token]) -> None:
        """A note is read once, but a page may embed it many times."""
        self._written_characters += sum(len(token.content) for token in tokens)
        self._written_tokens += sum(1 for _ in walk(tokens))
        if self._written_characters > MAX_EMBEDDED_CHARACTERS or self._written_tokens > MAX_TOKENS:
            raise _NotShown(_TOO_MUCH)


def heading_text(inline: Token) -> str:
    """Give a heading's words without their markup."""
    return "".join(token.content for token in inline.children or ()).strip()


def _part_of(tokens: list[Token], place: Wikilink) -> list[Token]:
    if place.block:
        return _block(tokens, place.block)
    for heading in headings_in(place):
        tokens = _section(tokens, heading)
    return tokens


def _section(tokens: list[Token], name: str) -> list[Token]:
    wanted = _comparable(name)
    starts = [index for index, token in enumerate(tokens) if token.type == "heading_open" and not token.level]
    matches = [
        start
        for start in starts
        if wanted in (_comparable(tokens[start + 1].content), _comparable(heading_text(tokens[start + 1])))
    ]
    if not matches:
        raise _NotShown(f"The note has no heading “{name}”.")
    # `C` and `C++` are alike without their punctuation.
    start = next((one for one in matches if fold(tokens[one + 1].content) == fold(name)), matches[0])
    ends = (other for other in starts if other > start and tokens[other].tag <= tokens[start].tag)
    return tokens[start : next(ends, len(tokens))]


def _block(tokens: list[Token], name: str) -> list[Token]:
    anchor = block_anchor(name)
    start = next((index for index, token in enumerate(tokens) if token.attrs.get("id") == anchor), None)
    if start is None:
        raise _NotShown(f"The note has no block ^{name}.")
    first = tokens[start]
    end = next(
        index
        for index in range(start, len(tokens))
        if tokens[index].level == first.level and tokens[index].nesting <= 0
    )
    block = tokens[start : end + 1]
    if first.type != "list_item_open":
        return block
    opening = (
        Token("list_open", "ol", 1, {"start": first.info}) if first.info else Token("list_open", "ul", 1)
    )
    return [opening, *block, opening.copy(type="list_close", nesting=-1)]


def _comparable(heading: str) -> str:
    """Obsidian leaves some punctuation out of a link to a heading, and GitHub joins its words with dashes."""
    return re.sub(r"[\W_]+", "", fold(heading)) or heading
