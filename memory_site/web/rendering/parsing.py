"""Parsing Markdown into tokens, within limits on time and memory."""

import re
from collections.abc import Iterator
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from documents.markdown.outlines import indented_bullets
from documents.markdown.structure import LINE_BREAK
from memory_site.web.rendering.blocks import github_blocks, obsidian_blocks
from memory_site.web.rendering.bounds import (
    MAX_NESTING,
    MAX_TOKENS,
    PART_CHARACTERS,
    TooComplex,
    deadline,
    is_past,
)
from memory_site.web.rendering.html_tags import allowed_html
from memory_site.web.rendering.inlines import obsidian_inlines, wikilink

SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_HARMLESS = re.compile(r"https?:|mailto:|data:image/(?:png|gif|jpeg|webp|avif|svg\+xml)[;,]", re.IGNORECASE)
_OF_AN_APP = re.compile(r"[a-z][a-z0-9+.-]*://|(?:command|geo|message|sms|tel|vscode):", re.IGNORECASE)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Tell an address from what only looks like one, such as `<xs:element>`, which stays text."""
        return not SCHEME.match(url) or bool(_HARMLESS.match(url) or _OF_AN_APP.match(url))


def parse_note(text: str, *, until: float) -> list[Token]:
    return _PARSER.parse(text, {"deadline": until})


def parse_part(content: str, start: int) -> tuple[list[Token], int]:
    """Return the tokens of one page's worth of text, and the offset at which the next page starts."""
    text = content[start : start + PART_CHARACTERS]
    tokens = parse_note(text, until=deadline())
    if start + len(text) == len(content):
        return tokens, len(content)
    # The last block may be cut off, so it opens the next page.
    blocks = [(index, token.map[0]) for index, token in enumerate(tokens) if token.level == 0 and token.map]
    if len(blocks) < 3:
        return tokens, start + len(text)
    index, line = blocks[-1]
    return tokens[:index], start + next(islice(LINE_BREAK.finditer(text), line - 1, None)).end()


def parse_property(text: str, *, until: float) -> list[Token]:
    """Parse a value of the front matter, in which only links have a meaning."""
    try:
        return _PROPERTY_PARSER.parseInline(text, {"deadline": until})
    except TooComplex:
        return [Token("text", "", 0, content=text)]


def parse_said(text: str, *, is_typed: bool) -> list[Token]:
    """Parse a turn of a session. What a person has typed often holds pasted logs and code, so it gets only
    the marks that those seldom have, and keeps its lines, indentation, bullets and underscores."""
    parser = _TYPED_PARSER if is_typed else _REPLY_PARSER
    tokens = parser.parse(text, {"deadline": deadline()})
    for token in (child for block in tokens for child in block.children or () if is_typed):
        if token.tag in ("em", "strong") and token.markup != "**":
            token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
    return tokens


def walk(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from walk(token.children or [])


def _within_bounds(state: StateBlock | StateInline, *_: object) -> bool:
    # At its own nesting limit the parser would drop text without a word.
    too_deep = isinstance(state, StateBlock) and state.level >= MAX_NESTING
    if too_deep or len(state.tokens) > MAX_TOKENS or is_past(state.env["deadline"]):
        raise TooComplex
    return False


def _bounded_parser(preset: str, rules: list[str]) -> _Parser:
    parser = _Parser(preset, {"html": False, "maxNesting": MAX_NESTING + 4})
    parser.enable(rules)
    parser.block.ruler.before("table", "bounds", _within_bounds)
    parser.inline.ruler.before("text", "bounds", _within_bounds)
    return parser


_PARSER = _bounded_parser("commonmark", ["table", "strikethrough"])
# Footnotes stay where they were written, so that none is lost when a long document is shown in parts.
_PARSER.use(footnote_plugin, inline=False, move_to_end=False)
_PARSER.use(indented_bullets)
_PARSER.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
_PARSER.use(github_blocks).use(obsidian_blocks).use(obsidian_inlines).use(allowed_html)
_PROPERTY_PARSER = _bounded_parser("zero", ["link"])
_PROPERTY_PARSER.inline.ruler.before("link", "wikilink", wikilink)
# A line like `[INFO]: started` would be a link's definition, and so would not be shown.
_REPLY_PARSER = _bounded_parser("commonmark", ["table", "strikethrough"]).disable("reference")
_REPLY_PARSER.use(github_blocks)
_TYPED_PARSER = _bounded_parser("zero", ["table", "fence", "heading", "backticks", "emphasis"])
