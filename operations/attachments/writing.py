"""Uploading, moving, deleting and restoring an attachment."""

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from attachments import writing
from attachments.saving import Saved
from operations.attachments.shapes import EXAMPLE_FILE, AttachmentPath, ExpectedDigest, ShownAttachment
from operations.core.arguments import Arguments
from operations.core.fields import Count
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces.access import Access


class AttachmentReply(Reply, ShownAttachment):
    id: int = Field(description="It stays the same through moves")
    action: str = Field(description="created, updated, unchanged, moved, deleted, restored or purged")


class ChangeAttachmentArguments(Arguments):
    path: AttachmentPath
    expected_digest: ExpectedDigest = None


class SaveAttachmentArguments(ChangeAttachmentArguments):
    content: SkipJsonSchema[InstanceOf[bytes]]


@operation(
    "save_attachment",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_FILE, "content": b"\x89PNG"},
)
def save(access: Access, arguments: SaveAttachmentArguments) -> AttachmentReply:
    """Store a file at a path. The same bytes again change nothing."""
    return _reply(writing.save_attachment(access, **dict(arguments)))


class MoveAttachmentArguments(ChangeAttachmentArguments):
    to: AttachmentPath


@operation(
    "move_attachment",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_FILE, "to": "/projects/shop/img/plan.png"},
)
def move(access: Access, arguments: MoveAttachmentArguments) -> AttachmentReply:
    """Move or rename an attachment, with its history. The notes that refer to it stay as they are."""
    return _reply(writing.move_attachment(access, **dict(arguments)))


class DeleteAttachmentArguments(ChangeAttachmentArguments):
    permanent: bool = Field(False, description="Destroy it with its history. This needs a purge token")


@operation(
    "delete_attachment", writes=True, folder_aware=True, project_aware=True, example={"path": EXAMPLE_FILE}
)
def delete(access: Access, arguments: DeleteAttachmentArguments) -> AttachmentReply:
    """Move an attachment to the trash."""
    remove = writing.purge_attachment if arguments.permanent else writing.delete_attachment
    return _reply(remove(access, path=arguments.path, expected_digest=arguments.expected_digest))


class RestoreAttachmentArguments(Arguments):
    path: AttachmentPath
    version: Count | None = None


@operation(
    "restore_attachment",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_FILE, "version": 1},
)
def restore(access: Access, arguments: RestoreAttachmentArguments) -> AttachmentReply:
    """Take an attachment out of the trash, or bring back an earlier version as the newest."""
    return _reply(writing.restore_attachment(access, **dict(arguments)))


def _reply(saved: Saved) -> AttachmentReply:
    shown = dict(ShownAttachment.model_validate(saved.attachment))
    return AttachmentReply(**shown, id=saved.attachment.pk, action=saved.action)
