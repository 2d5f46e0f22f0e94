"""The parser's rules for callouts, task boxes, `^block` anchors and comments that span paragraphs."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from memory_site.web.rendering.inlines import COMMENT_ENDS

INTERRUPTS = ["paragraph", "reference", "blockquote"]

_CALLOUT = re.compile(r"\[!(?P<kind>[\w-]{1,40})(?:\|[^\]\n]*)?\](?P<fold>[+-]?)(?P<title>.*)\n?")
_KINDS_BY_TONE = {
    "good": "tip hint success check done",
    "urgent": "warning caution attention question help faq",
    "bad": "danger error failure fail missing bug",
    "quiet": "quote cite",
}
_TONES = {kind: tone for tone, kinds in _KINDS_BY_TONE.items() for kind in kinds.split()}
_TASK = re.compile(r"\[([ xX/><?!*-])\](?: |\Z)")
_BLOCK_NAME = re.compile(r"(?<![^\s\]])\^([A-Za-z0-9-]++)\Z")


def block_anchor(name: str) -> str:
    return f"b-{name.lower()}"


def github_blocks(parser: MarkdownIt) -> None:
    parser.core.ruler.before("inline", "callouts", _callouts)
    parser.core.ruler.push("tasks", _tasks)


def obsidian_blocks(parser: MarkdownIt) -> None:
    parser.block.ruler.before("table", "comment", _comment, {"alt": INTERRUPTS})
    parser.core.ruler.push("block_anchors", _block_anchors)


def _comment(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Hide a comment that starts a line. One that is never closed stays text, so that it hides nothing."""
    start = state.bMarks[line] + state.tShift[line]
    opening = next((one for one in COMMENT_ENDS if state.src.startswith(one, start)), None)
    if not opening or state.is_code_block(line) or (silent and _closes_comment(state, line, opening)):
        return False
    end = state.src.find(COMMENT_ENDS[opening], start + len(opening), state.eMarks[end_line - 1])
    if end < 0:
        return False
    last = line + state.src.count("\n", start, end)
    rest = state.src[end + len(COMMENT_ENDS[opening]) : state.eMarks[last]].strip()
    if rest and last == line:  # It is a part of a paragraph.
        return False
    if not silent:
        state.line = last + 1
        state.push("comment", "", 0).map = [line, state.line]
        if rest:
            state.push("paragraph_open", "p", 1)
            state.push("inline", "", 0).content = rest
            state.push("paragraph_close", "p", -1)
    return True


def _closes_comment(state: StateBlock, line: int, mark: str) -> bool:
    """Say whether a `%%` that starts a line ends a comment that began in the paragraph above it."""
    return mark == "%%" and state.src.count(mark, state.bMarks[state.line], state.bMarks[line]) % 2 == 1


def _callouts(state: StateCore) -> None:
    """Give a quote that starts with `[!kind] Title` that title, and let it fold if a `+` or `-` follows."""
    tokens, result = state.tokens, []
    quotes: list[Token] = []
    for index, token in enumerate(tokens):
        result.append(token)
        if token.type == "blockquote_close":
            token.tag = quotes.pop().tag
        elif token.type == "blockquote_open":
            quotes.append(token)
            if tokens[index + 1].tag == "p" and (found := _CALLOUT.match(tokens[index + 2].content)):
                tokens[index + 2].content = tokens[index + 2].content[found.end() :]
                result += _make_callout(token, found)
    tokens[:] = result


def _make_callout(quote: Token, found: re.Match[str]) -> list[Token]:
    kind, fold = found["kind"], found["fold"]
    quote.tag = "details" if fold else "div"
    quote.attrs["class"] = f"alert {_TONES.get(kind.lower(), '')}".strip()
    if fold == "+":
        quote.attrs["open"] = ""
    tag, level = "summary" if fold else "div", quote.level + 1
    title = found["title"].strip() or kind.capitalize()
    return [
        Token("callout_title_open", tag, 1, attrs={"class": "alert-name"}, level=level),
        Token("inline", "", 0, content=title, level=level + 1),
        Token("callout_title_close", tag, -1, level=level),
    ]


def _tasks(state: StateCore) -> None:
    """Turn `[x]` at the start of a list item into a box."""
    for item, paragraph, inline in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        line = inline.children
        if item.type != "list_item_open" or paragraph.tag != "p" or not line or line[0].type != "text":
            continue
        if found := _TASK.match(line[0].content):
            ticked = 'aria-label="To do"' if found[1] == " " else 'aria-label="Done" checked'
            item.attrs["class"] = "task"
            line[0].content = line[0].content[found.end() :]
            line.insert(0, Token("own_html", "", 0, content=f'<input {ticked} disabled type="checkbox">'))


def _block_anchors(state: StateCore) -> None:
    """Make `^name` the id of the paragraph or list item that it ends. Alone, it names the block before it."""
    latest: dict[int, list[Token]] = {}  # The last two blocks that were opened at each level.
    for index, (block, inline) in enumerate(pairwise(state.tokens)):
        if block.nesting >= 0 and block.type != "comment":
            latest[block.level] = [*latest.get(block.level, [])[-1:], block]
            latest.pop(block.level + 1, None)
        found = inline.type == "inline" and _BLOCK_NAME.search(inline.content)
        if not found or not inline.children or inline.children[-1].type != "text":
            continue
        is_alone = found.start() == 0
        if block.tag == "td" and is_alone and _is_last_row(state.tokens, index):
            named = latest[block.level - 3][-1]
            latest[block.level - 1][-1].attrs["hidden"] = ""
        elif block.type not in ("paragraph_open", "heading_open"):
            continue
        elif is_alone:
            named = latest[block.level][0]
        else:
            above = latest.get(block.level - 1, [block])[-1]
            named = above if above.type == "list_item_open" or "alert" in _classes(above) else block
        inline.children[-1].content = inline.children[-1].content.removesuffix(found[0]).rstrip()
        named.attrs["id"], named.meta["block"] = block_anchor(found[1]), found[1]


def _classes(token: Token) -> list[str]:
    return str(token.attrs.get("class", "")).split()


def _is_last_row(tokens: list[Token], cell: int) -> bool:
    """Say whether a cell is all that a table's last row holds, as is a line right below the table."""
    if tokens[cell - 1].type != "tr_open":
        return False
    end = next(index for index in range(cell, len(tokens)) if tokens[index].type == "tr_close")
    return tokens[end + 1].type == "tbody_close" and not any(one.content for one in tokens[cell + 2 : end])
