"""Reads a request's whole body on the event loop, so that a slow sender occupies no thread."""

import asyncio
from collections.abc import Mapping
from typing import IO

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import parse_cookie
from starlette.types import Receive

from base.addresses import without_space
from base.database_errors import database_errors
from base.errors import InvalidArgument, TooLarge, Unavailable
from base.limits import MAX_ATTACHMENT_BYTES, MAX_IMPORT_BYTES, MAX_REQUEST_BYTES, MIB
from memory_site.server.admission import authenticate
from memory_site.server.pools import run_blocking

PATIENCE_SECONDS = 60


async def body_limit(method: str, path: str, headers: Mapping[str, str]) -> int:
    """Return the size limit of a request's body. Only a caller with credentials may send a large upload."""
    match method, without_space(path).rstrip("/"):
        case "POST", "/api/import":
            await _require_writer(headers, path)
            return MAX_IMPORT_BYTES
        case "PUT", address if address.startswith("/api/files/"):
            await _require_writer(headers, path)
            return MAX_ATTACHMENT_BYTES
        case "POST", "/settings/import" if await run_blocking(lambda: is_logged_in(headers)):
            return MAX_IMPORT_BYTES
        case "POST", address if address == "/attach" or address.startswith("/admin/attachments/"):
            if await run_blocking(lambda: is_logged_in(headers)):
                return MAX_ATTACHMENT_BYTES
    return MAX_REQUEST_BYTES


async def _require_writer(headers: Mapping[str, str], path: str) -> None:
    access = await run_blocking(lambda: authenticate(headers, path))
    access.require_write()


async def read_body(receive: Receive, headers: Mapping[str, str], body: IO[bytes], *, limit: int) -> int:
    """Fill `body`, rewind it and return its size."""
    if "upgrade" in headers:  # The parser has dropped the body, and a call without it could do harm.
        raise InvalidArgument("This server speaks HTTP/1.1 only. Leave out the Upgrade header.")
    size, more = 0, True
    _check_size(int(headers.get("content-length", 0)), limit)
    while more:
        chunk, more = await _next_chunk(receive)
        size += len(chunk)
        _check_size(size, limit)
        try:
            body.write(chunk)
        except OSError as error:
            raise Unavailable(f"The upload cannot be stored: {error.strerror}.") from None
    body.seek(0)
    return size


async def _next_chunk(receive: Receive) -> tuple[bytes, bool]:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            message = await receive()
    except TimeoutError:
        raise InvalidArgument(f"The request stalled for {PATIENCE_SECONDS} s. Send it again.") from None
    if message["type"] == "http.disconnect":
        raise InvalidArgument("The connection closed before the request was complete.")
    return message.get("body", b""), message.get("more_body", False)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        if limit == MAX_ATTACHMENT_BYTES:
            raise TooLarge(
                f"An attachment may have {limit // MIB} MiB at most. Keep a larger file elsewhere."
            )
        raise TooLarge(f"This request may have {limit // MIB} MiB at most. Send it in smaller parts.")


def is_logged_in(headers: Mapping[str, str]) -> bool:
    session_key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    with database_errors():
        return SESSION_KEY in SessionStore(session_key)
