"""Lays out a briefing with as much as fits, shared fairly between its sections, and nothing shown twice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from base.text import one_line, share_out, shorten

_LEAST_USEFUL = 40  # Characters. A shorter stump of a text says nothing.


@dataclass(frozen=True)
class Piece:
    """One text in a briefing, with the path that it came from."""

    path: str
    head: str  # Names the path, and is never cut. It starts with what sets it apart from the piece before.
    text: str

    def __len__(self) -> int:
        return len(self.head) + len(self.text)


def block(path: str, title: str, text: str, *, remark: str = "") -> Piece:
    """Make a piece with a heading of its own, which replaces a title at the top of the text."""
    head = f"### {one_line(title, 120)} ({path})"
    return Piece(path, f"\n\n{head}{remark and ', '}{remark}\n", text.removeprefix(f"# {title}\n").strip())


def item(path: str, text: str, *, label: str = "") -> Piece:
    """Make a piece that is a list item. Its lines are indented, so that none looks like the next item."""
    return Piece(path, f"\n- ({path}) {label}", text.strip().replace("\n", "\n  "))


@dataclass(frozen=True, eq=False)
class BriefingSection:
    title: str
    pieces: Sequence[Piece]  # The most wanted first.
    weight: int
    least: int | None = None  # Pieces may be cut down to this, so that more of them fit.
    backwards: bool = False  # Shown last to first.
    may_repeat: bool = False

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
        parts += [section.head, *(piece.head + piece.text for piece in shown)] if shown else []
        sources += [piece.path for piece in shown]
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
        fresh = section.pieces if section.may_repeat else _without_repeats(section.pieces, shown)
        filled[section] = _fit(fresh, room + spare - len(section.head), section.least)
        spare += room - section.size_with(filled[section])
    return filled


def _fit(pieces: Sequence[Piece], room: int, least: int | None) -> list[Piece]:
    taken: list[Piece] = []
    needed = 0
    for piece in pieces:
        needed += len(piece.head) + len(piece.text[:least])
        if needed > room and (taken or len(piece.head) + _LEAST_USEFUL > room):
            break
        taken.append(piece)
    rooms = share_out(room - sum(len(piece.head) for piece in taken), [len(piece.text) for piece in taken])
    return [replace(piece, text=shorten(piece.text, size)) for piece, size in zip(taken, rooms, strict=True)]


def _without_repeats(pieces: Iterable[Piece], shown: Sequence[Piece]) -> list[Piece]:
    texts = {piece.text for piece in shown}
    by_path: dict[str, list[str]] = defaultdict(list)
    for piece in shown:
        by_path[piece.path].append(piece.text)
    fresh = []
    for piece in pieces:
        if piece.text in texts and (piece.text or piece.path in by_path):
            continue
        if piece.path in by_path and not (piece := _unseen_part(piece, by_path[piece.path])).text:
            continue
        texts.add(piece.text)
        fresh.append(piece)
    return fresh


def _unseen_part(piece: Piece, shown: Sequence[str]) -> Piece:
    """Return the part of a passage that the briefing does not show yet as a part of the same document."""
    text = piece.text if piece.path.startswith("/") else ""  # An entry is shown once, in any form.
    for whole in shown:
        if text in whole:
            text = ""
        elif (start := whole.rfind(text[:_LEAST_USEFUL])) >= 0:
            overlap = whole[start:].removesuffix("…")
            text = "…" + text.removeprefix(overlap).lstrip() if text.startswith(overlap) else text
    return replace(piece, text=text)
