import hashlib
import json
import re
import shutil
import subprocess
import sys

import pytest

from base.checkouts import identify
from base.sessions import MAX_TURN_CHARACTERS
from memory_site.cli.transfer.transcripts import may_capture, send_transcript
from tests.support.files import make_folder
from tests.support.installation import REPOSITORY
from tests.support.repositories import Repositories
from tests.support.transcripts import (
    Received,
    claude,
    claude_chat,
    codex,
    codex_message,
    cursor,
    jsonl,
    read_path,
    tool_use,
)

GROWING = {
    "claude-code": jsonl(
        claude("user", "Go on", cwd="/gone/shop"),
        *(
            claude(
                "assistant", [{"text": "word " * (MAX_TURN_CHARACTERS // 14)}, tool_use("Bash", command="ls")]
            )
            for _ in range(4)
        ),
        claude_chat("Go on", "Done", "Go on", "Done", cwd="/gone/shop/src"),
    ),
    "codex": jsonl(
        codex("session_meta", id="c1", cwd="/gone/shop"),
        *(
            line
            for second in (1, 2, 2, 3)
            for line in (
                codex("turn_context", model="gpt-5"),
                codex_message("user", "Go on", second=second),
                codex_message("assistant", "Working"),
                codex_message("assistant", "Done"),
            )
        ),
    ),
    "gemini": jsonl(
        {"sessionId": "g1", "projectHash": "00"},
        *(
            line
            for id in "abc"
            for line in (
                {"id": id, "type": "user", "content": "Go on"},
                {"id": id * 2, "type": "gemini", "content": "Working"},
                {"id": id * 2, "type": "gemini", "content": "Working", "toolCalls": [{"name": "ls"}]},
            )
        ),
    ),
    "cursor": jsonl(
        *[cursor("user", "Go on"), cursor("assistant", "Working"), cursor("assistant", "Done")] * 3
    ),
}


@pytest.fixture
def repositories(monkeypatch, tmp_path):
    return Repositories(monkeypatch, tmp_path)


def _without_times(received):
    return [(key, turn | {"at": None}) for key, turn in received.turns.items()]


@pytest.mark.parametrize("client", GROWING)
def test_capturing_a_file_as_it_grows_gives_what_one_import_gives(tmp_path, client):
    path, received, start = tmp_path / "chat.jsonl", Received(), 0
    text = GROWING[client]
    for end in (found.end() for found in re.finditer("\n", text)):
        for written in (text[: end - 9], text[:end]):  # First with a half-written line.
            path.write_text(written)
            start = send_transcript(path, send=received, client=client, start=start)
    whole = read_path(path)
    assert _without_times(received) == _without_times(whole)
    [last], [session] = received.calls[-1]["sessions"], whole.sessions.values()
    assert last.get("checkout") == session.get("checkout")
    assert len(last["turns"]) == (6 if client == "cursor" else 2)


@pytest.mark.parametrize("replacement", [["New"], ["Uno", "Dos", "Tri", "Qua"]])
def test_a_file_that_shrank_or_was_replaced_is_read_from_its_start(tmp_path, replacement):
    def write(texts):
        path.write_text(jsonl(*(claude("user", text, uuid=text) for text in texts)))

    path, received = tmp_path / "chat.jsonl", Received()
    write(["One", "Two", "Six"])
    start = send_transcript(path, send=Received(), client="claude-code")
    write(replacement)
    send_transcript(path, send=received, client="claude-code", start=start)
    assert received.said == replacement


def test_the_hooks_session_and_folder_serve_where_the_file_has_none(repositories, tmp_path):
    path, received = make_folder(tmp_path, {"a.jsonl": GROWING["cursor"]}) / "a.jsonl", Received()
    send_transcript(path, send=received, client="cursor", session_id="s", folder=repositories.plain("shop"))
    assert received.sessions["s"]["checkout"] == {"folder": str(tmp_path / "shop")}


def test_capturing_loads_nothing_slow(tmp_path):
    path = make_folder(tmp_path, {"a.jsonl": claude_chat("See 9fceb02d0ae598e95dc970b74767f19372d61af8")})
    code = (
        "import sys, pathlib; from memory_site.cli.transfer.transcripts import send_transcript;"
        "send_transcript(pathlib.Path(sys.argv[1]), send=lambda _: {'sessions': []}, client='claude-code');"
        "print({'django', 'pydantic', 'detect_secrets', 'ijson', 'chardet'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, path / "a.jsonl"], cwd=REPOSITORY).strip()
        == b"set()"
    )


def test_a_run_or_a_repository_can_be_exempt(repositories, monkeypatch):
    shop, blog = repositories.create("shop"), repositories.create("blog")
    repositories.git(shop, "config", "memory.capture", "no")
    folders = [shop, shop / "gone", repositories.worktree(shop, "fix"), blog]
    assert list(map(may_capture, folders)) == [False, False, False, True]
    monkeypatch.setenv("MEMORY_CAPTURE", "OFF")
    assert not may_capture(blog)


def _checkout(folder, name, content):
    [session] = read_path(make_folder(folder, {name: content}) / name).sessions.values()
    return session.get("checkout")


@pytest.mark.parametrize("worktree", ["shop/.claude/worktrees/fix", "shop-fix"])
def test_a_worktree_that_is_gone_still_belongs_to_its_repository(repositories, tmp_path, worktree):
    shop = repositories.create("shop", "https://h.test/me/shop")
    shutil.rmtree(gone := repositories.worktree(shop, worktree))
    checkout = _checkout(tmp_path, "a.jsonl", claude_chat("Hi", cwd=str(gone / "src")))
    assert checkout == {"remote": "h.test/me/shop", "folder": identify(shop).folder}


@pytest.mark.parametrize(
    ("cwd", "folder"),
    [
        ("/gone/shop/.claude/worktrees/fix/src", "/gone/shop"),
        ("/Users/other/.worktrees/fix/src", "/Users/other/.worktrees/fix"),
        ("C:\\code\\shop", "/c/code/shop"),
        ("C:\\Users\\other", None),
        ("/home/other", None),
        ("/gone/\0", None),
    ],
)
def test_a_folder_of_another_machine_is_known_by_its_path(tmp_path, cwd, folder):
    assert _checkout(tmp_path, "a.jsonl", claude_chat("Hi", cwd=cwd)) == (folder and {"folder": folder})


@pytest.mark.parametrize("known_by", ["marker", "name", "hash"])
def test_geminis_folder_is_looked_up(repositories, tmp_path, known_by):
    shop = str(repositories.plain("shop"))
    registry = json.dumps({"projects": {"/other": "other", shop: "shop" if known_by == "name" else "later"}})
    make_folder(
        tmp_path, {"tmp/shop/.project_root": shop} if known_by == "marker" else {"projects.json": registry}
    )
    digest = hashlib.sha256(shop.encode()).hexdigest() if known_by == "hash" else "00"
    chat = GROWING["gemini"].replace('"00"', f'"{digest}"')
    assert _checkout(tmp_path, "tmp/shop/chats/a.jsonl", chat) == {"folder": shop}


@pytest.mark.parametrize("name", ["my.code/web_shop", "my/gone-shop"])
def test_cursors_folder_is_worked_out_from_its_slug(repositories, tmp_path, name):
    repositories.plain("my.code/web_shop"), repositories.plain("my")
    slug = re.sub(r"[\W_]+", "-", str(tmp_path / name)).strip("-")
    checkout = _checkout(tmp_path, f"projects/{slug}/agent-transcripts/a/a.jsonl", GROWING["cursor"])
    assert checkout == {"folder": str(tmp_path / name)}
