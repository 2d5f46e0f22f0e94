"""A file or zip archive up, and one down."""

from io import BytesIO
from typing import IO, Any

from django.core.exceptions import SuspiciousOperation
from django.http import FileResponse
from django.http.multipartparser import MultiPartParserError
from pydantic import Field
from rest_framework.request import Request

from base.errors import InvalidArgument
from memory_site.api.route import View
from memory_site.transfers import export_download, import_upload
from operations.core.arguments import Arguments, parse_arguments
from operations.core.fields import Folder, Label
from operations.transfer.export_formats import FORMATS
from operations.transfer.exporting import ExportArguments
from operations.transfer.importing import ImportReply

MULTIPART = "multipart/form-data"


class UploadArguments(Arguments):
    folder: Folder | None = Field(default=None, description="Where the notes go")
    name: Label = Field(default="", description="The file's name, which a single note needs")


def _import(request: Request, given: dict[str, Any]) -> ImportReply:
    """Import Markdown, an export, a work log or a graph file: one file or a zip archive, sent as the body
    or as the one file of a form. Doing it twice changes nothing."""
    access: Any = request.auth
    access.require_write()
    content, fields = _upload(request)
    arguments = parse_arguments(UploadArguments, fields | given)
    return import_upload(access, content, name=arguments.name, folder=arguments.folder)


def _upload(request: Request) -> tuple[IO[bytes], dict[str, Any]]:
    """The file, and the arguments that came with it."""
    plain = request._request
    if plain.content_type != MULTIPART:
        if plain.headers.get("Content-Length", "0") in ("", "0") and "name" not in plain.GET:
            raise InvalidArgument("The body is empty. Send a file, as with curl --data-binary @notes.zip.")
        body = plain.META["wsgi.input"]
        # The router has spooled it already, so it is not copied again.
        return (body if body.seekable() else BytesIO(plain.body)), {}
    try:
        files = [file for _, files in plain.FILES.lists() for file in files]
    except (MultiPartParserError, SuspiciousOperation):
        raise InvalidArgument(
            "The form cannot be read. Send one file, as with curl -F file=@a.zip."
        ) from None
    if len(files) != 1 or files[0].file is None:
        raise InvalidArgument("Send exactly one file. Put several into a zip archive.")
    return files[0].file, {"name": files[0].name, **plain.POST.dict()}


def _export(request: Request, given: dict[str, Any]) -> FileResponse:
    """Export the space. `markdown` is a zip archive of the notes, with a manifest of everything else."""
    access: Any = request.auth
    return export_download(access, given)


upload = View(
    _import,
    arguments=UploadArguments,
    reply=ImportReply,
    takes=("application/octet-stream", "application/zip"),
)
download = View(
    _export,
    arguments=ExportArguments,
    gives=tuple(dict.fromkeys(known.media_type for known in FORMATS.values())),
)
