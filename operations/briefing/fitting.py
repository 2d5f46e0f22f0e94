"""Lays out a briefing with as much as fits, shared fairly between its sections, and nothing shown twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from base.text import share_out, shorten
from operations.briefing.pieces import LEAST_USEFUL, Piece
from operations.briefing.repeats import without_repeats


@dataclass(frozen=True, eq=False)
class BriefingSection:
    title: str
    pieces: Sequence[Piece]  # The most wanted first.
    weight: int
    least: int | None = None  # Pieces may be cut down to this, so that more of them fit.
    backwards: bool = False  # Shown last to first.
    may_repeat: bool = False
    quotes: bool = False  # Its pieces are extracts anyway, so paragraphs that were told may be cut out.

    @property
    def head(self) -> str:
        return f"\n\n## {self.title}"

    def size_with(self, pieces: Sequence[Piece]) -> int:
        return len(self.head) + sum(map(len, pieces)) if pieces else 0


def lay_out(sections: Sequence[BriefingSection], characters: int) -> tuple[str, list[str]]:
    """Return the briefing's text and its source paths. What two sections hold is shown in the earlier one."""
    wants = [section.size_with(section.pieces) for section in sections]
    rooms = share_out(characters, wants, [section.weight for section in sections])
    filled = _fill(sections, rooms, spare=0)
    # Whole pieces and dropped repeats leave gaps. Offer their sum to each section in turn.
    used = [section.size_with(pieces) for section, pieces in filled.items()]
    filled = _fill(sections, used, spare=characters - sum(used))

    parts, sources = [], []
    for section, pieces in filled.items():
        shown = pieces[::-1] if section.backwards else _by_source(pieces)
        parts += [section.head, *(piece.head + piece.text + piece.tail for piece in shown)] if shown else []
        sources += [
            path for piece in shown for path in (piece.path, *(one.later.path for one in piece.newer))
        ]
    return "".join(parts).strip(), list(dict.fromkeys(sources))


def _by_source(pieces: Sequence[Piece]) -> list[Piece]:
    """Group the pieces of each source together, at the place of the first of them."""
    paths = [piece.path for piece in pieces]
    return sorted(pieces, key=lambda piece: paths.index(piece.path))


def _fill(
    sections: Sequence[BriefingSection], rooms: Sequence[int], *, spare: int
) -> dict[BriefingSection, list[Piece]]:
    filled: dict[BriefingSection, list[Piece]] = {}
    for section, room in zip(sections, rooms, strict=True):
        shown = [piece for pieces in filled.values() for piece in pieces]
        fresh = section.pieces
        if not section.may_repeat:
            fresh = without_repeats(fresh, shown, by_paragraph=section.quotes)
        filled[section] = _fit(fresh, room + spare - len(section.head), section.least)
        spare += room - section.size_with(filled[section])
    return filled


def _fit(pieces: Sequence[Piece], room: int, least: int | None) -> list[Piece]:
    taken: list[Piece] = []
    needed = 0
    for piece in pieces:
        needed += piece.frame + len(piece.text[:least])
        if needed > room and (taken or piece.frame + LEAST_USEFUL > room):
            break
        taken.append(piece)
    rooms = share_out(room - sum(piece.frame for piece in taken), [len(piece.text) for piece in taken])
    return [replace(piece, text=shorten(piece.text, size)) for piece, size in zip(taken, rooms, strict=True)]
