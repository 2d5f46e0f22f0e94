"""Converts between a stored text and a browser's text area, which keeps no line endings and no BOM."""

import re
from collections import Counter

from base.diffs import compare
from documents.markdown.structure import LINE_BREAK

BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def as_typed(stored: str) -> str:
    return LINE_BREAK.sub("\n", stored.removeprefix(BOM))


def as_stored(typed: str, *, like: str) -> str:
    """Restore line endings, which a browser sends as CRLF. Old lines get theirs, new ones the usual."""
    old = _LINE.findall(like.removeprefix(BOM))
    new = _LINE.findall(LINE_BREAK.sub("\n", typed))
    endings = Counter(LINE_BREAK.findall(like))
    usual = max(endings, key=endings.__getitem__, default="\n")
    lines = []
    for span in compare([LINE_BREAK.sub("\n", line) for line in old], new):
        lines += old[span.old] if span.same else [line.replace("\n", usual) for line in new[span.new]]
    for index in range(1, len(lines)):
        if lines[index] == "\n" and lines[index - 1].endswith("\r"):  # The two would make one ending.
            lines[index] = "\r"
    return BOM * like.startswith(BOM) + "".join(lines)
