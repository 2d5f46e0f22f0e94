"""The parser's rules for the HTML in a note. An allowed tag becomes a token, and any other stays text.

No HTML is passed on as it was written: the writer makes each element anew, from its name and from the few
attributes that are kept here.
"""

import re
from html import unescape
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from documents.markdown.spans import HTML_COMMENT
from memory_site.web.rendering.blocks import INTERRUPTS

_SHOWN = """a abbr b bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption figure
h1 h2 h3 h4 h5 h6 hr i ins kbd li mark ol p pre q rp rt ruby s samp small span strong sub summary sup table
tbody td tfoot th thead time tr u ul var wbr"""
SHOWN_TAGS = frozenset(_SHOWN.split())
VOID_TAGS = frozenset({"br", "hr", "img", "wbr"})
# A tag of these kinds ends the one before it, so authors may leave out their closing tags.
SELF_ENDING_TAGS = frozenset({"dd", "dt", "li", "p", "td", "th", "tr"})
KEPT_ATTRIBUTES = frozenset({"colspan", "dir", "lang", "open", "reversed", "rowspan", "start", "title"})

_RENAMED = {"big": "span", "center": "div", "font": "span", "strike": "s", "tt": "code"}
_MEDIA = frozenset({"audio", "embed", "iframe", "img", "source", "video"})
_UNWRAPPED = frozenset({"article", "col", "colgroup", "picture", "section"})  # Only their content is shown.
_KNOWN = SHOWN_TAGS | _RENAMED.keys() | _MEDIA | _UNWRAPPED

_TAG = re.compile(r"""<(/?)([A-Za-z][A-Za-z0-9]*+)(\s(?:[^<>"']|"[^"]*+"|'[^']*+')*+)?/?>""")
_NAME = re.compile(r"</?([A-Za-z][A-Za-z0-9]*+)(?![^\s/>])")
_TAG_OR_COMMENT = re.compile(f"{HTML_COMMENT.pattern}|{_TAG.pattern}")
_CLOSING_TAG = re.compile(r"</([a-z][a-z0-9]*+)")
_ALIGNMENT = re.compile(r"text-align:\s*(\w+)")


class _Attributes(HTMLParser):
    def __init__(self, tag: str) -> None:
        super().__init__()
        self.values: dict[str, str] = {}
        self.feed(tag)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.values = {name: value or "" for name, value in reversed(attrs)}


def allowed_html(parser: MarkdownIt) -> None:
    parser.options["html"] = True
    parser.core.ruler.before("block", "closed_tags", _note_closed_tags)
    parser.block.ruler.at("html_block", _block, {"alt": INTERRUPTS})
    parser.inline.ruler.at("html_inline", _inline)
    parser.core.ruler.after("inline", "html_blocks", _split_blocks)


def without_tags(text: str) -> str:
    """Leave out the comments and the tags that a page would follow."""
    closed = set(_CLOSING_TAG.findall(text.lower()))
    return _TAG_OR_COMMENT.sub(lambda tag: tag[0] if tag[2] and not _token_for(tag, closed) else "", text)


def _note_closed_tags(state: StateCore) -> None:
    if not state.inlineMode:
        state.env["closed_tags"] = set(_CLOSING_TAG.findall(state.src.lower()))


def _block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    name = _NAME.match(state.src, start)
    if not name or name[1].lower() not in _KNOWN:
        return False
    tag = _TAG.match(state.src, start)
    return bool(tag and _token_for(tag, state.env["closed_tags"])) and html_block(
        state, line, end_line, silent
    )


def _inline(state: StateInline, silent: bool) -> bool:
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not (found and (token := _token_for(found, state.env["closed_tags"]))):
        return False
    if not silent:
        pushed = state.push(token.type, token.tag, 0)
        pushed.attrs, pushed.content, pushed.meta = token.attrs, token.content, token.meta
    state.pos = found.end()
    return True


def _split_blocks(state: StateCore) -> None:
    """Take each block of HTML apart. The text between two tags is Markdown, except in code."""
    for block in state.tokens:
        if block.type != "html_block":
            continue
        block.type, block.children = "inline", []
        position = open_code = 0
        for found in _TAG_OR_COMMENT.finditer(block.content):
            token = _token_for(found, state.env["closed_tags"]) if found[2] else Token("comment", "", 0)
            if token:
                block.children += _text(state, block.content[position : found.start()], open_code > 0)
                block.children.append(token)
                position = found.end()
                if token.tag in ("pre", "code"):
                    open_code += 1 if token.type == "html_open" else -1
        block.children += _text(state, block.content[position:], open_code > 0)


def _text(state: StateCore, text: str, is_code: bool) -> list[Token]:
    if is_code or not text.strip():
        return [Token("text", "", 0, content=unescape(text))]
    return state.md.inline.parse(re.sub(r"\s+", " ", text), state.md, state.env, [])


def _token_for(tag: re.Match[str], closed_tags: set[str]) -> Token | None:
    """Read a tag. It is text if it is not allowed, or is a placeholder as in `cp <source> <dir>`."""
    name = tag[2].lower()
    if name not in _KNOWN:
        return None
    shown = _RENAMED.get(name, name)
    if tag[1]:
        return Token("html_close", shown, 0)
    given = _Attributes(tag[0]).values if tag[3] else {}
    needs_no_end = name in SELF_ENDING_TAGS or name in ("br", "col", "hr", "wbr")
    if not (needs_no_end or name in closed_tags or any(given.values())):
        return None
    if name in _MEDIA and given.get("src", "").strip():
        sizes = {side: given[side] for side in ("width", "height") if side in given}
        meta = {"sizes": sizes, "is_picture": name == "img"}
        return Token("image", "", 0, {"src": given["src"].strip()}, content=given.get("alt", ""), meta=meta)
    if shown not in SHOWN_TAGS:
        return Token("comment", "", 0)
    return Token("html_open", shown, 0, dict(_kept(name, given)), meta={"is_empty": tag[0].endswith("/>")})


def _kept(tag: str, given: dict[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in given.items() if name in KEPT_ATTRIBUTES}
    styled = _ALIGNMENT.search(given.get("style", ""))
    alignment = "center" if tag == "center" else styled[1] if styled else given.get("align", "").lower()
    if alignment in ("center", "right"):
        kept["class"] = alignment
    if tag == "a" and "href" in given:
        kept["href"] = given["href"].strip()
    if anchor := given.get("id") or (tag == "a" and given.get("name")):
        kept["name"] = anchor
    return kept
