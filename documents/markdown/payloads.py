"""Finds the parts of a note that are no words: files as `data:` addresses, and the source of drawings."""

import re
from bisect import bisect_left

from documents.markdown.structure import Fence, Structure

# Base64 may be wrapped over lines. A short address, as in a text about them, stays.
_DATA_ADDRESS = re.compile(
    r"(data:[\w.+-]{1,40}+/[\w.+-]{1,80}+)(?:;[\w.=+-]{1,40}+){0,4}+,"
    r"(?=[^\s)\">]{60})[^\s)\">]++(?:\r?\n[ \t]*+[A-Za-z0-9+/=]{60,}+)*+(?:\r?\n[A-Za-z0-9+/=]++(?=[)\"'>]))?"
)
# The blocks of Obsidian's plugins for Excalidraw, Ink and tldraw, and those of draw.io.
_LANGUAGES = ("compressed-json", "excalidraw", "handdrawn-ink", "handwritten-ink", "tldraw", "drawio")
_OPENING = re.compile(r'"type": ?"excalidraw|START_OF_TLDRAW_DATA|"tldrawFileFormatVersion"|<mxfile[ >]')
_OPENING_CHARACTERS = 200


def without_data_addresses(text: str) -> str:
    """Cut each `data:` address down to its media type."""
    return _DATA_ADDRESS.sub(r"\1", text)


def drawings_in(structure: Structure) -> list[Fence]:
    def is_drawing(fence: Fence) -> bool:
        end = min(fence.end, fence.start + _OPENING_CHARACTERS)
        return fence.language in _LANGUAGES or bool(_OPENING.search(structure.content, fence.start, end))

    return list(filter(is_drawing, structure.fences))


def without_payloads(content: str, start: int, end: int, drawings: list[Fence]) -> str:
    """Give a stretch of a note without its drawings and the data of its addresses."""
    first, last = (bisect_left(drawings, place, key=lambda fence: fence.start) for place in (start, end))
    pieces = []
    for drawing in drawings[first:last]:
        pieces.append(content[start : drawing.start])
        start = drawing.end
    return without_data_addresses("".join([*pieces, content[start:end]]))
