"""Imports the attachments of an export: first each one's history, and then its file like any other."""

from collections.abc import Iterator
from contextlib import suppress
from tempfile import SpooledTemporaryFile

from attachments.adoption import adopt_attachment, find_shared_version
from attachments.contents import store_content
from attachments.lookup import find_attachment
from attachments.models import Action, AttachmentVersion
from attachments.saving import save_state, state_of
from base.errors import Refusal
from base.limits import MAX_ATTACHMENT_BYTES, MAX_REQUEST_BYTES
from operations.transfer.exports.attachment_records import (
    BYTES,
    Contents,
    ExportedAttachment,
    read_attachment,
    read_contents,
)
from operations.transfer.exports.manifest import ManifestLine, with_followers
from operations.transfer.job import OUTSIDE, ImportJob
from operations.transfer.notes.attachments import import_attachment, remember_origin
from operations.transfer.notes.naming import claim_file
from operations.transfer.sources.files import SourceFile
from spaces.locking import writing


def load_attachments(job: ImportJob, lines: Iterator[ManifestLine], unclaimed: dict[str, SourceFile]) -> None:
    """Import the manifest's attachments, and take their files out of `unclaimed`."""
    for first, rest in with_followers(lines, known_by=BYTES):
        with job.report.attempt(first.where):
            exported = read_attachment(job, first)
            newest = exported.versions[0]
            file = claim_file(unclaimed, exported.file) if exported.file and not newest.trashed else None
            if job.access.may_write_at(newest.path):
                _load(job, exported, file, rest)
            else:
                job.report.skip(OUTSIDE)


def _load(
    job: ImportJob, exported: ExportedAttachment, file: SourceFile | None, lines: Iterator[ManifestLine]
) -> None:
    path = exported.versions[0].path
    with SpooledTemporaryFile(MAX_REQUEST_BYTES) as spool:
        read_contents(job, lines, contents := Contents(spool), path=path)
        with suppress(Refusal):  # The file is refused by name below.
            contents.add([file.read(MAX_ATTACHMENT_BYTES)] if file else [], path=path)
        with writing(job.access.space):
            shared = find_shared_version(job.access, exported.versions)
            is_new = not shared and not _has_a_place(job, exported.versions[0])
            if is_new:
                shared = _adopt(job, exported, contents, has_file=file is not None)
            if shared and file:
                remember_origin(job.access, path, shared)
    if file:
        with job.report.attempt(file.name):
            import_attachment(job, file, path)
    elif shared and shared.attachment.trashed:
        job.report.attachments += 1
    elif not is_new:
        job.report.skip("deleted in the export, and present here")


def _has_a_place(job: ImportJob, newest: AttachmentVersion) -> bool:
    """Say whether the path has an attachment with another history, whose next version this one is or was."""
    holder = None if newest.trashed else find_attachment(job.access, newest.path)
    return holder is not None and (
        not holder.trashed or holder.versions.filter(digest=newest.digest).exists()
    )


def _adopt(
    job: ImportJob, exported: ExportedAttachment, contents: Contents, *, has_file: bool
) -> AttachmentVersion | None:
    """Store the versions whose bytes came along, and return the newest of them."""
    path, is_missing = exported.versions[0].path, not (has_file or exported.versions[0].trashed)
    kept = [version for version in exported.versions if version.digest in contents]
    if len(kept) < len(exported.versions):
        job.report.warn(path, "The export lacks the bytes of a version, so that version is left out.")
    if not kept:
        return None
    sizes = {}
    for digest in {version.digest for version in kept}:
        store_content(job.access, content := contents.read(digest))
        sizes[digest] = len(content)
    for version in kept:
        version.size = sizes[version.digest]
    # If the newest version is left out, the one before it takes its place.
    kept[0].path = path
    kept[0].trashed |= exported.versions[0].trashed
    attachment = adopt_attachment(job.access, kept, created_at=exported.created_at)
    if is_missing:
        save_state(job.access, attachment, state_of(attachment)._replace(trashed=True), Action.DELETED)
        job.report.warn(path, "Its file is no longer in the export, so it is in the trash.")
    return kept[0]
