"""Credits a statement to whoever wrote it. The index only knows who changed its document last."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from documents.history.authors import author_of, latest_versions
from documents.models import Document
from search.models import Shelf
from search.querying.hits import Hit


def with_authors(hits: Sequence[Hit], documents: Mapping[int, Document]) -> list[Hit]:
    """Make the `actor` of each hit the one who wrote its `snippet`. `documents` has theirs, by ref."""
    refs = {hit.ref for hit in hits if hit.shelf == Shelf.DOCUMENTS}
    histories = latest_versions([ref for ref in refs if ref in documents and documents[ref].version > 1])
    return [
        replace(hit, actor=author_of(documents[hit.ref], history, hit.snippet, written_at=hit.written_at))
        if hit.shelf == Shelf.DOCUMENTS and (history := histories.get(hit.ref))
        else hit
        for hit in hits
    ]
