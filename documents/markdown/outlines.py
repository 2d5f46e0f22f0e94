"""Reads an outliner's bullets as a list, even where they are indented as far as code is.

Logseq writes such bullets. They are indented with tabs, or stand in a list, or right below a heading.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block

_BULLET = re.compile(r"[-*+] ")


def indented_bullets(parser: MarkdownIt) -> None:
    parser.block.ruler.before("code", "indented_bullets", _indented_list)


def _indented_list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if not (state.is_code_block(line) and _BULLET.match(state.src, state.bMarks[line] + state.tShift[line])):
        return False
    is_below_heading = (
        state.tokens and state.tokens[-1].type == "heading_close" and not state.isEmpty(line - 1)
    )
    if not (state.listIndent >= 0 or is_below_heading or state.src[state.bMarks[line]] == "\t"):
        return False
    around, state.blkIndent = state.blkIndent, state.sCount[line]
    is_list = list_block(state, line, end, silent)
    state.blkIndent = around
    return is_list
