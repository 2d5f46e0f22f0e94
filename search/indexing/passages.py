"""Splits a record into passages, which are the pieces that are indexed, embedded, ranked and quoted."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from search.indexing.records import IndexRecord, Section

MIN_CHARACTERS = 200
MAX_CHARACTERS = 550
_CONTEXT_CHARACTERS = 200
# From the best place to cut to the worst. Each match ends where the next piece starts.
_BREAKS = [re.compile(pattern) for pattern in (r"\n[ \t\r]*\n", r"\n", r"[.!?] +|[。！？।]", r"\s+")]


class PassageText(NamedTuple):
    context: str  # The title and the headings above the text, a line each.
    heading: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.blake2b("\0".join(self).encode(), digest_size=12).hexdigest()


def split_into_passages(record: IndexRecord) -> list[PassageText]:
    if record.sections is None:
        return []
    cuts = [
        PassageText(_context(record.title, section), "".join(section.headings[-1:]), text)
        for section, texts in zip(record.sections, texts_by_section(record.sections), strict=True)
        for text in texts
    ]
    return cuts or [PassageText(_context(record.title, Section("")), "", "")]


def texts_by_section(sections: Sequence[Section]) -> list[list[str]]:
    return [_texts(*pair) for pair in zip(sections, [*sections[1:], None], strict=False)]


def _texts(section: Section, following: Section | None) -> list[str]:
    if text := section.text.strip():
        return [stripped for piece in _pack(text) if (stripped := piece.strip())]
    # A heading without text gets an empty passage so that it is found, unless a subsection repeats it.
    carried = following and following.headings[:-1][: len(section.headings)] == section.headings
    return [""] if section.headings and not carried else []


def _context(title: str, section: Section) -> str:
    lines = dict.fromkeys([title, *section.headings])
    return "\n".join(line[:_CONTEXT_CHARACTERS] for line in lines if line)


def _pack(text: str) -> Iterator[str]:
    """Join pieces into passages.

    Where a passage ends depends on the piece that ends it, not on a running count alone. So after an edit the
    cuts soon fall where they fell before, and the passages further down keep their vectors.
    """
    passage = ""
    for piece in _pieces(text):
        if len(passage) + len(piece) > MAX_CHARACTERS:
            yield passage
            passage = ""
        passage += piece
        if len(passage) >= MIN_CHARACTERS and _ends_a_passage(piece.strip()):
            yield passage
            passage = ""
    yield passage


def _ends_a_passage(piece: str) -> bool:
    return zlib.crc32(piece.encode()) % MIN_CHARACTERS < len(piece)


def _pieces(text: str, level: int = 0) -> Iterator[str]:
    if len(text) <= MAX_CHARACTERS:
        yield text
    elif level == len(_BREAKS):
        yield from (text[start : start + MAX_CHARACTERS] for start in range(0, len(text), MAX_CHARACTERS))
    else:
        start = 0
        for end in [*(match.end() for match in _BREAKS[level].finditer(text)), len(text)]:
            yield from _pieces(text[start:end], level + 1)
            start = end
