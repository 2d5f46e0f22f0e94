"""Finds attachments and their versions, among those that an `Access` may see."""

from collections.abc import Container, Iterable, Iterator
from posixpath import splitext

from django.db.models import QuerySet

from attachments.models import Attachment, AttachmentVersion
from base.batches import batches
from base.errors import NotFound
from base.paths import ROOT, drop_extension, name_of, path_key
from base.text import numbered_names
from spaces.access import Access
from spaces.keys import inside


def live_attachments(access: Access, folder: str = ROOT) -> QuerySet[Attachment]:
    """Select the attachments under a folder, at any depth, in the order of their paths. No bytes are read."""
    return access.query(Attachment).filter(inside(folder), trashed=False).order_by("key")


def find_attachment(access: Access, path: str) -> Attachment | None:
    """Find the live attachment at a path, or else the one that was deleted there last."""
    at_path = access.query(Attachment).filter(key=path_key(path))
    return at_path.order_by("trashed", "-updated_at", "-pk").first()


def find_live_attachment(access: Access, path: str) -> Attachment | None:
    return live_attachments(access).filter(key=path_key(path)).first()


def attachment_named(access: Access, path: str) -> Attachment | None:
    """Find an attachment by a path that was given for a document. With `.md` it can only mean a note."""
    return find_attachment(access, path) if drop_extension(path) == path else None


def get_attachment(access: Access, path: str, *, trashed: bool = False) -> Attachment:
    """Get an attachment, or raise NotFound. With `trashed`, one in the trash will do too."""
    attachment = find_attachment(access, path)
    if attachment is None:
        raise NotFound(f"There is no attachment at {path}. List the files to find its path.", path=path)
    if attachment.trashed and not trashed:
        raise NotFound(f"{attachment.path} is in the trash. Restore it, or upload it again.", path=path)
    return attachment


def get_version(attachment: Attachment, number: int) -> AttachmentVersion:
    if version := attachment.versions.filter(number=number).first():
        return version
    raise NotFound(
        f"{attachment.path} has no version {number}. Its history lists those that are kept.",
        path=attachment.path,
    )


def numbered_paths(path: str) -> Iterator[str]:
    """Yield `plan.png`, `plan (2).png` and so on without end."""
    stem, extension = splitext(path)
    return (name + extension for name in numbered_names(stem))


def free_path(access: Access, path: str, claimed: Container[str] = ()) -> str:
    """Return a path, or one like `plan (2).png` if an attachment has it or its key is among the `claimed`."""
    paths = numbered_paths(path)
    return next(one for one in paths if path_key(one) not in claimed and not find_attachment(access, one))


def paths_named(access: Access, references: Iterable[str]) -> list[str]:
    """List the paths of the live attachments that have the same name as one of these paths or references."""
    endings = {name_of(path_key(reference)) for reference in references}
    paths = live_attachments(access).order_by().values_list("path", flat=True)
    return [path for batch in batches(endings) for path in paths.filter(ending__in=batch)]
