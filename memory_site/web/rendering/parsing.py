"""Parsing GitHub's Markdown and wikilinks into tokens, within limits on time and memory."""

import re
import time
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from documents.markdown.mentions import WIKILINK
from documents.markdown.structure import LINE_BREAK

PART_CHARACTERS = 100_000
MAX_NESTING = 60
_MAX_TOKENS = 100_000  # Short rows under a wide table header make far more cells than there are characters.
_MAX_CPU_SECONDS = 1.5

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_HARMLESS = re.compile(r"https?:|mailto:|data:image/(?:png|gif|jpeg|webp);", re.IGNORECASE)


class TooComplex(Exception):
    pass


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Allow only harmless schemes. A link that fails this check stays text."""
        return not _SCHEME.match(url) or bool(_HARMLESS.match(url))


def parse_part(content: str, start: int) -> tuple[list[Token], int]:
    """Return the tokens of one page's worth of text, and the offset at which the next page starts."""
    text = content[start : start + PART_CHARACTERS]
    tokens = _PARSER.parse(text, {"deadline": time.thread_time() + _MAX_CPU_SECONDS})
    if start + len(text) == len(content):
        return tokens, len(content)
    # The last block may be cut off, so it opens the next page.
    blocks = [(index, token.map[0]) for index, token in enumerate(tokens) if token.level == 0 and token.map]
    if len(blocks) < 3:
        return tokens, start + len(text)
    index, line = blocks[-1]
    return tokens[:index], start + next(islice(LINE_BREAK.finditer(text), line - 1, None)).end()


def parse_said(text: str, *, is_typed: bool) -> list[Token]:
    """Parse a turn of a session. What a person has typed often holds pasted logs and code, so it gets only
    the marks that those seldom have, and keeps its lines, indentation, bullets and underscores."""
    parser = _TYPED_PARSER if is_typed else _REPLY_PARSER
    tokens = parser.parse(text, {"deadline": time.thread_time() + _MAX_CPU_SECONDS})
    for token in (child for block in tokens for child in block.children or () if is_typed):
        if token.tag in ("em", "strong") and token.markup != "**":
            token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
    return tokens


def _within_bounds(state: StateBlock | StateInline, *_: object) -> bool:
    # At its own nesting limit the parser would drop text without a word.
    too_deep = isinstance(state, StateBlock) and state.level >= MAX_NESTING
    if too_deep or len(state.tokens) > _MAX_TOKENS or time.thread_time() > state.env["deadline"]:
        raise TooComplex
    return False


def _wikilink(state: StateInline, silent: bool) -> bool:
    start = state.pos + state.src.startswith("!", state.pos)  # An embed is shown as a link.
    found = WIKILINK.match(state.src, start, state.posMax)
    if not found or state.linkLevel or state.src.startswith("(", found.end()):
        return False
    if not silent:
        state.push("wikilink", "a", 0).content = found[1]
    state.pos = found.end()
    return True


def _bounded_parser(preset: str, rules: list[str]) -> _Parser:
    parser = _Parser(preset, {"html": False, "maxNesting": MAX_NESTING + 4})
    parser.enable(rules)
    parser.block.ruler.before("table", "bounds", _within_bounds)
    parser.inline.ruler.before("text", "bounds", _within_bounds)
    return parser


_PARSER = _bounded_parser("commonmark", ["table", "strikethrough"])
# Footnotes stay where they were written, so that none is lost when a long document is shown in parts.
_PARSER.use(footnote_plugin, inline=False, move_to_end=False)
_PARSER.inline.ruler.before("link", "wikilink", _wikilink)
# A line like `[INFO]: started` would be a link's definition, and so would not be shown.
_REPLY_PARSER = _bounded_parser("commonmark", ["table", "strikethrough"]).disable("reference")
_TYPED_PARSER = _bounded_parser("zero", ["table", "fence", "heading", "backticks", "emphasis"])
