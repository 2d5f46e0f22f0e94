"""Takes out of a briefing's pieces what it has told already.

Texts are compared sentence by sentence, without regard to case, spacing, emphasis, bullets and closing
punctuation. Every word still counts, because one number or one "not" makes another fact.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from base.paths import ROOT, fold
from operations.briefing.pieces import LEAST_USEFUL, Piece

# A shorter paragraph, like "Written in Go", takes its subject from its heading, and so may be another fact.
_STANDS_ALONE = 80
_SENTENCE_END = re.compile(r"[.!。](?:\s|$)|\n\s*(?:[-*+>] |\n)")
_DECORATION = re.compile(r"\*\*|`|^\s*[-*+>] |[,;:](?=\s|$)")


def without_repeats(pieces: Iterable[Piece], shown: Sequence[Piece], *, by_paragraph: bool) -> list[Piece]:
    """Drop the pieces that repeat a shown or an earlier one, and with `by_paragraph` such paragraphs too."""
    gists = {_sentences(piece.gist or piece.text) for piece in shown}
    told = {sentence for piece in shown for sentence in _sentences(piece.text)}
    by_path: dict[str, list[str]] = defaultdict(list)
    for piece in shown:
        by_path[piece.path].append(piece.text)
    fresh = []
    for piece in pieces:
        gist = _sentences(piece.gist or piece.text)
        if gist and (gist in gists or (not piece.path.startswith(ROOT) and told.issuperset(gist))):
            continue
        if piece.path in by_path and not (piece := _unseen_part(piece, by_path[piece.path])).text:
            continue
        if by_paragraph and piece.text and not (piece := _untold_paragraphs(piece, told)).text:
            continue
        gists.add(gist)
        told.update(_sentences(piece.text))
        fresh.append(piece)
    return fresh


def is_told(piece: Piece, briefing: str) -> bool:
    """Say whether a briefing holds all that a piece says, perhaps under another path."""
    whole = " ".join(_sentences(briefing))
    return all(sentence in whole for sentence in _sentences(piece.text))


def _sentences(text: str) -> tuple[str, ...]:
    plain = (" ".join(_DECORATION.sub("", part).split()) for part in _SENTENCE_END.split(fold(text)))
    return tuple(filter(None, plain))


def _untold_paragraphs(piece: Piece, told: set[str]) -> Piece:
    paragraphs = piece.text.split("\n\n")
    kept = [one for one in paragraphs if len(one) < _STANDS_ALONE or not told.issuperset(_sentences(one))]
    return piece if kept == paragraphs else replace(piece, text="\n\n".join(kept) + " …" * bool(kept))


def _unseen_part(piece: Piece, shown: Sequence[str]) -> Piece:
    """Return the part of a passage that the briefing does not show yet as a part of the same document."""
    text = piece.text if piece.path.startswith(ROOT) else ""  # An entry is shown once, in any form.
    for whole in shown:
        if text in whole:
            text = ""
        elif (start := whole.rfind(text[:LEAST_USEFUL])) >= 0:
            overlap = whole[start:].removesuffix("…")
            text = "…" + text.removeprefix(overlap).lstrip() if text.startswith(overlap) else text
    return replace(piece, text=text)
