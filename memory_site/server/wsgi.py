"""Runs Django's WSGI handler on a pool. Its ASGI handler would open a connection for every request."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import closing
from typing import IO, Any, cast

from a2wsgi.wsgi import build_environ
from django.core.handlers.wsgi import WSGIHandler
from starlette.types import Message, Scope, Send

from memory_site.server.pools import SHARED, pool_for, run_blocking

STALLED_DOWNLOAD_SECONDS = 300


async def call_django(handler: WSGIHandler, scope: Scope, body: IO[bytes], size: int, send: Send) -> None:
    environ = wsgi_environ(scope, body, size)
    pool = pool_for(scope["path"])
    if pool is SHARED:
        # Collected first and sent from the loop, so that a slow reader holds no shared thread.
        messages: list[Message] = []
        await run_blocking(lambda: _respond(handler, environ, messages.append))
        for message in messages:
            await send(message)
        return

    loop = asyncio.get_running_loop()

    def send_now(message: Message) -> None:
        sending = asyncio.wait_for(send(message), STALLED_DOWNLOAD_SECONDS)
        asyncio.run_coroutine_threadsafe(sending, loop).result()

    await run_blocking(lambda: _respond(handler, environ, send_now), pool)


def wsgi_environ(scope: Scope, body: IO[bytes], size: int) -> dict[str, Any]:
    # WSGI spells `-` as `_`, so a header with an underscore could pass for one that a proxy set.
    headers = [(name, value) for name, value in scope["headers"] if b"_" not in name]
    environ = build_environ(cast(Any, {**scope, "headers": headers}), cast(Any, body))
    return {**environ, "CONTENT_LENGTH": str(size), "SCRIPT_NAME": "", "wsgi.errors": sys.stderr}


def _respond(handler: WSGIHandler, environ: dict[str, Any], emit: Callable[[Message], None]) -> None:
    start: Message = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        start["status"] = int(status[:3])
        start["headers"] = [(name.lower().encode(), text.strip().encode("latin-1")) for name, text in headers]

    with closing(handler(environ, cast(Any, start_response))) as response:
        if not response.streaming:
            content = b"".join(cast(Any, response))
            if "Content-Length" not in response and response.status_code not in (204, 304):
                start["headers"].append((b"content-length", b"%d" % len(content)))
            emit(start)
            emit({"type": "http.response.body", "body": content})
            return
        emit(start)
        for chunk in cast(Any, response):
            emit({"type": "http.response.body", "body": chunk, "more_body": True})
        emit({"type": "http.response.body"})
