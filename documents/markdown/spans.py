"""Blanks out the parts of a paragraph that are not its words, such as code, and keeps every position."""

import re

HTML_COMMENT = re.compile(r"<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->")

_BACKTICKS = re.compile(r"`+")


def blank_out(pattern: re.Pattern[str], text: str, filler: str = " ") -> str:
    return pattern.sub(lambda found: filler * len(found[0]), text)


def blank_out_code(text: str, filler: str = " ") -> str:
    """Replace code spans with the filler. A span runs from some backticks to the next run of as many."""
    if "`" not in text:
        return text
    runs = [run.span() for run in _BACKTICKS.finditer(text)]
    closers: dict[int, int] = {}
    next_of_length: dict[int, int] = {}
    for start, end in reversed(runs):
        closers[start] = next_of_length.get(end - start, start)
        next_of_length[end - start] = end
    pieces, position = [], 0
    for start, _ in runs:
        if start >= position:
            pieces += [text[position:start], filler * (closers[start] - start)]
            position = closers[start]
    return "".join(pieces) + text[position:]
