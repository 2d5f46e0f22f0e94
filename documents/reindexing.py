"""Deriving everything again from what was written."""

from base.batches import batches
from documents.indexing import index_documents
from documents.lookup import visible_documents
from documents.models import Link, Name
from documents.reversals import current_revision
from documents.revisions import save_differences, set_revision
from search.indexing import index
from search.indexing.checking import drop_orphans
from search.models import Shelf
from spaces.access import Access
from spaces.locking import writing

DOCUMENTS_AT_A_TIME = 100


def reindex_documents(access: Access) -> int:
    """Mend each document's derived columns, links and index entries, a batch at a time."""
    document_ids = list(visible_documents(access).order_by("pk").values_list("pk", flat=True))
    for batch in batches(document_ids, DOCUMENTS_AT_A_TIME):
        with writing(access.space):
            structures = {}
            for document in visible_documents(access).filter(pk__in=batch):
                stored = dict(vars(document))
                structures[document] = set_revision(document, current_revision(document)).structure
                save_differences(document, stored)
            for derived in (Name.objects.filter(document__in=batch), Link.objects.filter(source__in=batch)):
                derived.delete()
            for shelf in (Shelf.DOCUMENTS, Shelf.TRASH):
                index.drop(access.space, shelf, batch)
            index_documents(access.space, structures)
    with writing(access.space):
        documents = visible_documents(access)
        for shelf in (Shelf.DOCUMENTS, Shelf.TRASH):
            drop_orphans(access.space, shelf, originals=documents.filter(shelf=shelf))
    return len(document_ids)
