"""Finds a hook's way to Memory, and makes calls that are given up when the hook's time is over."""

import json
import os
import re
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

from base.errors import Unauthorized, Unavailable, UpstreamError, refusal_in
from memory_site.cli.connecting.clients import Client, ClientConnection, Http, Stdio, flag_value
from memory_site.cli.connecting.parsing import parse

Json = dict[str, Any]

# These two count from the start of the process.
SERVER_SECONDS = 0.7
LOCAL_SECONDS = 8  # Django is loaded first.
# What a call gets even if that time is used up: the first one, and those after Memory has answered.
_FIRST_CALL_SECONDS, _LATER_CALL_SECONDS = 0.2, 1.5
_STARTED = time.monotonic() - time.process_time()

_LOOPBACK = re.compile(r"http://((127\.0\.0\.1|localhost|\[::1\]):(\d+))")
_OPERATIONS = {
    "POST /api/projects": "operations.projects.naming:name",
    "GET /api/context": "operations.briefing.context:context",
    "POST /api/recall": "operations.sessions.recall:recall",
    "POST /api/transcripts": "operations.sessions.transcripts:add_transcripts",
}


class TimedOut(Unavailable):
    """A call was given up. Its thread may still run, so the process has to end with `os._exit`."""


class Link:
    """One hook's calls to a server, or to the data folder of an entry that uses stdio."""

    def __init__(self, connection: ClientConnection, *, name: str) -> None:
        self.connection = connection
        self.name = name  # It tells this link's sessions from another's, and may hold a token.
        self.is_local = isinstance(connection, Stdio)
        self.seconds = LOCAL_SECONDS if self.is_local else SERVER_SECONDS
        self.has_timed_out = False
        self._least_seconds = _FIRST_CALL_SECONDS
        if isinstance(connection, Stdio):
            os.environ.update(connection.env)

    @property
    def place(self) -> str:
        return f"at {self.connection.server_url}" if isinstance(self.connection, Http) else "on this machine"

    def flag(self, flag: str) -> str | None:
        """Read a flag of `memory mcp` in an entry that uses stdio."""
        return flag_value(flag, self.connection.args) if isinstance(self.connection, Stdio) else None

    def call(self, route: str, /, **arguments: Any) -> Json:
        """Call a route and return its reply. Arguments that are None are left out."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return self._in_time(lambda: self._call(route, given))

    def _in_time(self, work: Callable[[], Json]) -> Json:
        """Work in a thread, since no socket's timeout covers a name's look-up or a reply that trickles."""
        outcome: list[Json | Exception] = []

        def run() -> None:
            try:
                outcome.append(work())
            except Exception as error:
                outcome.append(error)

        worker = Thread(target=run, daemon=True)
        worker.start()
        worker.join(max(_STARTED + self.seconds - time.monotonic(), self._least_seconds))
        if not outcome:
            self.has_timed_out = True
            raise TimedOut("It did not answer in time.")
        self._least_seconds = _LATER_CALL_SECONDS
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    def _call(self, route: str, arguments: Json) -> Json:
        if isinstance(self.connection, Stdio):
            from memory_site.cli.caller import run_as

            space, actor = self.flag("--space") or "default", self.flag("--actor")
            read_only = "--read-only" in self.connection.args
            reply: Json = run_as(
                _OPERATIONS[route], space, arguments, actor=actor, read_only=read_only
            ).as_json()
            return reply
        url, token = self.connection.server_url, self.connection.token
        if not re.fullmatch(r"[ -~]+", token):
            raise Unauthorized("The token is malformed.")
        if local := _LOOPBACK.fullmatch(url):
            return _call_loopback(local, token, route, arguments)
        from memory_site.cli.remote import RemoteServer

        return RemoteServer(url, token).call(route, arguments)


def find_link(client: Client, entry_name: str) -> Link | None:
    """Use MEMORY_SERVER_URL and MEMORY_TOKEN if both are set, and else the client's entry."""
    url, token = (os.environ.get(name, "").strip() for name in ("MEMORY_SERVER_URL", "MEMORY_TOKEN"))
    if url and token:
        return Link(Http(f"{url.rstrip('/')}/mcp", token), name=f"{client.name} {url} {token}")
    return entry_link(client, entry_name)


def entry_link(client: Client, entry_name: str) -> Link | None:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        settings = parse(client.path.read_bytes().decode(), client.syntax)
        if connection := client.connection(settings[client.section][entry_name]):
            # Without the token, so that capture catches up after a refused one has been replaced.
            return Link(connection, name=f"{client.name} {entry_name}")
    return None


def _call_loopback(address: re.Match[str], token: str, route: str, arguments: Json) -> Json:
    """Call a server on this machine in plain HTTP/1.0, past any proxy.

    Importing `urllib` or `http.client` takes about as long as the server needs to answer a prompt.
    """
    method, path = route.split()
    body = json.dumps(arguments).encode()
    if method == "GET":
        from urllib.parse import urlencode

        path, body = f"{path}?{urlencode(arguments, errors='replace')}", b""
    head = (
        f"{method} {path} HTTP/1.0\r\nHost: {address[1]}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    try:
        # As bytes, the host's name needs no codec to be loaded.
        host: Any = address[2].strip("[]").encode()
        with socket.create_connection((host, int(address[3]))) as server, server.makefile("rb") as stream:
            server.sendall(head.encode() + body)
            reply = json.loads(stream.read().partition(b"\r\n\r\n")[2])
    except (OSError, OverflowError) as error:
        raise Unavailable(f"The call failed: {error}.") from None
    except ValueError:
        reply = None
    if isinstance(reply, dict) and "latencyMs" in reply and "error" not in reply:
        return reply
    raise refusal_in(reply) or UpstreamError("What answers there is not Memory.")
