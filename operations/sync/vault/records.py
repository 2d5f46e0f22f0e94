"""Reads what a plan compares with the disk: the records of a folder, and what Memory has now."""

from typing import Annotated, NamedTuple

from django.db.models import Q
from pydantic import Field, StringConstraints

from attachments.lookup import live_attachments
from base.errors import Forbidden
from base.paths import folder_key, join
from documents.lookup import live_documents
from operations.core.arguments import Arguments
from operations.core.fields import Folder
from operations.sync.vault.steps import Kind
from operations.transfer.tracking.stored import seen_files
from operations.transfer.tracking.tracker import digest_of
from spaces.access import Access
from spaces.keys import inside

EXAMPLE_REPLICA = {"replica": "laptop-3f9c2a71", "folder": "/projects/shop"}

Subject = tuple[Kind, int | None]  # A document or an attachment, by its id. A purged document has none.


class ReplicaArguments(Arguments):
    replica: Annotated[
        str,
        StringConstraints(min_length=8, max_length=200),
        Field(description="A random name for one folder on one machine"),
    ]
    folder: Folder | None = None


class Replica(NamedTuple):
    """One folder on one machine, and the folder in Memory that it is synced with."""

    origin: str  # Under which the tracker keeps its files.
    folder: str


class Record(NamedTuple):
    """A file as it was when it last met its document or attachment."""

    name: str
    file: str
    fingerprint: str
    subject: Subject
    version: int
    path: str
    is_merged: bool  # Whether that version holds more than the file did.


class Stored(NamedTuple):
    """A document or an attachment inside the folder, and not in the trash."""

    subject: Subject
    key: str
    path: str
    version: int
    digest: str = ""  # Only an attachment has one.


def replica_of(access: Access, arguments: ReplicaArguments) -> Replica:
    folder = arguments.folder or access.writable_folder
    if not access.may_write_at(join(folder, "…")):
        raise Forbidden(f"This token can only sync a folder inside {access.writable_folder}.", path=folder)
    return Replica(digest_of((arguments.replica + folder_key(folder)).encode())[:16], folder)


def record_name(file: str) -> str:
    """Name a file's record. A digest fits into an index, and shows nothing that a redaction must remove."""
    return digest_of(file.encode())


def read_records(access: Access, replica: Replica) -> dict[str, Record]:
    rows = seen_files(access, replica.origin).annotate(is_merged=~Q(text=""))
    columns = ("name", "file", "fingerprint", "document", "attachment", "version", "path", "is_merged")
    return {
        name: Record(name, file, digest, ("attachment", attached) if attached else ("note", note), *rest)
        for name, file, digest, note, attached, *rest in rows.order_by("name").values_list(*columns)
    }


def read_stored(access: Access, replica: Replica) -> dict[Subject, Stored]:
    columns = ("pk", "key", "path", "version")
    notes = live_documents(access).filter(inside(replica.folder)).order_by("key").values_list(*columns)
    attachments = live_attachments(access, replica.folder).values_list(*columns, "digest")
    stored = [Stored(("note", pk), *rest) for pk, *rest in notes]
    stored += [Stored(("attachment", pk), *rest) for pk, *rest in attachments]
    return {one.subject: one for one in stored}
