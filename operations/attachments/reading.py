"""Reading an attachment and its history, listing attachments, and resolving a note's references to them."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from attachments.contents import read_chunks
from attachments.lookup import get_attachment, get_version, live_attachments, paths_named
from attachments.models import Attachment, AttachmentVersion
from base.paths import ROOT, folder_key
from documents.markdown.files import FileResolver
from operations.attachments.shapes import EXAMPLE_FILE, ShownAttachment
from operations.core.arguments import Arguments
from operations.core.fields import Count, Folder, Limit, Path, ProjectName, at_most
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Part, Reply
from spaces.access import Access


class ReadAttachmentArguments(Arguments):
    path: Path
    version: Count | None = Field(None, description="An earlier version, also of a file in the trash")


class AttachmentContent(Reply, ShownAttachment):
    # `chunks()` yields all of the bytes, and `chunks(start, end)` some. They are read only then.
    chunks: SkipJsonSchema[Callable[..., Iterator[bytes]]] = Field(exclude=True)


@operation("read_attachment", folder_aware=True, project_aware=True, example={"path": EXAMPLE_FILE})
def read(access: Access, arguments: ReadAttachmentArguments) -> AttachmentContent:
    """The bytes of an attachment."""
    attachment = get_attachment(access, arguments.path, trashed=arguments.version is not None)
    shown = dict(ShownAttachment.model_validate(attachment))
    if arguments.version is None:
        return AttachmentContent(**shown, chunks=partial(read_chunks, access, attachment))
    version = get_version(attachment, arguments.version)
    shown |= {"digest": version.digest, "size": version.size, "version": version.number}
    shown |= {"updated_at": version.at, "updated_by": version.shown_actor}
    earlier = ShownAttachment(**shown)
    return AttachmentContent(**shown, chunks=partial(read_chunks, access, earlier))


class ListAttachmentsArguments(Arguments):
    folder: Folder = ROOT
    recursive: bool = True
    project: ProjectName = ""
    limit: Annotated[Limit, at_most(10_000)] = 1000
    offset: Count = 0


class AttachmentsReply(Reply):
    files: list[ShownAttachment]
    total: int


@operation("list_attachments", folder_aware=True, project_aware=True, example={"folder": "/projects"})
def list_attachments(access: Access, arguments: ListAttachmentsArguments) -> AttachmentsReply:
    """The attachments under a folder, in the order of their paths, without those in the trash."""
    found = live_attachments(access.narrowed_to(arguments.project), arguments.folder)
    if not arguments.recursive:
        found = found.filter(folder_key=folder_key(arguments.folder))
    files = [ShownAttachment.model_validate(one) for one in found[page_slice(arguments)]]
    is_all = not arguments.offset and len(files) < arguments.limit
    return AttachmentsReply(files=files, total=len(files) if is_all else found.count())


class AttachmentHistoryArguments(Arguments):
    path: Path
    limit: ListLimit = 50
    offset: Count = 0


class ShownAttachmentVersion(Part):
    version: int
    action: str
    actor: str
    at: datetime
    path: str
    digest: str
    size: int


class AttachmentHistoryReply(Reply, ShownAttachment):
    trashed: bool
    versions: list[ShownAttachmentVersion]
    total: int


@operation("attachment_history", folder_aware=True, project_aware=True, example={"path": EXAMPLE_FILE})
def history(access: Access, arguments: AttachmentHistoryArguments) -> AttachmentHistoryReply:
    """An attachment, which may be in the trash, and its versions, newest first."""
    attachment = get_attachment(access, arguments.path, trashed=True)
    versions = attachment.versions.select_related("actor").order_by("-number")
    return AttachmentHistoryReply(
        **dict(ShownAttachment.model_validate(attachment)),
        trashed=attachment.trashed,
        versions=[_shown_version(access, attachment, one) for one in versions[page_slice(arguments)]],
        total=versions.count(),
    )


def _shown_version(
    access: Access, attachment: Attachment, version: AttachmentVersion
) -> ShownAttachmentVersion:
    return ShownAttachmentVersion(
        version=version.number,
        action=version.action,
        actor=version.shown_actor,
        at=version.at,
        # A limited token does not learn where a file lay before it was moved into view.
        path=version.path if access.sees(version.path) else attachment.path,
        digest=version.digest,
        size=version.size,
    )


class ResolveAttachmentsArguments(Arguments):
    path: Folder = Field(ROOT, description="The note's path. It need not exist")
    references: list[str]


class ResolvedAttachments(Reply):
    paths: dict[str, str] = Field(description="By reference. One that leads to no attachment is left out")


@operation(
    "resolve_attachments",
    folder_aware=True,
    project_aware=True,
    example={"path": "/projects/shop/decisions", "references": ["plan.png", "logo.png"]},
)
def resolve(access: Access, arguments: ResolveAttachmentsArguments) -> ResolvedAttachments:
    """Find the attachments that a note's references, such as `img/plan.png`, lead to."""
    resolver = FileResolver(paths_named(access, arguments.references))
    found = {reference: resolver.resolve(reference, arguments.path) for reference in arguments.references}
    return ResolvedAttachments(paths={reference: path for reference, path in found.items() if path})
