"""What the health check tells a token about its space."""

from documents.listing.filtering import filter_documents
from operations.arguments import Arguments
from operations.core import operation
from operations.replies import Reply
from search.embedding.queue import pending_count
from spaces.access import Access


class SpaceHealth(Reply):
    document_count: int
    pending_embeddings: int


@operation("health", folder_aware=True)
def space_health(access: Access, arguments: Arguments) -> SpaceHealth:
    """How many documents there are, and how many passages still wait for their vector."""
    return SpaceHealth(
        document_count=filter_documents(access, folder=access.folder).count(),
        pending_embeddings=pending_count(access),
    )
