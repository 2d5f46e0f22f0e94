"""The index follows every write, and each process's picture of it follows the index."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from base.sql import run_sql
from search import changes
from search.embedding.queue import pending_count
from search.embedding.worker import embed_pending
from search.engines import engine
from search.indexing.passages import MAX_CHARACTERS, split_into_passages
from search.indexing.records import IndexRecord, Section
from search.models import Change, Passage
from search.querying import snapshot

PARAGRAPHS = [
    f"Paragraph {number} tells of one more step in the long history of this system." for number in range(120)
]


def test_search_follows_edits_moves_the_trash_and_restores(owner):
    owner.write("/alpha", "Cache")
    assert owner.found("cache") == ["/alpha"]
    owner.write("/alpha", "Queue", title="Note")
    assert (owner.found("cache"), owner.found("queue")) == ([], ["/alpha"])
    owner.edit("/alpha", "move", to="/omega")
    assert (owner.found("alpha"), owner.found("omega")) == ([], ["/omega"])
    owner.call("delete", path="/omega")
    assert owner.found("queue") == []
    owner.call("restore", path="/omega")
    assert owner.found("queue") == ["/omega"]
    owner.call("delete", path="/omega", permanent=True)
    assert owner.found("queue") == []
    assert not Passage.objects.exists()


@given(
    st.lists(st.sampled_from(["word", "Sentence. ", " ", "\n", "\n\n", "缓存" * 40, "x" * 700]), max_size=60)
)
def test_passages_hold_all_of_the_text_and_are_short(pieces):
    text = "".join(pieces)
    fields = {
        "shelf": 1,
        "ref": 1,
        "path": "/a",
        "key": "/a",
        "kind": "note",
        "title": "",
        "updated_at": None,
    }
    passages = [piece.text for piece in split_into_passages(IndexRecord(sections=[Section(text)], **fields))]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert max(map(len, passages)) <= MAX_CHARACTERS


@pytest.mark.parametrize("operation", ["append", "prepend"])
def test_an_edit_keeps_the_vectors_of_the_passages_that_it_leaves_alone(owner, service, operation):
    owner.write("/long", "\n\n".join(PARAGRAPHS), title="History")
    assert pending_count(owner.access) > 15
    embed_pending()
    owner.edit("/long", operation, content="A fresh remark about penguins.")
    assert 1 <= pending_count(owner.access) <= 3
    embed_pending()
    owner.edit("/long", "move", to="/elsewhere")
    assert pending_count(owner.access) == 0
    assert owner.found("penguins") == owner.found("elsewhere") == ["/elsewhere"]


def test_a_search_after_a_write_reads_only_the_new_vectors(owner, notes, service):
    notes(owner, {f"/n{number}": f"Note {number}" for number in range(50)})
    embed_pending()
    owner.found("note")
    owner.write("/new", "A car")
    embed_pending()
    with CaptureQueriesContext(connection) as queries:
        assert owner.found("automobile") == ["/new"]
    [read] = [query["sql"] for query in queries if "search_vector" in query["sql"]]
    with connection.cursor() as cursor:
        cursor.execute(read)
        assert len(cursor.fetchall()) == 1


@pytest.mark.engine("postgresql")
def test_the_planner_knows_a_new_database_as_soon_as_it_is_filled(
    transactional_db, owner, notes, monkeypatch
):
    owner.write("/first", "Cache")
    monkeypatch.setattr(engine(), "_SAMPLED_AT", [Passage.objects.get().pk + 5])
    notes(owner, {f"/n{number}": "Cache" for number in range(30)})
    assert run_sql("SELECT reltuples FROM pg_class WHERE relname = 'search_item'") == [(31,)]


def test_an_updated_picture_ranks_as_a_fresh_one(owner, service):
    for step in range(12):
        path = f"/n{step % 4}"
        owner.write(path, "\n\n".join(PARAGRAPHS[step : step + 20 : 1 + step % 2]))
        if step % 5 == 4:
            owner.call("delete", path=path)
        embed_pending()
        updated = owner.call("search", query="paragraph 11 history")["results"]
    snapshot._cache.clear()
    fresh = owner.call("search", query="paragraph 11 history")["results"]
    assert [each["path"] for each in updated] == [each["path"] for each in fresh]
    assert [each["score"] for each in updated] == pytest.approx([each["score"] for each in fresh], abs=1e-3)


def test_a_write_that_was_rolled_back_is_forgotten(owner):
    owner.write("/kept", "Cache")
    with transaction.atomic():
        owner.write("/lost", "Cache")
        assert len(owner.found("cache")) == 2
        transaction.set_rollback(True)
    owner.write("/later", "Queue")
    assert (owner.found("cache"), owner.found("queue")) == (["/kept"], ["/later"])


def test_a_process_that_the_log_has_left_behind_starts_afresh(owner, monkeypatch):
    monkeypatch.setattr(changes, "KEPT", 2)
    monkeypatch.setattr(changes, "_PRUNE_ONE_IN", 1)
    owner.write("/n0", "Cache")
    owner.found("cache")
    for number in range(1, 6):
        owner.write(f"/n{number}", "Cache")
    assert Change.objects.count() == 3
    assert len(owner.found("cache")) == 6
