"""Finding the documents that something is wrong with. Each function gives their paths."""

from collections.abc import Iterator

from django.db.models import Count, F, Max, Min, Q

from base.batches import batches
from documents.indexing import record_of
from documents.lookup import visible_documents
from documents.markdown.structure import read_structure
from documents.reindexing import DOCUMENTS_AT_A_TIME
from search.indexing.checking import misindexed, orphans
from search.models import Shelf
from spaces.access import Access


def misindexed_documents(access: Access) -> Iterator[str]:
    documents = visible_documents(access)
    for batch in batches(list(documents.values_list("pk", flat=True)), DOCUMENTS_AT_A_TIME):
        records = [record_of(each, read_structure(each.content)) for each in documents.filter(pk__in=batch)]
        yield from misindexed(access.space, records)
    for shelf in (Shelf.DOCUMENTS, Shelf.TRASH):
        strays = orphans(access.space, shelf, originals=documents.filter(shelf=shelf))
        yield from strays.values_list("path", flat=True)


def documents_without_history(access: Access) -> list[str]:
    """The oldest versions may have been dropped on purpose, but the rest must lead up to the newest."""
    documents = visible_documents(access).values("pk", "path", "version")
    counted = documents.annotate(
        kept=Count("versions"), oldest=Min("versions__number"), newest=Max("versions__number")
    )
    whole = Q(kept__gt=0, newest=F("version"), kept=F("newest") - F("oldest") + 1)
    return [row["path"] for row in counted.filter(Q(kept=0) | ~whole).order_by("path")]
