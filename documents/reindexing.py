"""Rebuilds and checks what is derived from documents, for `memory reindex`, `doctor` and upgrades."""

from collections.abc import Iterator, Sequence

from django.db.models import Count, F, Max, Min, Q

from base import rows
from base.batches import batches
from documents.history.reversals import current_revision
from documents.indexing import index_documents, record_of
from documents.links.redirecting import redirect_links
from documents.markdown.structure import read_structure
from documents.models import Document, StaleDocument
from documents.saving import save_differences, set_revision
from documents.superseding.checking import drop_stray_supersessions, misdeclared
from search.indexing import index
from search.indexing.checking import drop_orphans, misindexed, orphans
from search.models import Shelf
from spaces.access import Access
from spaces.locking import writing
from spaces.models import Space

DOCUMENTS_AT_A_TIME = 100
_STALE_AT_A_TIME = 20  # A libSQL server ends a transaction after a few seconds.


def reindex_documents(access: Access) -> int:
    """Rebuild each document's derived columns, links and index items. Return the number of documents."""
    with writing(access.space):
        drop_stray_supersessions(access.space)
    document_ids = list(access.query(Document).order_by("pk").values_list("pk", flat=True))
    for batch in batches(document_ids, DOCUMENTS_AT_A_TIME):
        with writing(access.space):
            for shelf in (Shelf.DOCUMENTS, Shelf.TRASH):
                index.drop(access.space, shelf, batch)
            _derive_again(access.space, batch)
    with writing(access.space):
        documents = access.query(Document)
        for shelf in (Shelf.DOCUMENTS, Shelf.TRASH):
            drop_orphans(access.space, shelf, originals=documents.filter(shelf=shelf))
    return len(document_ids)


def refresh_stale_documents() -> None:
    """Derive again what an upgrade has marked as stale. Unchanged passages keep their vectors.

    It makes no version, and goes on where it stopped if it was cut off.
    """
    for space in Space.objects.order_by("pk"):
        stale = StaleDocument.objects.filter(document__space=space).order_by("document")
        for batch in batches(list(stale.values_list("document", flat=True)), _STALE_AT_A_TIME):
            with writing(space):
                _derive_again(space, batch)
                rows.delete(StaleDocument, "document_id", batch)


def _derive_again(space: Space, document_ids: Sequence[int]) -> None:
    """Names and links are compared, not made anew, so that each link stays with the document it has found."""
    structures = {}
    for document in Document.objects.filter(pk__in=document_ids).order_by("pk"):
        stored = dict(vars(document))
        structures[document] = set_revision(document, current_revision(document)).structure
        save_differences(document, stored)
    index_documents(space, structures)
    redirect_links(space, around=document_ids)


def misindexed_documents(access: Access) -> Iterator[str]:
    """Yield the paths of the documents that the index is wrong about."""
    documents = access.query(Document)
    for batch in batches(list(documents.values_list("pk", flat=True)), DOCUMENTS_AT_A_TIME):
        structures = {each: read_structure(each.content) for each in documents.filter(pk__in=batch)}
        yield from misindexed(access.space, [record_of(*pair) for pair in structures.items()])
        yield from misdeclared(structures)
    for shelf in (Shelf.DOCUMENTS, Shelf.TRASH):
        strays = orphans(access.space, shelf, originals=documents.filter(shelf=shelf))
        yield from strays.values_list("path", flat=True)


def documents_without_history(access: Access) -> list[str]:
    """List the paths whose versions have a gap or stop short. The oldest may be dropped on purpose."""
    documents = access.query(Document).values("pk", "path", "version")
    counted = documents.annotate(
        kept=Count("versions"), oldest=Min("versions__number"), newest=Max("versions__number")
    )
    whole = Q(kept__gt=0, newest=F("version"), kept=F("newest") - F("oldest") + 1)
    return [row["path"] for row in counted.filter(Q(kept=0) | ~whole).order_by("path")]
