"""Tells from a file's name whether a browser may show it and as what, and from its bytes if it is text."""

from posixpath import splitext

# Any other file is sent as plain bytes. Under its own type, a page could load it as a script or a style.
BYTES = "application/octet-stream"
PDF = "application/pdf"
SVG = "image/svg+xml"

_MEDIA_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".ico": "image/x-icon",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": SVG,
    ".webp": "image/webp",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
    ".3gp": "video/3gpp",
    ".mkv": "video/x-matroska",
    ".mov": "video/quicktime",
    ".mp4": "video/mp4",
    ".ogv": "video/ogg",
    ".webm": "video/webm",
    ".pdf": PDF,
}


def media_type_of(path: str) -> str:
    return _MEDIA_TYPES.get(splitext(path)[1].lower(), BYTES)


def medium_of(path: str) -> str:
    """Name how a file is shown: `image`, `audio`, `video`, `pdf`, or `file` for one that is downloaded."""
    media_type = media_type_of(path)
    return {PDF: "pdf", BYTES: "file"}.get(media_type) or media_type.partition("/")[0]


def plain_text(content: bytes) -> str | None:
    """Return the text of a file that is plain UTF-8, and None for any other."""
    # A PDF can be all ASCII, but it holds the offsets of its own parts.
    if b"\0" in content or content.startswith(b"%PDF-"):
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return None
