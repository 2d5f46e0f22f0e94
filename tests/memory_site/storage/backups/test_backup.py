import gzip
import json
import random
import stat

import pytest
from django.contrib.sessions.models import Session

from base.errors import Conflict, InvalidArgument, Refusal, Unavailable
from base.limits import MAX_DOCUMENT_BYTES, MIB
from documents.models import Document
from memory_site.storage.backups.files import read_tables
from memory_site.storage.backups.restoring import restore_backup
from memory_site.storage.backups.saving import save_backup
from memory_site.storage.doctor import Level, examine
from spaces.access import local_access
from spaces.tenancy import get_space
from spaces.users import get_owner
from tests.support import sample
from tests.support.agent import Agent
from tests.support.attachments import attach, attached, bytes_at
from tests.support.pages import logged_in

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "memory.backup"


def rows_in(file):
    return {table.name: list(table.rows) for table in read_tables(file)}


def rewrite(file, change):
    lines = change([json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()])
    file.write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))


def test_a_restore_brings_back_every_row_and_answer_and_saves_what_it_replaces(file, tmp_path):
    tokens = sample.fill()
    answers = sample.answers(tokens)
    save_backup(file)
    latecomer = Agent(get_space(), "latecomer")
    latecomer.write("/shop/decisions", "Overwritten with zebras")
    assert latecomer.found("zebras") == ["/shop/decisions"]

    restored = restore_backup(file, replace=True)

    save_backup(again := tmp_path / "again.backup")
    assert rows_in(again) == rows_in(file)
    assert sample.answers(tokens) == answers
    assert not [finding for _, finding in examine() if finding.level is Level.FAILED]
    assert "zebras" in str(rows_in(restored.earlier_state)["documents_document"])
    successor = Agent(get_space(), "successor")
    assert successor.found("zebras") == []
    assert successor.write("/new", "Gets an id that no restored row has")["action"] == "created"


def test_data_is_never_replaced_unasked_but_a_database_that_was_only_served_is(file):
    local_access(get_space())
    logged_in(get_owner())
    save_backup(file)
    assert restore_backup(file).earlier_state is None
    agent = Agent(get_space(), "agent")
    with pytest.raises(Conflict, match="--replace"):
        restore_backup(file)
    assert agent.get("/api/documents").status_code == 200


def test_a_backup_is_private_and_holds_no_token_and_no_login(owner, file):
    logged_in(get_owner())
    save_backup(file)
    text = gzip.decompress(file.read_bytes()).decode()
    assert owner.token not in text
    assert Session.objects.get().session_key not in text
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_attachments_come_back_with_their_history_and_the_trash(owner, file):
    large = random.Random(1).randbytes(6 * MIB + 1)
    attach(owner, "/film.mp4", b"\0first", large)
    attach(owner, "/empty", b"")
    owner.call("delete_attachment", path=attach(owner, "/old.png", b"old")["path"])
    save_backup(file)
    owner.call("delete_attachment", path="/film.mp4", permanent=True)
    restore_backup(file, replace=True)
    owner.call("restore_from_trash", ids=[item["id"] for item in owner.call("trash")["items"]])
    attach(owner, "/new.png", b"new")
    assert attached(owner) == {"/film.mp4": large, "/empty": b"", "/old.png": b"old", "/new.png": b"new"}
    assert bytes_at(owner, "/film.mp4", version=1) == b"\0first"


def test_the_largest_documents_come_back(owner, file):
    content = "é" * (MAX_DOCUMENT_BYTES // 2)
    owner.write("/large", "Small at first")
    owner.call("delete", path="/large")
    Document.objects.update(content=content)  # Indexing it would take longer than all these tests.
    save_backup(file)
    restore_backup(file, replace=True)
    assert Document.objects.get().content == content


def test_only_an_earlier_backup_is_overwritten(file, tmp_path):
    save_backup(file)
    save_backup(file)
    (notes := tmp_path / "notes.md").write_text("Precious")
    for target in (notes, tmp_path):
        with pytest.raises(Conflict, match="not an earlier backup"):
            save_backup(target)
    with pytest.raises(Unavailable, match="cannot be written"):
        save_backup(tmp_path / "missing" / "memory.backup")
    assert notes.read_text() == "Precious"
    assert sorted(tmp_path.iterdir()) == [file, notes]


def without_rows_of(table):
    def change(lines):
        start = next(
            n for n, line in enumerate(lines) if isinstance(line, dict) and line.get("table") == table
        )
        return [*lines[: start + 1], *lines[start + 2 : -1], {"rows": lines[-1]["rows"] - 1}]

    return change


def test_a_damaged_or_foreign_file_is_refused_and_changes_nothing(owner, file):
    owner.write("/plan", "Before the backup")
    save_backup(file)
    owner.write("/plan", "After the backup")
    whole = file.read_bytes()
    flipped = whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:]
    for content, cause in [
        (whole[:-100], "its end is missing"),
        (flipped, "checksum"),
        (b"", "not a backup"),
        (b"# A note", "not a backup"),
        (gzip.compress(b"[]"), "not a backup"),
    ]:
        file.write_bytes(content)
        with pytest.raises(InvalidArgument, match=cause):
            restore_backup(file, replace=True)
    for change, cause in [
        (lambda lines: lines[:-1], "rows are missing"),
        (without_rows_of("spaces_actor"), "refused its rows"),
        (lambda lines: [lines[0], {"table": "x", "columns": ["y"]}, [1], {"rows": 1}], "no table or column"),
        (lambda lines: [lines[0] | {"version": 2}, *lines[1:]], "newer release"),
        (lambda lines: [lines[0] | {"migrations": [["spaces", "0999_next"]]}, *lines[1:]], "newer release"),
    ]:
        file.write_bytes(whole)
        rewrite(file, change)
        with pytest.raises(Refusal, match=cause):
            restore_backup(file, replace=True)
    assert owner.found("after") == ["/plan"]
    assert owner.read("/plan")["content"] == "After the backup"


def test_an_empty_database_never_overwrites_a_backup_that_has_content(owner, file, tmp_path):
    save_backup(empty := tmp_path / "empty.backup")
    owner.write("/plan", "The only copy")
    save_backup(file)
    restore_backup(empty, replace=True)
    with pytest.raises(Conflict, match="right database"):
        save_backup(file)
    assert "The only copy" in str(rows_in(file))


def test_a_backup_removes_the_drafts_that_killed_ones_have_left(file):
    others = file.with_name(".film.mp4.0123abcd.part")
    for draft in (file.with_name(".memory-0123abcd"), file.with_name(f".{file.name}.0123abcd.part"), others):
        draft.write_bytes(b"half")
    save_backup(file)
    assert set(file.parent.iterdir()) == {file, others}
