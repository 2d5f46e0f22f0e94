from itertools import permutations

import pytest
from django.utils import timezone

from tests.support.agent import Agent


@pytest.fixture
def undo(owner):
    return lambda since, **options: owner.call("undo", actor="teammate", since=since, **options)


def state(agent):
    return {path: (agent.read(path)["content"], agent.read(path)["tags"]) for path in agent.listed()}


def test_undo_takes_back_every_kind_of_change_since_a_time(owner, teammate, undo):
    for path in ("/edited", "/moved", "/deleted"):
        teammate.write(path, f"Text of {path}", tags=["kept"])
    before, since = state(owner), timezone.now()
    teammate.write("/edited", "rubbish", tags=[])
    teammate.edit("/edited", "append", content="more rubbish")
    teammate.edit("/moved", "move", to="/elsewhere")
    teammate.write("/moved", "an impostor")
    teammate.call("delete", path="/deleted")
    teammate.write("/new", "x")
    damaged = state(owner)

    preview = undo(since, dryRun=True)
    assert state(owner) == damaged
    assert undo(since)["reverted"] == preview["reverted"] == ["/deleted", "/edited", "/moved", "/new"]
    assert state(owner) == before
    assert undo(since)["reverted"] == []


def test_an_undo_can_be_undone(owner, teammate, undo):
    teammate.write("/a", "one")
    since = timezone.now()
    undo("1h")
    owner.call("undo", actor="owner", since=since)
    assert owner.read("/a")["content"] == "one"


def test_a_document_that_someone_else_changed_afterwards_is_skipped_and_named(owner, teammate, undo):
    teammate.write("/a", "one")
    owner.edit("/a", "append", content="two")
    reply = undo("1h")
    assert reply["skipped"] == [{"path": "/a", "reason": "owner changed it afterwards (version 2)."}]
    assert owner.read("/a")["content"] == "one\n\ntwo"


def test_documents_that_swapped_paths_swap_back(owner, teammate, undo):
    owner.write("/a", "one")
    owner.write("/b", "two")
    before = state(owner)
    for path, to in (("/a", "/spare"), ("/b", "/a"), ("/spare", "/b")):
        teammate.edit(path, "move", to=to)
    assert undo("1h")["skipped"] == []
    assert state(owner) == before


def test_a_document_does_not_return_to_a_path_that_someone_else_has_taken(owner, teammate, undo):
    owner.write("/a", "one")
    teammate.edit("/a", "move", to="/b")
    owner.write("/a", "two")
    assert [skipped["path"] for skipped in undo("1h")["skipped"]] == ["/b"]
    assert state(owner) == {"/a": ("two", []), "/b": ("one", [])}


def test_undo_says_when_the_earlier_version_is_gone(owner, teammate, undo, configure):
    configure(max_versions=1)
    owner.write("/a", "one")
    teammate.write("/a", "two")
    assert "MEMORY_MAX_VERSIONS" in undo("1h")["skipped"][0]["reason"]


def test_undo_refuses_an_actor_that_the_space_does_not_have(owner, outsider):
    assert owner.refused("undo", actor="outsider", since="1h").code == "NOT_FOUND"


def test_an_agent_is_undone_again_from_the_same_time_after_it_has_worked_on(owner, teammate, undo):
    owner.write("/a", "mine")
    for text in ("rubbish", "more rubbish"):
        teammate.write("/a", text)
        assert (undo("1h")["reverted"], owner.read("/a")["content"]) == (["/a"], "mine")


def test_a_narrower_undo_does_not_block_a_wider_one(owner, teammate, undo):
    owner.write("/a", "mine")
    teammate.write("/a", "first")
    since = timezone.now()
    teammate.write("/a", "second")
    undo(since)
    assert owner.read("/a")["content"] == "first"
    undo("1h")
    assert owner.read("/a")["content"] == "mine"


def test_the_earlier_of_two_actors_can_be_undone_once_the_later_has_been(owner, teammate, undo):
    owner.write("/a", "mine")
    teammate.write("/a", "theirs")
    Agent(owner.access.space, "third").write("/a", "a third's")
    owner.call("undo", actor="third", since="1h")
    assert (undo("1h")["skipped"], owner.read("/a")["content"]) == ([], "mine")


def test_a_merge_takes_an_agents_lines_and_fields_out_from_between_those_of_others(owner, teammate, undo):
    owner.write("/a", "- one")
    teammate.write("/a", "- one\n- two", tags=["noise"])
    owner.write("/a", "- one\n- two\n- three", title="Mine")
    assert undo("1h")["reverted"] == []
    assert undo("1h", merge=True)["reverted"] == ["/a"]
    assert (state(owner), owner.read("/a")["title"]) == ({"/a": ("- one\n- three", [])}, "Mine")


def test_a_merge_does_not_replace_what_someone_has_since_written_and_deleted(owner, teammate, undo):
    owner.write("/a", "old")
    teammate.call("delete", path="/a")
    owner.write("/a", "new")
    owner.call("delete", path="/a")
    assert [skipped["path"] for skipped in undo("1h", merge=True)["skipped"]] == ["/a"]


def test_a_click_leaves_what_the_agent_did_after_the_preview(owner, teammate, undo):
    for path in ("/a", "/b"):
        teammate.write(path, "shown")
    preview = undo("1h", dryRun=True)
    for path in ("/b", "/c"):
        teammate.write(path, "not shown")
    reply = undo("1h", asOf=preview["asOf"], merge=True)
    assert reply["skipped"] == [{"path": "/b", "reason": "teammate changed it in the meantime."}]
    assert owner.listed() == ["/b", "/c"]


def test_a_click_does_not_use_a_path_that_was_taken_in_the_preview(owner, teammate, undo):
    owner.write("/a", "one")
    teammate.edit("/a", "move", to="/b")
    owner.write("/a", "two")
    preview = undo("1h", dryRun=True)
    owner.edit("/a", "move", to="/c")
    assert preview["reverted"] == undo("1h", asOf=preview["asOf"])["reverted"] == []


def test_leaving_one_document_out_does_not_make_room_for_one_that_was_skipped(owner, teammate, undo):
    for to in ("/b", "/c"):
        owner.write("/a", f"Goes to {to}")
        teammate.edit("/a", "move", to=to)
    [shown] = undo("1h", dryRun=True)["things"]
    assert undo("1h", exclude=[shown["key"]])["reverted"] == []


@pytest.mark.parametrize("start", ["one\n", "one", "one\r\n", "- one\n\n"])
@pytest.mark.parametrize("additions", [("A", "B"), ("A\n", "B\n"), ("- A", "B\n", "C")])
def test_appends_that_are_undone_in_any_order_leave_the_note_byte_for_byte(owner, start, additions):
    for number, order in enumerate(permutations(range(len(additions)))):
        path, changes = owner.write(f"/{number}", start)["path"], []
        for text in additions:
            owner.edit(path, "append", content=text)
            changes.append(owner.call("changes")["changes"][0]["id"])
        for place in order:
            assert owner.call("undo", changeIds=[changes[place]], merge=True)["reverted"] == [path]
        assert owner.read(path)["content"] == start


def test_paragraphs_that_are_undone_oldest_first_take_their_blank_lines_along(owner):
    owner.write("/a", "one\n")
    for name in "ABC":
        Agent(owner.access.space, name).edit("/a", "append", content=f"{name}\n")
    for name, left in (("A", "one\n\nB\n\nC\n"), ("B", "one\n\nC\n")):
        owner.call("undo", actor=name, since="1h", merge=True)
        assert owner.read("/a")["content"] == left


def test_a_merge_does_not_take_the_front_matter_from_around_a_field_of_someone_else(owner, teammate, undo):
    teammate.write("/a", "---\nrank: 1\n---\nText\n")
    owner.write("/a", "---\nrank: 1\nowner: me\n---\nText\n")
    assert [skipped["path"] for skipped in undo("1h", merge=True)["skipped"]] == ["/a"]
