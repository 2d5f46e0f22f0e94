"""The routes that import an uploaded file or zip archive, and that download an export."""

from io import BytesIO
from typing import IO, Any

from django.core.exceptions import SuspiciousOperation
from django.http import FileResponse, HttpRequest
from django.http.multipartparser import MultiPartParserError
from pydantic import Field

from base.errors import InvalidArgument
from memory_site.api.definitions import Handler
from memory_site.transfers import export_download, import_upload
from operations.core.arguments import Arguments, parse_arguments
from operations.core.fields import Folder, Label, ProjectName
from operations.transfer.export_formats import FORMATS
from operations.transfer.exporting import ExportArguments
from operations.transfer.importing import ImportReply
from spaces.access import Access

MULTIPART = "multipart/form-data"


class UploadArguments(Arguments):
    folder: Folder | None = Field(default=None, description="Where the notes go")
    name: Label = Field(default="", description="The file's name, which a single note needs")
    project: ProjectName = Field(
        default="", description="The project of all sessions, whatever their folders"
    )
    overwrite: bool = Field(
        default=False, description="Let the files win over what was done in Memory since an earlier import"
    )
    encoding: Label = Field(default="", description="The encoding of files that are not UTF-8, like cp1251")
    attachments: bool = Field(
        default=False, description="Store every file of the zip archive as an attachment"
    )


def _import(request: HttpRequest, access: Access, given: dict[str, Any]) -> ImportReply:
    """Import Markdown, an export, transcripts, a work log or a graph file: one file or a zip archive, sent
    as the body or as the one file of a form. Doing it twice changes nothing."""
    access.require_write()
    content, fields = _upload(request)
    arguments = parse_arguments(UploadArguments, fields | given)
    return import_upload(access, content, **dict(arguments))


def _upload(request: HttpRequest) -> tuple[IO[bytes], dict[str, Any]]:
    """Return the uploaded file, and the arguments that came with it in a form."""
    if request.content_type != MULTIPART:
        if request.headers.get("Content-Length", "0") in ("", "0") and "name" not in request.GET:
            raise InvalidArgument("The body is empty. Send a file, as with curl --data-binary @notes.zip.")
        body = request.META["wsgi.input"]
        # The router has spooled it already, so it is not copied again.
        return (body if body.seekable() else BytesIO(request.body)), {}
    try:
        files = [file for _, files in request.FILES.lists() for file in files]
    except (MultiPartParserError, SuspiciousOperation):
        raise InvalidArgument(
            "The form cannot be read. Send one file, as with curl -F file=@a.zip."
        ) from None
    if len(files) != 1 or files[0].file is None:
        raise InvalidArgument("Send exactly one file. Put several into a zip archive.")
    return files[0].file, {"name": files[0].name, **request.POST.dict()}


def _export(request: HttpRequest, access: Access, given: dict[str, Any]) -> FileResponse:
    """Export the space. `markdown` is a zip archive of the notes, with a manifest of everything else."""
    return export_download(access, given)


IMPORT = Handler(
    _import,
    arguments=UploadArguments,
    reply=ImportReply,
    takes=("application/octet-stream", "application/zip"),
)
EXPORT = Handler(
    _export,
    arguments=ExportArguments,
    gives=tuple(dict.fromkeys(known.media_type for known in FORMATS.values())),
)
