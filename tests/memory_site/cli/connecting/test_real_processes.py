"""What `memory connect` wrote, used the way a client uses it."""

import json
import os
import socket
import subprocess
from copy import copy

import pytest

from memory_site.cli.connecting.clients import CLIENTS
from memory_site.cli.connecting.files import read_settings
from memory_site.cli.connecting.hook_formats import HOOK_FORMATS
from tests.support.home import put
from tests.support.installation import PROGRAM

CLAUDE = CLIENTS["claude-code"]


@pytest.fixture(autouse=True)
def home(repositories):
    return repositories.home


def connect(installation, *words):
    """An installation that is older than this test still has the real home folder in its settings."""
    here = copy(installation)
    own = {name: value for name, value in here.environment.items() if name.startswith(("MEMORY_", "TURSO_"))}
    here.environment = os.environ | own
    return here.run("connect", *words)


def entry_of(client):
    return json.loads(CLIENTS[client].path.read_text())["mcpServers"]["memory"]


def bare_environment():
    return {name: os.environ[name] for name in ("HOME", "no_proxy", "GIT_CONFIG_NOSYSTEM")}


def hook_settings():
    return read_settings(HOOK_FORMATS[CLAUDE.name].path, "JSON")


def keep_the_released_hook():
    hook = {"type": "command", "command": f"{PROGRAM} context --hook"}
    put(HOOK_FORMATS[CLAUDE.name].path, json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))


def start_session(folder, event='{"hook_event_name": "SessionStart"}'):
    """The event's stream stays open, which must not hold the hook up."""
    [group] = hook_settings().get("hooks", "SessionStart")
    folder.mkdir(exist_ok=True)
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "w") as client:
        print(event, file=client, flush=True)
        command = group["hooks"][0]["command"]
        done = subprocess.run(
            command,
            shell=True,
            stdin=stdin,
            env=bare_environment(),
            cwd=folder,
            capture_output=True,
            timeout=60,
        )
    assert (done.returncode, done.stderr) == (0, b"")
    printed = done.stdout.decode()
    return printed if "--hook" in command else json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def test_a_client_finds_the_server_on_its_port_and_each_session_is_briefed(server, mcp_client, home):
    server.installation.run("space", "create", "hooked")
    connect(server.installation, "claude-code", "--hooks", "--space", "hooked")
    entry = entry_of("claude-code")
    client = mcp_client.http(entry["url"], entry["headers"]["Authorization"].split()[1])
    client.call("memory_write", path="/rules", content="Đà: never deploy on Fridays.", tags=["pinned"])
    client.call("memory_write", path="/a", content="The harbour project bills by the night.")
    assert client.call("memory_history")["changes"][0]["actor"] == "claude-code"

    seen = start_session(home / "harbour")
    assert "Đà: never deploy on Fridays." in seen
    assert "bills by the night" in seen
    assert "mem_" not in hook_settings().text


def test_a_stdio_entry_and_its_hook_need_no_server_and_no_environment(installation, mcp_client, home):
    installation.run("space", "create", "shop")
    connect(installation, "claude-desktop", "--write", "--space", "shop")
    entry = entry_of("claude-desktop")
    client = mcp_client.program([entry["command"], *entry["args"]], bare_environment() | entry["env"], home)
    client.call("memory_write", path="/rules", content="Prices are in cents.", tags=["pinned"])
    assert client.call("memory_history")["changes"][0]["actor"] == "local:claude-desktop"

    connect(installation, "claude-code", "--hooks", "--stdio", "--space", "shop")
    assert "Prices are in cents." in start_session(home)
    assert "--project auto" in " ".join(entry_of("claude-code")["args"])
    assert "--project" not in entry["args"]


@pytest.mark.parametrize("hook", ["current", "released"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_a_session_is_briefed_on_the_project_of_its_folder(server, repositories, transport, hook):
    space = f"briefed-{transport}-{hook}"
    server.installation.run("space", "create", space)
    connect(
        server.installation, "claude-code", "--hooks", "--space", space, *["--stdio"] * (transport == "stdio")
    )
    if hook == "released":
        keep_the_released_hook()
    agent = server.client(server.token("agent", "--space", space))
    for project in ("shop", "blog"):
        agent.patch("/api/task", json={"project": project, "activeTask": f"Mend the {project}"})
    worktree = repositories.worktree(repositories.create("a", "git@example.com:acme/shop.git"), "fix")
    blog = repositories.create("blog")

    seen = start_session(blog, json.dumps({"hook_event_name": "SessionStart", "cwd": str(worktree)}))
    assert ("Mend the shop" in seen, "/projects/shop" in seen, "blog" in seen) == (True, True, False)
    seen = start_session(blog, '{"hook_event_name": "SessionStart", "cwd": "/no/such/folder"}')
    assert ("Mend the blog" in seen, "shop" in seen) == (True, False)


def test_a_session_is_briefed_even_if_the_server_names_no_project(server, home):
    server.installation.run("space", "create", "nameless")
    token = server.token("agent", "--space", "nameless", "--folder", "/notes")
    server.client(token).put("/api/documents/notes/a", json={"content": "The harbour bills by the night."})
    assert server.client(token).post("/api/projects", json={"folder": "/harbour"}).status_code == 403
    keep_the_released_hook()
    entry = {"url": f"{server.url}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
    CLAUDE.path.write_text(json.dumps({"mcpServers": {"memory": entry}}))
    assert "bills by the night" in start_session(home / "harbour", "not JSON")


@pytest.mark.parametrize("listens", [False, True], ids=["down", "hung"])
def test_the_released_hook_says_nothing_when_memory_does_not_answer(home, listens):
    keep_the_released_hook()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"
        entry = {"url": url, "headers": {"Authorization": "Bearer mem_x"}}
        CLAUDE.path.write_text(json.dumps({"mcpServers": {"memory": entry}}))
        assert start_session(home) == ""
