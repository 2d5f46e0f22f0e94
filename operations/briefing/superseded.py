"""Puts successors in the place of the superseded pieces that a briefing holds whatever its query is."""

from collections.abc import Iterator, Sequence

from base.text import shorten
from documents.lookup import find_live_document
from documents.markdown.structure import read_structure
from documents.sections import heading_named
from operations.briefing.personas import prose_of
from operations.briefing.pieces import Piece, block, item
from search.supersessions import successions
from spaces.access import Access

_ITEM_CHARACTERS = 400


class Successors:
    """What supersedes what, for an access that is narrowed to the briefing's project."""

    def __init__(self, access: Access) -> None:
        self._access, self._known = access, successions(access)
        self._edges = {edges[0].target_path: edges for edges in self._known.by_target.values() if edges}

    def among_blocks(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Replace superseded documents, and cut superseded sections out and put their successors below."""
        by_path = {piece.path: piece for piece in pieces if piece.path not in self._edges}
        found = (by_path.get(path) or self._block(path) for path in self._current_paths(pieces))
        return [piece for piece in found if piece]

    def among_items(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Replace superseded entries and sessions with the start of their successors."""
        listed = []
        for piece in pieces:
            if piece.path not in self._edges:
                listed.append(piece)
                continue
            for successor in self.among_blocks([piece]):
                listed.append(item(successor.path, shorten(successor.text, _ITEM_CHARACTERS)))
        return list(dict.fromkeys(listed))

    def _current_paths(self, pieces: Sequence[Piece]) -> Iterator[str]:
        waiting, seen = [piece.path for piece in reversed(pieces)], set()
        while waiting:
            if (path := waiting.pop()) not in seen:
                seen.add(path)
                edges = self._edges.get(path, [])
                waiting += [end.path for edge in edges for end in self._known.ends(edge)]
                if all(edge.heading for edge in edges):
                    yield path

    def _block(self, path: str) -> Piece | None:
        if not (document := find_live_document(self._access, path)):
            return None
        structure, parts, place = read_structure(document.content), [], 0
        named = (heading_named(structure, edge.heading) for edge in self._edges.get(path, []))
        for heading in sorted(filter(None, named), key=lambda heading: heading.start):
            parts.append(document.content[place : heading.start])
            place = max(place, structure.section_end(heading))
        text = prose_of("".join([*parts, document.content[place:]]))
        return block(path, document.title, text) if text else None
