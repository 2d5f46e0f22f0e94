"""Stores documents that arrive with a history of their own, as those of an export do."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from base.batches import BATCH_SIZE
from base.paths import path_key
from documents.history.reversals import Revision
from documents.indexing import index_documents
from documents.links.updating import release_former_paths
from documents.lookup import find_documents
from documents.models import Action, Document, Version
from documents.saving import set_revision, touched_document
from documents.superseding.limits import confined
from ledger.models import StoreId
from ledger.recording import record
from spaces.access import Access


@dataclass(frozen=True)
class History:
    """A document from elsewhere with its versions, none of which is saved yet."""

    document: Document  # Its times, sources, former paths and number. The rest follows from `revision`.
    revision: Revision
    versions: list[Version]  # Newest first, with no gap. Each has a label in place of an actor.


def adopt_documents(access: Access, histories: Sequence[History]) -> None:
    """Save documents with their versions. Their paths must be free, and the caller holds the write lock."""
    if not histories:
        return
    structures, versions = [], []
    for history in histories:
        access.require_write(history.revision.path)
        document = history.document
        document.space = access.space
        structures.append(
            (document, set_revision(document, confined(access, history.revision, None)).structure)
        )
        kept = history.versions[: settings.MEMORY.max_versions]
        kept[-1].reversal = None
        for version in reversed(kept):
            version.space, version.document, version.actor = access.space, document, access.actor
            versions.append(version)
    documents = [document for document, _ in structures]
    _drop_taken_former_paths(access, documents)
    Document.objects.bulk_create(documents)
    Version.objects.bulk_create(versions, batch_size=BATCH_SIZE)
    release_former_paths(access.space, [document for document in documents if not document.trashed])
    index_documents(access.space, dict(structures))
    touched = [touched_document(document, Action.CREATED, is_new=True) for document in documents]
    record(access, StoreId.DOCUMENTS, touched, at=timezone.now())


def find_successors(access: Access, histories: Sequence[History]) -> dict[str, Document]:
    """Find the stored documents that have each history's newest version, even if they have moved since.

    The result maps the key of the history's path to the document.
    """
    newest = {(last.at, last.number, last.path) for history in histories for last in history.versions[:1]}
    rows = (
        access.query(Version)
        .filter(at__in={at for at, _, _ in newest}, path__in={path for _, _, path in newest})
        .values_list("at", "number", "path", "document_id")
    )
    ids = {
        path_key(path): document_id for at, number, path, document_id in rows if (at, number, path) in newest
    }
    documents = access.query(Document).in_bulk([pk for pk in ids.values() if pk])
    return {key: documents[pk] for key, pk in ids.items() if pk in documents}


def has_outgrown(document: Document, history: History) -> bool:
    """Say whether a document is a later state of a history. It reads no versions, which may be dropped."""
    earlier = history.document
    return (
        document.created_at == earlier.created_at
        and document.version > earlier.version
        and document.updated_at > earlier.updated_at
    )


def _drop_taken_former_paths(access: Access, documents: list[Document]) -> None:
    holders = find_documents(access, (path for document in documents for path in document.former_paths))
    taken = {key for key, holder in holders.items() if not holder.trashed}
    for document in documents:
        if not document.trashed:
            document.former_paths = [path for path in document.former_paths if path_key(path) not in taken]
