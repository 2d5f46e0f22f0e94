"""Lets the operations on documents answer for an attachment, where no document has the path."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from attachments.contents import read_content
from attachments.lookup import attachment_named, find_attachment, get_attachment, get_version, paths_named
from attachments.models import KIND, Attachment, AttachmentVersion
from base.errors import NotFound
from base.limits import MAX_DOCUMENT_BYTES
from base.media import media_type_of, plain_text
from base.paths import drop_extension, name_of
from base.times import format_time
from documents.lookup import find_document
from spaces.access import Access

_SUGGESTIONS = 3


def attachment_as_document(
    access: Access, path: str, absence: NotFound, *, version: int | None, at: datetime | None
) -> dict[str, Any]:
    """Give an attachment the fields of a read's reply. If there is none, raise the document's `absence`."""
    if find_document(access, path) or drop_extension(path) != path:
        raise absence
    if not find_attachment(access, path):
        raise _with_namesakes(access, path, absence)
    attachment = get_attachment(access, path, trashed=bool(at) or version is not None)
    number = attachment.version if version is None else version
    stored = _version_at(attachment, at) if at else get_version(attachment, number)
    address = f"/api/files{quote(attachment.path)}?version={stored.number}"
    text = plain_text(read_content(access, stored)) if stored.size <= MAX_DOCUMENT_BYTES else None
    facts = f"This file is not text. GET {address} gives its {stored.size:,} bytes.\n"
    return {
        "path": attachment.path,
        "kind": KIND,
        "title": name_of(attachment.path),
        "content": facts if text is None else text,
        "tags": [],
        "metadata": {
            "mediaType": media_type_of(attachment.path),
            "size": stored.size,
            "digest": stored.digest,
            "isText": text is not None,
        },
        "type": None,
        "source": None,
        "last_write_source": stored.shown_actor,
        "version": stored.number,
        "created_at": attachment.created_at,
        "updated_at": stored.at,
        "updated_by": stored.shown_actor,
        "links": [],
        "backlinks": [],
    }


def refuse_attachment_path(access: Access, path: str) -> None:
    if _is_attachment(access, path) and not find_document(access, path):
        raise NotFound(
            f"{path} is an attachment, and this works only on documents. An attachment can be read and "
            "restored like one, and is changed at /api/files or in the browser.",
            path=path,
        )


def hiding_warnings(access: Access, path: str) -> list[str]:
    """Warn of a new document that has the path of an attachment, as its writer meant to replace the file."""
    warning = f"The attachment {path} is unchanged. This is a new note, which a read of that path now gives."
    return [warning] if _is_attachment(access, path) else []


def _is_attachment(access: Access, path: str) -> bool:
    found = attachment_named(access, path) if "." in name_of(path) else None
    return bool(found and not found.trashed)


def _with_namesakes(access: Access, path: str, absence: NotFound) -> NotFound:
    """Point to the attachments of that name, since a note often refers to one by its name alone."""
    if "." not in name_of(path) or not (found := sorted(paths_named(access, [path]))[:_SUGGESTIONS]):
        return absence
    message = f"There is nothing at {path}. Did you mean the attachment {' or '.join(found)}?"
    return NotFound(message, path=path, suggestions=found)


def _version_at(attachment: Attachment, at: datetime) -> AttachmentVersion:
    version = attachment.versions.filter(at__lte=at).order_by("number").last()
    if not version or version.trashed:
        raise NotFound(f"{attachment.path} has no version at {format_time(at)}.", path=attachment.path)
    return version
