"""Uploading a file to import and downloading an export, which REST and the pages do alike."""

from collections.abc import Mapping
from typing import IO, Any

from django.http import FileResponse

from operations.core.operation import run
from operations.transfer.exporting import export
from operations.transfer.importing import ImportReply, import_files
from operations.transfer.sources.archives import attachments_source, upload_source
from spaces.access import Access


def import_upload(
    access: Access,
    content: IO[bytes],
    *,
    name: str,
    encoding: str,
    attachments: bool = False,
    **arguments: object,
) -> ImportReply:
    source = attachments_source(content) if attachments else upload_source(content, name, encoding)
    return run(import_files, access, {"source": source, **arguments})


def export_download(access: Access, arguments: Mapping[str, Any]) -> FileResponse:
    reply = run(export, access, arguments)
    return FileResponse(reply.file, as_attachment=True, filename=reply.name, content_type=reply.media_type)
