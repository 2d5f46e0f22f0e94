"""Gives an attachment that is a picture to the model as image content."""

import base64
import re

from attachments.models import KIND
from base.limits import MIB
from base.media import medium_of
from mcp_bridge.clipping import Json
from operations.attachments import reading
from operations.core.operation import run
from spaces.access import Access

# As Base64 this is 5 MiB. A model's service refuses the whole conversation over one larger picture.
MAX_PICTURE_BYTES = 5 * MIB * 3 // 4

# It does so too over another format or a wrong type, so the type is told from the bytes and not the name.
_STARTS = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def picture_of(access: Access, reply: Json) -> Json | None:
    """Make the image block for a read's reply. If a picture cannot be shown, the reply gets a warning."""
    if reply["kind"] != KIND or medium_of(reply["path"]) != "image":
        return None
    file = run(reading.read, access, {"path": reply["path"], "version": reply["version"]})
    content = b"".join(file.chunks()) if file.size <= MAX_PICTURE_BYTES else b""
    for media_type, start in _STARTS.items():
        if re.match(start, content):
            return {"type": "image", "data": base64.b64encode(content).decode(), "mimeType": media_type}
    reply.setdefault("warnings", []).append(
        f"Only a PNG, JPEG, GIF or WebP of up to {MAX_PICTURE_BYTES / MIB} MiB is shown as a picture."
    )
    return None
