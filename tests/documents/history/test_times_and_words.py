"""Reading a document as it was at a time, and finding the changes that added or removed some words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.history.deltas import make_delta
from documents.history.words import Words, _step_back
from spaces.tenancy import get_space
from tests.support.agent import Agent


def times_of(agent, path):
    return [change["at"] for change in agent.call("history", path=path)["changes"]][::-1]


def matches(agent, query, **more):
    changes = agent.call("history", query=query, **more)["changes"]
    return [(one["path"], one["version"], one["match"], one["line"]) for one in changes]


@pytest.fixture
def db_note(owner, teammate):
    owner.write("/db", "# Database\n\nThe port is 5432.\nBackups run nightly.\n")
    owner.edit("/db", "replace_text", find="The port", content="Its port")
    teammate.edit("/db", "replace_text", find="5432", content="54321")
    owner.edit("/db", "append", content="The replica is in Zürich.")


def test_a_read_at_a_time_gives_the_version_of_then(owner, db_note):
    assert [owner.read("/db", at=at)["version"] for at in times_of(owner, "/db")] == [1, 2, 3, 4]
    then = owner.get("/api/documents/db", {"at": times_of(owner, "/db")[2]}).json()
    assert (then["updatedBy"], "54321" in then["content"], "replica" in then["content"]) == (
        "teammate",
        True,
        False,
    )
    assert owner.read("/db", at=times_of(owner, "/db")[-1][:10])["version"] == 4


def test_a_read_at_a_time_says_why_there_was_no_document(owner, db_note):
    assert "did not exist yet" in owner.refused("read", path="/db", at="2d").message
    owner.call("delete", path="/db")
    *_, before, deleted = times_of(owner, "/db")
    assert owner.read("/db", at=before)["version"] == 4
    owner.call("restore", path="/db")
    assert "in the trash" in owner.refused("read", path="/db", at=deleted).message
    assert "not both" in owner.refused("read", path="/db", at=before, version=1).message


def test_versions_that_were_dropped_are_not_guessed_at(owner, configure):
    configure(max_versions=2)
    for text in ("kestrel", "kestrel one", "kestrel two"):
        owner.write("/a", text)
    assert "no longer kept" in owner.refused("read", path="/a", at="1h").message
    assert matches(owner, "kestrel") == []


def test_a_session_at_a_time_has_the_turns_until_then(owner):
    turns = [
        {"id": day, "role": "user", "content": f"Day {day}", "at": f"2026-03-0{day}T09:00Z"} for day in "23"
    ]
    owner.call("add_transcripts", sessions=[{"id": "s", "client": "codex", "turns": turns}])
    assert owner.read("session:s", at="2026-03-02")["metadata"]["turns"] == 1
    assert "did not exist yet" in owner.refused("read", path="session:s", at="2026-03-01").message


@pytest.mark.parametrize("path", [None, "/db"])
def test_history_finds_who_added_and_removed_words(owner, db_note, path):
    owner.write("/other", "Nothing of note.")
    assert matches(owner, "PORT 5432?", path=path) == [
        ("/db", 3, "removed", "Its port is 5432."),
        ("/db", 1, "added", "The port is 5432."),
    ]
    assert matches(owner, "ZÜRICH", path=path) == [("/db", 4, "added", "The replica is in Zürich.")]
    assert [found[1] for found in matches(owner, "5432", path=path, actor="teammate")] == [3]
    assert matches(owner, '"nightly backups"', path=path) == matches(owner, "ackups", path=path) == []


@pytest.mark.parametrize(
    ("text", "query"), [("ÉCOLE 100%", "école 100%"), ("ПОРТ", "порт"), ("清理缓存", "缓存")]
)
def test_a_note_with_one_version_is_found_in_any_script(owner, text, query):
    owner.write("/a", text)
    assert matches(owner, query) == [("/a", 1, "added", text)]


def test_the_trash_removes_words_and_a_move_does_not(owner):
    owner.write("/a", "kestrel")
    owner.edit("/a", "move", to="/b")
    owner.call("delete", path="/b")
    owner.call("restore", path="/b")
    assert [found[1:3] for found in matches(owner, "kestrel")] == [(4, "added"), (3, "removed"), (1, "added")]


def test_a_long_line_is_cut_around_the_words(owner):
    owner.write("/a", "filler " * 500 + "kestrel " + "filler " * 500)
    [(*_, line)] = matches(owner, "kestrel")
    assert "kestrel" in line
    assert len(line) <= 300


def test_the_pages_add_up_to_all_matches(owner):
    for number in range(5):
        owner.write(f"/a/{number}", "kestrel")
        owner.write(f"/b/{number}", "osprey")
    paths, cursor = [], None
    for _ in range(3):
        reply = owner.call("history", query="kestrel", limit=2, cursor=cursor)
        paths, cursor = paths + [one["path"] for one in reply["changes"]], reply.get("nextCursor")
    assert (paths, cursor) == ([f"/a/{number}" for number in (4, 3, 2, 1, 0)], None)


@pytest.mark.parametrize("limit", [{"folder": "/projects/shop"}, {"project": "shop"}])
def test_a_limited_token_finds_only_its_own(owner, outsider, limit):
    for path in ("/projects/shop/a", "/projects/bank/a"):
        owner.write(path, "kestrel")
    limited = Agent(get_space(), "limited", **limit)
    assert [found[0] for found in matches(limited, "kestrel")] == ["/projects/shop/a"]
    assert matches(outsider, "kestrel") == []


TEXTS = st.lists(st.sampled_from(["port 54", "32", "1", "\n", "\n", " and a line long enough\n"]), min_size=1)


@given(TEXTS.map("".join), TEXTS.map("".join))
def test_reading_only_the_changed_lines_misses_nothing(before, after):
    words = Words("5432")
    earlier, _, went, came = _step_back(after, False, {"content": make_delta(after, before)})
    assert earlier == before
    assert (words.change(went, came) or [None])[0] == (words.change(before, after) or [None])[0]
