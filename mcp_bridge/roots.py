"""Follows the folder in which a client works: its first root, or else the server's working folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp.server.context import CallNext, HandlerResult
from mcp.shared.exceptions import MCPError
from mcp_types import ListRootsRequest, ListRootsResult
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from base.checkouts import FolderIdentity
from mcp_bridge.server import Context

ROOTS_SECONDS = 2
_USING_A_PROJECT = ("tools/call", "resources/read", "prompts/get")

# It is given the client's root, or None for a client that names none.
IdentifyRoot = Callable[[Path | None], FolderIdentity | None]


class RootWatcher:
    """A middleware that finds `identity` before the first call that needs it, and when the roots change."""

    def __init__(self, identify: IdentifyRoot) -> None:
        self.identity: FolderIdentity | None = None
        self._identify = identify
        self._is_current = False
        self._turn = anyio.Lock()  # It is fair, so calls that wait for the roots keep their order.

    async def __call__(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.method == "notifications/roots/list_changed":
            self._is_current = False
        if ctx.method in _USING_A_PROJECT:
            async with self._turn:
                if not self._is_current:
                    await self._refresh(ctx)
        return await call_next(ctx)

    async def _refresh(self, context: Context) -> None:
        self._is_current = True  # Set first, so that a change during the wait is not lost.
        with anyio.CancelScope(shield=True):  # The later calls need it, even if this one is cancelled.
            self.identity = self._identify(await _first_root(context))


async def _first_root(context: Context) -> Path | None:
    """Ask the client. Only the versions of the protocol before 2026-07-28 let a server send it a request."""
    session = context.session
    has_roots = session.client_capabilities and session.client_capabilities.roots is not None
    if has_roots and session.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
        with anyio.move_on_after(ROOTS_SECONDS), suppress(MCPError, ValueError):
            for root in (await session.send_request(ListRootsRequest(), ListRootsResult)).roots:
                if "\0" not in (path := url2pathname(urlsplit(str(root.uri)).path)):
                    return Path(path)
    return None
