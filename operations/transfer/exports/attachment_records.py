"""Writes the manifest's records of attachments, and reads them back. Anyone can write one, so all is checked.

An attachment's record holds its versions. Records of Base64 follow it, with the bytes of those versions
that are not in its file.
"""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, groupby, pairwise
from os import SEEK_END
from typing import IO, Annotated, Any, NamedTuple

from pydantic import Field

from attachments.contents import digest_of, read_chunks, require_size
from attachments.models import Attachment, AttachmentVersion
from attachments.saving import clean_attachment_path
from base.errors import InvalidArgument
from base.times import format_time
from operations.core.arguments import Arguments, parse_arguments
from operations.transfer.exports.histories import PastTime, StepRecord, imported_path
from operations.transfer.exports.manifest import ManifestLine
from operations.transfer.job import ImportJob
from spaces.access import Access

BYTES = "base64"  # The field by which a record of bytes is known.


class _VersionRecord(StepRecord):
    digest: str
    trashed: bool


class _AttachmentRecord(Arguments):
    file: str | None = None
    created_at: PastTime
    versions: Annotated[list[_VersionRecord], Field(min_length=1)]


class ExportedAttachment(NamedTuple):
    versions: list[AttachmentVersion]  # Newest first. They are not saved, and have no size yet.
    created_at: datetime
    file: str | None


class Contents:
    """The bytes that came with one attachment, by their true digest. They wait in a temporary file.

    Only these may be used. If a digest could stand for bytes that the space has, a limited token could
    name those of any attachment.
    """

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._places = {digest_of(b""): (0, 0)}

    def __contains__(self, digest: str) -> bool:
        return digest in self._places

    def add(self, chunks: Iterable[bytes], *, path: str) -> None:
        start, digest = self._spool.seek(0, SEEK_END), hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            self._spool.write(chunk)
            require_size(self._spool.tell() - start, path=path)
        self._places[digest.hexdigest()] = start, self._spool.tell() - start

    def read(self, digest: str) -> bytes:
        start, size = self._places[digest]
        self._spool.seek(start)
        return self._spool.read(size)


def dump_attachment(access: Access, attachment: Attachment, file: str | None) -> Iterator[dict[str, Any]]:
    versions = attachment.versions.filter(number__lte=attachment.version)
    newest_first = list(versions.select_related("actor").order_by("-number"))
    yield {
        "file": file,
        "createdAt": format_time(attachment.created_at),
        "versions": [_version_record(access, attachment, version) for version in newest_first],
    }
    for digest, version in {version.digest: version for version in newest_first}.items():
        if not (file and digest == attachment.digest):
            for chunk in read_chunks(access, version):
                yield {"digest": digest, BYTES: base64.b64encode(chunk).decode()}


def _version_record(access: Access, attachment: Attachment, version: AttachmentVersion) -> dict[str, Any]:
    return {
        "number": version.number,
        "action": version.action,
        "actor": version.shown_actor,
        "at": format_time(version.at),
        # A limited token does not learn where a file lay before it was moved into view.
        "path": version.path if access.sees(version.path) else attachment.path,
        "digest": version.digest,
        "trashed": version.trashed,
    }


def read_attachment(job: ImportJob, line: ManifestLine) -> ExportedAttachment:
    record = parse_arguments(_AttachmentRecord, line.record)
    if any(newer.number <= older.number for newer, older in pairwise(record.versions)):
        raise InvalidArgument("The attachment's versions are out of order.")
    paths = [clean_attachment_path(imported_path(job, version.path)) for version in record.versions]
    versions = [
        AttachmentVersion(
            **version.model_dump(include={"number", "action", "at", "digest", "trashed"}),
            label=version.actor,
            # Within a token's limit, so that an undo cannot carry the attachment out of it.
            path=path if job.access.may_write_at(path) else paths[0],
        )
        for version, path in zip(record.versions, paths, strict=True)
    ]
    return ExportedAttachment(versions, record.created_at, record.file)


def read_contents(job: ImportJob, lines: Iterator[ManifestLine], contents: Contents, *, path: str) -> None:
    for _, own in groupby(lines, lambda line: line.record.get("digest")):
        first = next(own)
        with job.report.attempt(first.where):
            contents.add(map(_decoded, chain([first], own)), path=path)  # noqa: B031


def _decoded(line: ManifestLine) -> bytes:
    with suppress(TypeError, ValueError):
        return base64.b64decode(line.record[BYTES], validate=True)
    raise InvalidArgument("These bytes of an attachment are damaged. Export again.")
