"""The routes that take and give an attachment's bytes."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase

from base.media import BYTES
from memory_site.api.definitions import Handler
from memory_site.server.downloads import attachment_response
from operations.attachments import reading, writing
from operations.core.operation import run
from spaces.access import Access


def _upload(request: HttpRequest, access: Access, given: dict[str, Any]) -> writing.AttachmentReply:
    """Store the body as an attachment of at most 50 MiB. The same bytes again change nothing."""
    # The router has limited the body's size. `request.body` would apply the lower limit of other requests.
    return run(writing.save, access, given | {"content": request.read()})


def _download(request: HttpRequest, access: Access, given: dict[str, Any]) -> HttpResponseBase:
    """The bytes of an attachment. Its ETag is their SHA-256."""
    return attachment_response(request, run(reading.read, access, given))


UPLOAD = Handler(
    _upload, arguments=writing.ChangeAttachmentArguments, reply=writing.AttachmentReply, takes=(BYTES,)
)
DOWNLOAD = Handler(_download, arguments=reading.ReadAttachmentArguments, gives=(BYTES,))
