"""The operations that rebuild a space's index and report on its health."""

from documents.listing.filtering import filter_documents
from documents.reindexing import reindex_documents
from journal.indexing import reindex_entries
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from search.embedding.queue import pending_count
from spaces.access import Access


class ReindexReply(Reply):
    documents: int
    entries: int


@operation("reindex", writes=True, own_transactions=True)
def reindex(access: Access, arguments: Arguments) -> ReindexReply:
    """Derive links, passages and vectors again from what was written. Search keeps working meanwhile."""
    return ReindexReply(documents=reindex_documents(access), entries=reindex_entries(access))


class SpaceHealth(Reply):
    document_count: int
    pending_embeddings: int


@operation("health", folder_aware=True, project_aware=True)
def space_health(access: Access, arguments: Arguments) -> SpaceHealth:
    """How many documents there are, and how many passages still wait for their vector."""
    return SpaceHealth(
        document_count=filter_documents(access).count(), pending_embeddings=pending_count(access)
    )
