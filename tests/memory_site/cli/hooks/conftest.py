import json
import os
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from itertools import count

import pytest

from memory_site.cli.connecting.clients import CLIENTS, Http, Stdio
from memory_site.cli.connecting.hook_formats import HOOK_FORMATS
from tests.support.home import put
from tests.support.installation import PROGRAM

_numbers = count()


class Hooks:
    """Runs real hook processes as a client would, against a space of the shared server."""

    def __init__(self, server, space, folder):
        self.server, self.space, self.folder = server, space, folder
        self.token = server.token("client", "--space", space)
        self.api = server.client(self.token)
        self.connect()

    def connect(self, url=None, token=None):
        connection = Http(f"{url or self.server.url}/mcp", token or self.token)
        for name in HOOK_FORMATS:
            put(CLIENTS[name].path, CLIENTS[name].snippet(connection))

    def connect_over_stdio(self, **settings):
        environment = self.server.installation.environment
        own = {name: value for name, value in environment.items() if name.startswith(("MEMORY_", "TURSO_"))}
        for name in HOOK_FORMATS:
            words = ["mcp", f"--actor=local:{name}", "--space", self.space, "--project", "auto"]
            put(CLIENTS[name].path, CLIENTS[name].snippet(Stdio(str(PROGRAM), words, own | settings)))

    def event(self, client, moment, *, session="now", **fields):
        [name] = [name for name, its_moment in HOOK_FORMATS[client].events.items() if its_moment == moment]
        if client == "cursor":
            place = {"conversation_id": session, "workspace_roots": [str(self.folder)], "cursor_version": "3"}
        else:
            place = {"session_id": session, "cwd": str(self.folder)}
        return json.dumps({"hook_event_name": name} | place | fields, default=str)

    def start(self, *words, env=None, **streams):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        return subprocess.Popen([PROGRAM, "hook", *words], env=os.environ | (env or {}), **streams)

    def run(self, client, moment, *flags, env=None, **fields):
        return self.answer(client, self.event(client, moment, **fields).encode(), *flags, env=env)

    def answer(self, client, event, *flags, env=None):
        process = self.start(client, *flags, env=env)
        out, err = process.communicate(event, timeout=60)
        assert (process.returncode, err) == (0, b"")
        return json.loads(out)

    def write(self, path, content, **fields):
        self.api.put(f"/api/documents{path}", json={"content": content, **fields}).raise_for_status()


@pytest.fixture
def hooks(server, repositories):
    server.installation.run("space", "create", space := f"hooks-{next(_numbers)}")
    return Hooks(server, space, repositories.create("shop", "git@example.com:acme/shop.git"))


@pytest.fixture
def broken_server():
    """Gives the address of a server that is `down`, is `hung`, or `trickles` a reply without end."""
    is_over = threading.Event()

    def trickle(listener):
        with suppress(OSError):
            while True:
                with suppress(ConnectionError), listener.accept()[0] as client:
                    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                    while not is_over.wait(0.05):
                        client.sendall(b" ")

    def start(how):
        listener = stack.enter_context(socket.socket())
        listener.bind(("127.0.0.1", 0))
        if how != "down":
            listener.listen()
        if how == "trickles":
            threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with ExitStack() as stack:
        yield start
        is_over.set()
