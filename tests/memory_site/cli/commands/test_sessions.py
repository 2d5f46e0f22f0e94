import json
import os
import sys
import uuid

import pytest

from memory_site.cli.remote import RemoteServer
from memory_site.cli.transfer.exemptions import exempt
from tests.support.files import counts, import_bytes, make_folder, make_zip, zip_contents
from tests.support.repositories import Repositories
from tests.support.transcripts import chatgpt, claude_chat, codex, codex_message, cursor, jsonl

KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def repositories(monkeypatch, tmp_path):
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    return Repositories(monkeypatch, tmp_path)


@pytest.fixture
def reply(memory):
    return lambda *words: json.loads(memory(*words, "--json").out)


@pytest.fixture
def name():
    """For a session and its project, since tests share the server."""
    return uuid.uuid4().hex[:12]


def test_a_transcript_is_imported_once_grows_and_stays_forgotten(actor, reply, tmp_path, name):
    path = make_folder(tmp_path, {"a.jsonl": claude_chat("One", "Two", sessionId=name)}) / "a.jsonl"
    assert counts(reply("import", path, "--project", name)) == {"created": 1}
    assert counts(reply("import", path)) == {"unchanged": 1}
    path.write_text(path.read_text() + claude_chat("Three", sessionId=name) + '{"type": "assi')
    grown = reply("import", path)
    assert (grown["updated"], grown["skippedBecause"]) == (1, {"damaged lines": 1})
    [session] = reply("sessions", "list", "--project", name)["sessions"]
    assert (session["id"], session["entries"], session["title"]) == (name, 3, "One")
    if actor == "local:cli":  # The shared server's token may not purge.
        assert reply("sessions", "forget", name)["forgotten"] == [name]
        assert reply("import", path)["skippedBecause"]["forgotten"] == 1


def test_a_server_gets_the_notes_of_a_folder_but_no_raw_transcript(there, reply, tmp_path, monkeypatch, name):
    sent, request = [], RemoteServer._request

    def record(self, method, address, query, body=None):
        sent.append(body)
        if hasattr(body, "read"):
            body.seek(0)
            sent[-1] = repr(zip_contents(body.read())).encode()
        return request(self, method, address, query, body)

    monkeypatch.setattr(RemoteServer, "_request", record)
    chat = claude_chat(f"Use {KEY} <private>hush</private>", sessionId=name)
    files = {f"{name}.md": "A note", "chats/a.jsonl": chat, "history.jsonl": jsonl({"display": KEY})}
    assert counts(reply("import", make_folder(tmp_path, files))) == {"created": 2, "skipped": 1}
    everything = b"".join(sent).decode()
    assert [text in everything for text in ("A note", "Use [redacted]", KEY, "hush")] == [
        True,
        True,
        False,
        False,
    ]


def test_an_upload_takes_the_same_files_and_does_not_look_at_the_servers_disk(owner, repositories):
    shop = repositories.create("shop", "https://h.test/me/only-on-the-server")
    export = json.dumps([chatgpt("t1", ("user", [f"Use {KEY}"], {}))])
    files = {"a.md": "A note", "a.jsonl": claude_chat("Hi", cwd=str(shop)), "conversations.json": export}
    assert counts(import_bytes(owner, make_zip(files))) == {"created": 3}
    assert counts(import_bytes(owner, export.encode())) == {"unchanged": 1}
    sessions = owner.call("list_sessions")["sessions"]
    assert {(one["title"], one.get("project", "")) for one in sessions} == {
        ("Hi", "shop"),
        ("Use [redacted]", ""),
    }


@pytest.fixture
def clients(repositories, monkeypatch, tmp_path):
    """A session of each client, and one in an exempt repository."""
    secret = repositories.create("secret")
    repositories.git(secret, "config", "memory.capture", "false")
    monkeypatch.setenv("CODEX_HOME", str(repositories.home / "moved"))
    gemini = {"sessionId": "g", "messages": [{"id": "1", "type": "user", "content": "Hi"}]}
    files = {
        ".claude/projects/a/a.jsonl": claude_chat("Hi", cwd=str(repositories.create("shop"))),
        ".claude/projects/a/b.jsonl": claude_chat("Hi", sessionId="b", cwd=str(secret / "gone")),
        ".claude/projects/a/empty.jsonl": "",
        "moved/sessions/2026/03/01/rollout-c.jsonl": jsonl(
            codex("session_meta", id="c"), codex_message("user", "Hi")
        ),
        ".gemini/tmp/00/chats/session-g.json": json.dumps(gemini),
        ".cursor/projects/x/agent-transcripts/u/u.jsonl": jsonl(cursor("user", "Hi")),
    }
    return make_folder(repositories.home, files)


def test_past_sessions_come_from_every_client_as_the_dry_run_says(here, clients, memory, reply):
    def as_foretold():
        before, foretold = reply("sessions", "list")["total"], reply("sessions", "import", "--dry-run")
        assert reply("sessions", "list")["total"] == before
        assert reply("sessions", "import") == foretold
        return foretold

    first = as_foretold()
    assert (first["created"], first["skippedBecause"]) == (
        4,
        {"holding no turn": 1, "exempt from capture": 1},
    )
    assert "s1  2026-03-01  claude-code  shop  Hi\n" in memory("sessions", "list").out
    assert memory("sessions", "forget", "--project", "shop").out.startswith("Forgot 1 session.")
    with (clients / ".cursor/projects/x/agent-transcripts/u/u.jsonl").open("a") as file:
        file.write(jsonl(cursor("assistant", "Hello")))
    assert counts(as_foretold()) == {"updated": 1, "unchanged": 2, "skipped": 3}


def test_past_sessions_can_be_chosen_by_client_and_time(here, clients, memory, reply, monkeypatch):
    os.utime(clients / ".gemini/tmp/00/chats/session-g.json", (0, 0))
    assert reply("sessions", "import", "--since", "2026-03-02")["created"] == 1
    assert counts(reply("sessions", "import", "--client", "codex")) == {"created": 1}
    assert "--since" in memory("sessions", "import", "--since", "soon", status=1).err
    monkeypatch.setenv("MEMORY_CAPTURE", "off")
    assert counts(reply("sessions", "import")) == {}


def test_a_run_that_a_hook_noted_as_exempt_is_not_imported(here, clients, reply):
    exempt(str(clients / ".cursor/projects/x/agent-transcripts/u/u.jsonl"))
    imported = reply("sessions", "import", "--client", "cursor")
    assert (imported["created"], imported["skippedBecause"]) == (0, {"exempt from capture": 1})


def test_a_terminal_gets_a_progress_bar(here, clients, memory, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    done = memory("sessions", "import")
    assert "Importing sessions" in done.err
    assert "4 created" in done.out
