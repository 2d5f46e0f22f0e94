import shutil

import pytest
from django.db import connection, connections

from attachments.models import Chunk
from documents.models import Document, Version
from journal.models import Entry
from memory_site.storage.databases.upkeep import database
from memory_site.storage.doctor import Level, examine
from search.engines import engine
from search.models import Facet, Passage
from tests.support.attachments import attach


def said(level):
    return "\n".join(f"{subject}: {finding.text}" for subject, finding in examine() if finding.level is level)


def lose_full_text(space):
    engine().remove(space.pk, list(Passage.objects.filter(item__path="/plan").values_list("pk", flat=True)))


def lose_the_entry(_):
    Entry.objects.all().delete()


@pytest.mark.parametrize(
    ("damage", "path"),
    [
        (lose_full_text, "/plan"),
        (lose_the_entry, "entry:"),
        (lambda _: Passage.objects.filter(item__path="/plan").delete(), "/plan"),
        (lambda _: Facet.objects.all().delete(), "/plan"),
        (lambda _: Document.objects.update(content="Changed behind its back"), "/plan"),
        (lambda _: Entry.objects.update(solution="Changed behind its back"), "entry:"),
    ],
)
def test_a_wrong_index_is_found_and_the_remedy_works(owner, damage, path):
    owner.write("/plan", "Ship on Friday", tags=["launch"])
    owner.call("log", name="Fix the build")
    assert said(Level.FAILED) == ""
    damage(owner.access.space)
    assert f"wrong about {path}" in said(Level.FAILED)
    assert "memory reindex --space default" in said(Level.FAILED)
    owner.call("reindex")
    assert said(Level.FAILED) == ""


@pytest.mark.parametrize(
    "damage", [lambda chunks: chunks.delete(), lambda chunks: chunks.update(data=b"eno")]
)
def test_damaged_bytes_of_an_attachment_are_found_and_the_remedy_works(owner, damage):
    earlier = attach(owner, "/plan.png", b"one")["digest"]
    attach(owner, "/plan.png", b"two")
    attach(owner, "/empty.txt", b"")
    assert said(Level.FAILED) == ""
    damage(Chunk.objects.filter(digest=earlier))
    assert "the bytes of /plan.png are damaged" in said(Level.FAILED)
    owner.call("delete_attachment", path="/plan.png", permanent=True)
    attach(owner, "/plan.png", b"one")
    assert said(Level.FAILED) == ""


@pytest.mark.parametrize("lost", [[2], [3], [1, 2, 3]])
def test_a_gap_in_history_is_found(owner, lost):
    for text in ("One", "Two", "Three"):
        owner.write("/plan", text)
    Version.objects.filter(number__in=lost).delete()
    assert "versions are missing from /plan" in said(Level.FAILED)


def test_versions_dropped_on_purpose_are_no_damage(owner, configure):
    configure(max_versions=1)
    for text in ("One", "Two", "Three"):
        owner.write("/plan", text)
    assert said(Level.FAILED) == ""


def test_a_missing_table_is_damage(db):
    connection.cursor().execute("DROP TABLE documents_link")
    assert "it has no table documents_link" in said(Level.FAILED)


@pytest.mark.engine("sqlite", "libsql")
def test_rows_that_refer_to_nothing_are_damage(owner):
    owner.write("/plan", "Text")
    document = Document.objects.get().pk
    Version.objects.update(document=document + 1)
    assert database().damage() == ["documents_version refers to rows that documents_document lacks (1)"]
    Version.objects.update(document=document)


def test_a_setting_that_cannot_work_fails_and_an_unwise_one_is_advice(db, configure, tmp_path):
    configure(api_key="short", llm_key="unused-secret", public_url="http://memory.example")
    assert said(Level.FAILED) == ""
    advice = said(Level.WARNING)
    for words in ("MEMORY_API_KEY is short", "MEMORY_LLM_KEY does nothing", "not https", "They are off"):
        assert words in advice
    assert "unused-secret" not in advice
    configure(knowledge_dir=tmp_path / "missing", embedding_model=str(tmp_path))
    assert "MEMORY_KNOWLEDGE_DIR" in said(Level.FAILED)
    assert "MEMORY_EMBEDDING_MODEL cannot be loaded" in said(Level.FAILED)


def test_a_model_that_is_not_downloaded_yet_and_a_filling_disk_are_advice(db, configure, monkeypatch):
    configure(embedding_model="someone/some-model")
    usage = shutil.disk_usage(".")._replace(free=3 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert said(Level.FAILED) == ""
    assert "`memory serve` downloads it" in said(Level.WARNING)
    assert "Only 3 MiB are free" in said(Level.WARNING)


@pytest.mark.engine("sqlite", "libsql")
def test_an_affected_sqlite_is_advice(db, monkeypatch):
    monkeypatch.setattr(type(connections["default"]), "get_database_version", lambda _: (3, 40, 1))
    assert "3.40.1 has a rare bug in WAL mode" in said(Level.WARNING)
    monkeypatch.setattr(type(connections["default"]), "get_database_version", lambda _: (3, 51, 3))
    assert "WAL" not in said(Level.WARNING)


@pytest.mark.engine("sqlite", "libsql")
def test_the_command_passes_an_empty_folder_and_fails_a_damaged_file(installation):
    healthy = installation.attempt("doctor")
    assert (healthy.returncode, "is whole" in healthy.stdout) == (0, True)
    assert "warning embeddings" in healthy.stderr
    file = max(installation.data_dir.iterdir(), key=lambda each: each.stat().st_size)
    whole = file.read_bytes()
    for content in (whole[:-8192] + b"\xff" * 8192, b"Not a database at all" * 100):
        file.write_bytes(content)
        damaged = installation.attempt("doctor")
        assert (damaged.returncode, "restore the last backup" in damaged.stderr) == (1, True)
    assert "`memory doctor`" in installation.attempt("read", "/plan").stderr
