"""The parser's rules for what Obsidian adds inside a paragraph: wikilinks, embeds, tags, marks and math."""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

from documents.markdown.mentions import SPACED_LINK, WIKILINK
from documents.markdown.tags import TAG

COMMENT_ENDS = {"%%": "%%", "<!--": "-->"}

# Prices and shell variables stay text, as in `$5 or $6` and `$HOME/bin:$PATH`, and no formula runs into code.
_MATH = re.compile(
    r"\$\$(?P<displayed>(?:[^$`\\]|\\.)++)\$\$|\$(?=\S)(?P<inline>(?:[^$`\\\n]|\\.)++)(?<=\S)\$(?![\dA-Z_{(])",
    re.DOTALL,
)
_SIZE_AFTER_ADDRESS = re.compile(r"\s+=(\d+)(?:x\d*)?\Z")
_MARK = "=="


def obsidian_inlines(parser: MarkdownIt) -> None:
    rules = parser.inline.ruler
    rules.before("link", "wikilink", wikilink)
    rules.after("image", "spaced_link", _spaced_link)
    rules.at("math_inline", _math)  # The plugin's own rule finds a formula in "$5, see `$x`".
    for rule in (_comment, _tag, _inline_footnote, _mark):
        rules.before("emphasis", rule.__name__, rule)
    parser.inline.ruler2.before("emphasis", "mark", _pair_marks)


def wikilink(state: StateInline, silent: bool) -> bool:
    is_embed = state.src.startswith("!", state.pos)
    found = WIKILINK.match(state.src, state.pos + is_embed, state.posMax)
    if not found or (state.linkLevel and not is_embed) or state.src.startswith("(", found.end()):
        return False
    if not silent:
        state.push("embed" if is_embed else "wikilink", "", 0).content = found[1]
    state.pos = found.end()
    return True


def _spaced_link(state: StateInline, silent: bool) -> bool:
    """Read `[plan](Release Plan.md)` and `![](Pasted image.png)`, which CommonMark takes for text."""
    is_image = state.src.startswith("!", state.pos)
    found = SPACED_LINK.match(state.src, state.pos + is_image, state.posMax)
    if not found or (state.linkLevel and not is_image):
        return False
    label, address = found[1], unescapeAll(found[2])
    if not silent and is_image:
        size = _SIZE_AFTER_ADDRESS.search(address)
        token = state.push("image", "", 0)
        token.attrs["src"] = address[: size.start()] if size else address.strip()
        token.content = f"{label}|{size[1]}" if size else label
    elif not silent:
        token = state.push("spaced_link", "", 0)
        token.attrs["href"] = address
        token.children = state.md.parseInline(label, state.env)[0].children
    state.pos = found.end()
    return True


def _math(state: StateInline, silent: bool) -> bool:
    if not (found := _MATH.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("math_inline" if found["inline"] else "math_block", "", 0)
        token.content = found["inline"] or found["displayed"]
    state.pos = found.end()
    return True


def _comment(state: StateInline, silent: bool) -> bool:
    for opening, closing in COMMENT_ENDS.items():
        if state.src.startswith(opening, state.pos):
            end = state.src.find(closing, state.pos + len(opening), state.posMax)
            if end >= 0:
                state.pos = end + len(closing)
                return True
    return False


def _tag(state: StateInline, silent: bool) -> bool:
    if state.linkLevel or not (found := TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("tag", "", 0).content = found[1]
    state.pos = found.end()
    return True


def _inline_footnote(state: StateInline, silent: bool) -> bool:
    """Read `^[a footnote]`, which is shown where it stands. `^[a-z]+` at the start of a word is a pattern."""
    if not state.src.startswith("^[", state.pos):
        return False
    end = state.md.helpers.parseLinkLabel(state, state.pos + 1)
    if end < 0 or " " not in state.src[state.pos : end] or state.src.startswith(tuple("([+*{"), end + 1):
        return False
    if not silent:
        text = state.src[state.pos + 2 : end]
        state.push("inline_footnote", "", 0).children = state.md.parseInline(text, state.env)[0].children
    state.pos = end + 1
    return True


def _mark(state: StateInline, silent: bool) -> bool:
    """Note each `==` that could open or close a mark. Between two words, as in `a==b`, it compares them."""
    if silent or not state.src.startswith(_MARK, state.pos):
        return False
    run = state.scanDelims(state.pos, True)
    around = state.src[max(0, state.pos - 1) : state.pos] + state.src[state.pos + 2 : state.pos + 3]
    state.push("text", "", 0).content = "=" * run.length
    if run.length == len(_MARK):
        opens = run.can_open and not (run.can_close and around.isascii())
        state.delimiters.append(Delimiter(ord("="), 0, len(state.tokens) - 1, -1, opens, run.can_close))
    state.pos += run.length
    return True


def _pair_marks(state: StateInline) -> None:
    for delimiters in (state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)):
        for opening in delimiters:
            if opening.marker == ord("=") and opening.end >= 0:
                first, last = state.tokens[opening.token], state.tokens[delimiters[opening.end].token]
                first.nesting, last.nesting = 1, -1
                for token in (first, last):
                    token.type, token.tag, token.content = "mark", "mark", ""
