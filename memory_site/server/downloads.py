"""Sends an attachment's bytes, for REST and the pages, so that no file can act as a part of the site."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header

from base.media import medium_of
from base.paths import name_of
from operations.attachments.reading import AttachmentContent

_NOTHING_RUNS = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
_SANDBOXED = f"{_NOTHING_RUNS}; img-src data:; font-src data:; sandbox"
# Browsers' own players and PDF viewers do not work in a sandbox. With `nosniff`, such a file is never a page.
_PLAYED = f"{_NOTHING_RUNS}; media-src 'self'; object-src 'self'"
_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))", re.ASCII)


def attachment_response(request: HttpRequest, file: AttachmentContent) -> HttpResponseBase:
    etag, medium = f'"{file.digest}"', medium_of(file.path)
    response = get_conditional_response(request, etag=etag) or _bytes_response(request, file, etag)
    headers = {
        "ETag": etag,
        "Accept-Ranges": "bytes",
        "Cache-Control": "private, no-cache",
        "Content-Disposition": content_disposition_header(medium == "file", name_of(file.path)) or "",
        "Content-Security-Policy": _SANDBOXED if medium in ("image", "file") else _PLAYED,
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "SAMEORIGIN",
    }
    for name, value in headers.items():
        response[name] = value
    return response


def _bytes_response(request: HttpRequest, file: AttachmentContent, etag: str) -> HttpResponseBase:
    part = _asked_range(request, file.size) if request.headers.get("If-Range", etag) == etag else None
    start, end = part or (0, file.size)
    if part and start >= end:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    headers = {"Content-Type": file.media_type, "Content-Length": str(end - start)}
    if part:
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{file.size}"
    chunks = () if request.method == "HEAD" else file.chunks(start, end)
    return StreamingHttpResponse(chunks, status=206 if part else 200, headers=headers)


def _asked_range(request: HttpRequest, size: int) -> tuple[int, int] | None:
    """Read the one range that a player asks for when it seeks. Any other request gets the whole file."""
    if not (asked := _RANGE.fullmatch(request.headers.get("Range", ""))):
        return None
    first, last, from_end = asked.groups()
    if from_end:
        return max(0, size - int(from_end)), size
    return int(first), min(size, int(last) + 1) if last else size
