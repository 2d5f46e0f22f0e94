"""What was destroyed is in no file of the data folder, while a real server goes on running."""

import gzip
import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from memory_site.storage.databases.sqlite import base as sqlite_backend
from operations.core import scrubbing
from search.terms import stem
from tests.support.installation import REPOSITORY
from tests.support.server import wait_until

pytestmark = pytest.mark.engine("sqlite", "libsql")

FILLER = "".join(f"Line {number} of an ordinary note.\n" for number in range(300))


def secret_for(letter):
    """A word whose stem differs from it, and that shares no more than its first letter with another."""
    return f"{letter}qxzvKwjhgfdrunning"


def files_holding(installation, secret):
    # The full-text index leaves out the start that a term shares with the one before it.
    traces = [trace[2:].encode() for trace in (secret, secret.lower(), stem(secret.lower()))]
    files = [file for file in installation.data_dir.rglob("*") if file.is_file()]
    return [file.name for file in files if any(trace in file.read_bytes() for trace in traces)]


def sent(answer):
    assert answer.is_success, answer.text
    return answer.json()


def test_a_purge_a_redaction_and_an_expiry_leave_no_bytes(installation, start_server):
    server = start_server(workers=2, MEMORY_RATE_LIMIT="0")
    api = server.client(server.token("owner", "--allow-purge"), headers={"Connection": "close"})
    secret = secret_for("b")

    def write_versions():
        for content in (f"{FILLER}{secret}", f"# {secret}\n{FILLER}", FILLER):
            sent(api.put("/api/documents/note", json={"content": content, "tags": [secret]}))

    def empty_the_trash():
        return api.post(
            "/api/trash/purge", json={"ids": [i["id"] for i in sent(api.get("/api/trash"))["items"]]}
        )

    def check(destroy):
        for number in range(4):  # So that both workers have the database open.
            sent(
                api.put(f"/api/documents/other-{number}", json={"content": FILLER, "mergeStrategy": "append"})
            )
        assert files_holding(installation, secret)
        [warning] = sent(destroy())["warnings"]
        assert warning.startswith("Backups and exports")
        assert files_holding(installation, secret) == []

    write_versions()
    check(lambda: api.delete("/api/documents/note", params={"permanent": True}))
    write_versions()
    check(lambda: api.post("/api/redact", json={"text": secret}))
    sent(api.post("/api/memories", json={"content": secret, "expiresAt": "2020-01-01"}))
    check(lambda: api.post("/api/memories/prune"))
    entry = sent(api.post("/api/log", json={"name": secret}))
    check(lambda: api.delete(f"/api/documents/{entry['path']}", params={"permanent": True}))
    relation = {"from": "a", "to": "b", "relationType": secret}
    sent(api.post("/api/graph", json={"relations": [relation]}))
    sent(api.post("/api/graph", json={"deleteRelations": [relation]}))
    check(empty_the_trash)
    for content in (f"\0{FILLER * 200}{secret}", FILLER):
        sent(api.put("/api/files/scan.png", content=content.encode()))
    sent(api.delete("/api/files/scan.png"))
    check(empty_the_trash)

    sent(api.post("/api/memories", json={"content": secret, "expiresAt": "2020-01-01"}))
    assert files_holding(installation, secret)
    server.restart()  # A server prunes by itself when it starts.
    wait_until(lambda: not files_holding(installation, secret))
    assert secret not in server.log_text
    assert sent(api.get("/api/search", params={"q": "ordinary"}))["results"]
    assert "agrees with every document" in installation.run("doctor")


@pytest.mark.engine("sqlite")
def test_what_the_first_release_left_in_free_pages_goes_too_and_its_backup_is_named(
    installation, start_server
):
    installation.data_dir.mkdir()
    file = installation.data_dir / "memory.sqlite3"
    file.write_bytes(gzip.decompress((REPOSITORY / "tests/releases/0.1.0/memory.sqlite3.gz").read_bytes()))
    secret = secret_for("c")
    with closing(sqlite3.connect(file, isolation_level=None)) as released:
        released.execute("PRAGMA secure_delete = OFF")
        released.execute("INSERT INTO search_text (rowid, terms) VALUES (1, ?)", [f"{secret} " * 50_000])
        released.execute("DELETE FROM search_text WHERE rowid = 1")
    server = start_server(workers=2)
    api = server.client(server.token("purger", "--allow-purge"))
    assert "memory.sqlite3" in files_holding(installation, secret)

    [warning] = sent(api.post("/api/redact", json={"text": secret}))["warnings"]
    assert "backups/before-upgrade-to-" in warning
    assert files_holding(installation, secret) == []


def purge(owner):
    owner.write("/note", "x")
    return owner.call("delete", path="/note", permanent=True)["warnings"]


@pytest.mark.engine("sqlite")
def test_a_long_read_is_reported_and_fails_no_one(transactional_db, owner, monkeypatch):
    monkeypatch.setattr(sqlite_backend, "READERS_SECONDS", 0)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM documents_document").fetchall()
        assert "a long read" in purge(owner)[0]
        assert owner.write("/next", "x")["action"] == "created"
    assert len(purge(owner)) == 1


def test_a_database_too_large_to_rewrite_unasked_is_reported(transactional_db, owner, monkeypatch):
    monkeypatch.setattr(scrubbing, "LARGEST_UNASKED_BYTES", 4096)
    assert "too large to rewrite now. Run `memory scrub`" in purge(owner)[0]
    assert owner.listed() == []


def test_a_scrub_that_fails_is_reported_and_the_purge_stands(transactional_db, owner):
    def full_disk(execute, sql, *details):
        if sql == "VACUUM":
            raise OperationalError("database or disk is full")
        return execute(sql, *details)

    with connection.execute_wrapper(full_disk):
        assert "database or disk is full. Run `memory scrub`" in purge(owner)[0]
    assert owner.write("/note", "x")["version"] == 1


def test_memory_scrub_wipes_a_version_that_was_dropped(installation):
    secret = secret_for("d")
    for content in (FILLER + secret, "x"):
        installation.run("write", "/note", stdin=content, MEMORY_MAX_VERSIONS="1")
    assert files_holding(installation, secret)
    assert "hold nothing that was destroyed" in installation.run("scrub")
    assert files_holding(installation, secret) == []


def test_a_deleted_space_leaves_no_bytes_and_ends_its_tokens_on_every_worker(installation, start_server):
    server, secret = start_server(workers=2), secret_for("f")
    installation.run("space", "create", "shop")
    api = server.client(server.token("agent", "--space", "shop"), headers={"Connection": "close"})
    sent(api.put("/api/documents/note", json={"content": FILLER + secret}))
    installation.run("space", "rename", "shop", "store")
    assert all(sent(api.get("/api/search", params={"q": secret}))["results"] for _ in range(4))

    unconfirmed = installation.attempt("space", "delete", "store")
    assert (unconfirmed.returncode, "1 document, 1 token" in unconfirmed.stdout) == (1, True)
    assert files_holding(installation, secret)
    installation.run("space", "delete", "store", "--confirm", "store")
    assert files_holding(installation, secret) == []
    assert {api.get("/api/search", params={"q": secret}).status_code for _ in range(4)} == {401}
    assert "agrees with every document" in installation.run("doctor")
