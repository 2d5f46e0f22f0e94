"""Writes the Markdown export, which is a zip archive of the live notes and attachments, and the manifest."""

import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db.models.functions import Length
from django.utils import timezone

from attachments.contents import read_content
from attachments.models import Attachment
from base.times import format_time
from documents.models import Document, Version
from documents.superseding.limits import visible_given
from documents.superseding.updating import portable_given
from operations.transfer.exports.attachment_records import dump_attachment
from operations.transfer.exports.file_names import FileNames
from operations.transfer.exports.manifest import ATTACHMENTS, DOCUMENTS, header_line, record_line
from operations.transfer.exports.parts import PARTS
from operations.transfer.job import small_batches
from operations.transfer.sources.archives import new_archive
from operations.transfer.sources.files import MANIFEST
from spaces.access import Access

_EARLIEST_IN_A_ZIP = (1980, 1, 1, 0, 0, 0)

_Records = Iterator[tuple[str, dict[str, Any]]]  # Each with its part of the manifest.


def write_markdown(access: Access, output: IO[bytes]) -> None:
    with new_archive(output) as archive, TemporaryFile() as lines:
        records, names = 0, FileNames()
        files = (write(access, archive, names) for write in (_write_notes, _write_attachments))
        for part, record in chain(*files, _other_parts(access)):
            lines.write(record_line(part, record))
            records += 1
        entry = _entry(MANIFEST, timezone.now())
        entry.file_size = lines.tell()  # `zipfile` tells by the size whether it needs ZIP64.
        lines.seek(0)
        with archive.open(entry, "w") as manifest:
            manifest.write(header_line(records))
            shutil.copyfileobj(lines, manifest)


def _write_notes(access: Access, archive: ZipFile, names: FileNames) -> _Records:
    """Yield the manifest's records of each document, as its note goes into the archive."""
    for document, versions in _histories(access):
        name = None if document.trashed else names.name_for(document.path)
        if name:
            archive.writestr(_entry(name, document.updated_at), document.content, compresslevel=1)
        yield DOCUMENTS, _document_record(access, document, name)
        for version in versions:
            yield DOCUMENTS, _version_record(access, document, version)


def _write_attachments(access: Access, archive: ZipFile, names: FileNames) -> _Records:
    attachments = access.query(Attachment).order_by("pk")
    for pk in list(attachments.values_list("pk", flat=True)):
        # Each is read when its turn comes, since it may be replaced or purged during a long export.
        for attachment in attachments.filter(pk=pk):
            name = None if attachment.trashed else names.name_for(attachment.path, is_note=False)
            if name:
                content = read_content(access, attachment)
                archive.writestr(_entry(name, attachment.updated_at), content, compresslevel=1)
            yield from ((ATTACHMENTS, record) for record in dump_attachment(access, attachment, name))


def _other_parts(access: Access) -> _Records:
    for name, part in PARTS.items():
        if part.is_open_to(access):
            yield from ((name, record) for record in part.dump(access))


def _histories(access: Access) -> Iterator[tuple[Document, list[Version]]]:
    """Yield each document with its versions, newest first. It goes by id, so a move hides or repeats none."""
    documents = access.query(Document).order_by("pk")
    sizes = list(documents.values_list("pk", Length("content"), "version"))
    for batch in small_batches(sizes, lambda row: row[1] * row[2]):
        ids = [row[0] for row in batch]
        loaded = list(documents.filter(pk__in=ids))
        versions = defaultdict(list)
        # The ids are already limited to what the access sees.
        for version in Version.objects.filter(document__in=ids).select_related("actor").order_by("-number"):
            versions[version.document_id].append(version)
        for document in loaded:
            yield document, [each for each in versions[document.pk] if each.number <= document.version]


def _document_record(access: Access, document: Document, name: str | None) -> dict[str, Any]:
    return {
        "path": document.path,
        "file": name,
        "trashed": document.trashed,
        "version": document.version,
        "createdAt": format_time(document.created_at),
        "updatedAt": format_time(document.updated_at),
        "updatedBy": document.updated_by,
        "source": document.source,
        "lastWriteSource": document.last_write_source,
        "formerPaths": [path for path in document.former_paths if access.sees(path)],
        "given": visible_given(access, portable_given(document)),
        "content": document.content,
    }


def _version_record(access: Access, document: Document, version: Version) -> dict[str, Any]:
    def shown(path: str) -> str:
        """Hide from a folder token where a document lay before it came into the token's folder."""
        return path if access.sees(path) else document.path

    reversal = version.reversal
    if reversal and "given" in reversal:
        reversal = reversal | {"given": visible_given(access, reversal["given"])}
    return {
        "number": version.number,
        "action": version.action,
        "actor": version.shown_actor,
        "at": format_time(version.at),
        "path": shown(version.path),
        "reversal": reversal | {"path": shown(reversal["path"])}
        if reversal and "path" in reversal
        else reversal,
    }


def _entry(name: str, changed: datetime) -> ZipInfo:
    entry = ZipInfo(name, max(changed.timetuple()[:6], _EARLIEST_IN_A_ZIP))
    entry.compress_type = ZIP_DEFLATED
    entry.external_attr = (stat.S_IFREG | 0o644) << 16
    return entry
