"""Credits a statement to whoever wrote it. The index only knows who changed its document last."""

from dataclasses import replace

from documents.history.authors import author_of
from documents.models import Document
from search.models import Shelf
from search.querying.hits import Hit
from spaces.access import Access


def with_author(access: Access, hit: Hit) -> Hit:
    """Make the `actor` of a hit the one who wrote its `snippet`."""
    if hit.shelf == Shelf.DOCUMENTS and (document := access.query(Document).filter(pk=hit.ref).first()):
        return replace(hit, actor=author_of(document, hit.snippet, written_at=hit.written_at))
    return hit
