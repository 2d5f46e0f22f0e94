"""Recognises the pairs of statements that someone has dismissed in the review."""

from collections.abc import Sequence

from dismissals.dismissing import digest_of, dismissed_among
from search.models import Shelf
from search.querying.hits import Hit
from spaces.access import Access


def pair_digest(earlier: Hit, later: Hit) -> str:
    """Name two statements, each of which is its hit's `snippet`, by their words and what holds them.

    Neither a move nor an edit elsewhere changes this, and nor does an edit that makes the earlier the later.
    """
    return digest_of(*sorted(map(_statement_digest, (earlier, later))))


def dismissed(access: Access, pairs: Sequence[tuple[Hit, Hit]]) -> set[int]:
    """Return the places in `pairs` of those that were dismissed."""
    digests = [pair_digest(*pair) for pair in pairs]
    found = dismissed_among(access, digests)
    return {place for place, digest in enumerate(digests) if digest in found}


def _statement_digest(hit: Hit) -> str:
    # An entry keeps its path when it is replaced, and a document keeps its id when it is moved.
    return digest_of(hit.path if hit.shelf == Shelf.ENTRIES else hit.ref, *hit.snippet.split())
