"""Follows the renames and deletions that `import --watch` sees, unless Memory has done something else."""

from typing import Annotated

from pydantic import Field

from base.paths import path_key
from documents.lookup import find_live_document
from documents.models import Document, SeenFile
from documents.writing import delete_document, move_document
from operations.core.arguments import Arguments
from operations.core.fields import Path
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.transfer.tracking.stored import IMPORTED, StoredTracker
from operations.transfer.tracking.tracker import MISSING
from spaces.access import Access


class FollowArguments(Arguments):
    path: Annotated[Path, Field(description="The path that the file was imported to")]
    to: Annotated[Path | None, Field(description="The path of its new name. Without it, it was deleted")] = (
        None
    )


class FollowReply(Reply):
    action: str = Field(description="moved, deleted, unchanged, or blocked if another document is at `to`")


@operation(
    "follow_file",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"path": "/projects/shop/decisions", "to": "/projects/shop/decided"},
)
def follow_file(access: Access, arguments: FollowArguments) -> FollowReply:
    """Move or trash the document of an imported file. What was done to it in Memory since then stays."""
    access.require_write(path := arguments.path)
    tracker = StoredTracker(access, IMPORTED, [path_key(path)])
    seen = tracker.seen.get(path_key(path))
    document = find_live_document(access, path)
    if seen and document and seen.document_id != document.pk:
        document = None  # The file's own has moved away, and this one has taken its place.
    if arguments.to:
        return _follow_rename(access, tracker, document, path_key(path), arguments.to)
    return _follow_deletion(access, tracker, document, seen)


def _follow_rename(
    access: Access, tracker: StoredTracker, document: Document | None, name: str, to: str
) -> FollowReply:
    access.require_write(to)
    if find_live_document(access, to) not in (None, document) or not (document or name in tracker.seen):
        return FollowReply(action="blocked")
    moved = document and move_document(access, path=document.path, to=to).document
    if record := tracker.rename(name, path_key(to)):
        if document and moved and record.version == document.version:
            record.version = moved.version
        tracker.remember(record)
    return FollowReply(action="moved" if moved else "unchanged")


def _follow_deletion(
    access: Access, tracker: StoredTracker, document: Document | None, seen: SeenFile | None
) -> FollowReply:
    reply = FollowReply(action="unchanged")
    if document and seen and (seen.version != document.version or seen.text):
        reply.warnings = [f"The file of {document.path} is gone, but it has changed in Memory, so it stays."]
    elif document:
        document, reply.action = delete_document(access, path=document.path).document, "deleted"
    if seen and (record := tracker.rename(seen.name, seen.name)):
        # If the file comes back, even as it was, it counts as changed and brings the document back.
        record.fingerprint = MISSING
        if document and document.trashed:
            record.version = document.version
        tracker.remember(record)
    return reply
