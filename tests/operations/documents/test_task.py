from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.strategies import texts


def test_an_update_merges_into_the_state(owner, teammate):
    owner.call("task", activeTask="Ship login", status="BLOCKED", reason="review", nextSteps=["test"])
    reply = teammate.call("task", status="IN_PROGRESS", reason="", activeTask="", lastCommit="0123456")
    assert reply.pop("updatedAt").endswith("Z")
    assert reply | {"latencyMs": 0} == {
        "activeTask": "Ship login",
        "status": "IN_PROGRESS",
        "nextSteps": ["test"],
        "lastCommit": "0123456",
        "updatedBy": "teammate",
        "latencyMs": 0,
    }
    assert owner.call("task", nextSteps=[])["nextSteps"] == []


def test_asking_with_nothing_stores_nothing(owner):
    assert owner.call("task")["updatedAt"] is None
    assert owner.refused("read", path="/current-task").code == "NOT_FOUND"


def test_an_unknown_status_or_an_oversized_task_is_refused(owner):
    assert "IN_PROGRESS" in owner.refused("task", status="DONE").message
    assert owner.refused("task", activeTask="x" * 70_000).code == "TOO_LARGE"


@settings(max_examples=60)
@given(text=texts.filter(bool), steps=st.lists(texts, max_size=3))
def test_any_text_comes_back_as_it_was_given(owner, text, steps):
    reply = owner.call("task", activeTask=text, nextSteps=steps)
    assert (reply["activeTask"], reply["nextSteps"]) == (text, steps)


@pytest.mark.parametrize(
    ("project", "path"), [("", "/current-task"), ("Shop", "/projects/shop/current-task")]
)
def test_a_task_stays_out_of_lists_search_the_graph_and_the_feed_but_has_a_history(owner, project, path):
    owner.write("/plan", "The plan")
    owner.call("task", activeTask="Paint the zeppelin, see [[plan]]", project=project)
    owner.call("task", status="COMPLETED", project=project)
    assert owner.listed() == ["/plan"]
    index = owner.call("index")
    assert (index["stats"]["totalDocuments"], index["folders"]) == (1, [])
    assert owner.found("zeppelin") == []
    assert owner.call("graph")["total"] == 0
    assert [change["path"] for change in owner.call("history")["changes"]] == ["/plan"]
    assert len(owner.call("history", path=path)["changes"]) == 2
    owner.call("restore", path=path, version=1)
    assert owner.call("read_task", project=project)["status"] == "PLANNING"
    owner.call("delete", path=path)
    assert owner.listed(trashed=True) == [path]


@pytest.mark.parametrize("path", ["/projects/current-task", "/projects/a/b/current-task", "/a/current-task"])
def test_a_document_of_that_name_anywhere_else_is_a_note(owner, path):
    owner.write(path, "Paint the zeppelin")
    assert owner.listed() == owner.found("zeppelin") == [path]
    assert feed_of(owner) == [("created", path)]


def test_each_project_has_its_own_task_by_argument_route_or_the_connections_default(owner):
    owner.call("task", activeTask="General")
    assert owner.patch("/api/task", {"activeTask": "Sell", "project": "shop"}).json()["project"] == "shop"
    owner.access = replace(owner.access, default_project="blog")
    assert "activeTask" not in owner.call("task")
    owner.call("task", activeTask="Write")

    tasks = [owner.call("task", project=project)["activeTask"] for project in ("", "shop", "*")]
    assert tasks == ["Write", "Sell", "General"]
    assert owner.get("/api/task", {"project": "blog"}).json()["activeTask"] == "Write"
    assert owner.refused("task", project="a/b").code == "INVALID_ARGUMENT"


def state_of(reply):
    return [reply.get(name) for name in ("activeTask", "status", "reason", "nextSteps", "lastCommit")]


DONE = {"activeTask": "Old", "status": "COMPLETED", "reason": "r", "nextSteps": ["s"], "lastCommit": "c"}
BLOCKED = DONE | {"status": "BLOCKED"}


@pytest.mark.parametrize(
    ("before", "change", "after", "warns"),
    [
        (DONE, {"activeTask": "New"}, ["New", "PLANNING", None, [], None], False),
        (DONE, {"activeTask": "New", "nextSteps": ["t"]}, ["New", "PLANNING", None, ["t"], None], False),
        (DONE, {"activeTask": "Old"}, ["Old", "COMPLETED", "r", ["s"], "c"], False),
        (BLOCKED, {"status": "IN_PROGRESS"}, ["Old", "IN_PROGRESS", None, ["s"], "c"], False),
        (BLOCKED, {"status": "PLANNING", "reason": "q"}, ["Old", "PLANNING", "q", ["s"], "c"], False),
        (BLOCKED, {"status": "BLOCKED"}, ["Old", "BLOCKED", "r", ["s"], "c"], False),
        (BLOCKED, {"activeTask": "New"}, ["New", "BLOCKED", "r", ["s"], "c"], True),
        (BLOCKED, {"activeTask": "New", "nextSteps": []}, ["New", "BLOCKED", "r", [], "c"], False),
    ],
)
def test_an_update_clears_what_it_makes_stale_and_warns_of_steps_carried_over(
    owner, before, change, after, warns
):
    owner.call("task", **before)
    reply = owner.call("task", **change)
    assert state_of(reply) == after
    assert ('steps of "Old"' in str(reply.get("warnings"))) == warns


def test_n2n_memorys_update_clears_nothing_and_knows_no_project(owner):
    owner.call("task", **DONE)
    owner.access = replace(owner.access, default_project="blog")
    reply = owner.call("merge_task", activeTask="New", status="PLANNING")
    assert state_of(reply) == ["New", "PLANNING", "r", ["s"], "c"]


def test_a_person_can_edit_the_task_and_keeps_their_own_text(owner):
    owner.write("/current-task", "---\nstatus: in progress\nnextSteps: ship\nticket: 7\n---\nMy notes\n")
    reply = owner.call("task", activeTask="Login")
    assert (reply["status"], reply["nextSteps"]) == ("IN_PROGRESS", ["ship"])
    assert owner.read("/current-task")["content"].endswith("ticket: 7\n---\nMy notes\n")
    owner.write("/current-task", "---\nstatus: a: b\n---\n")
    assert owner.refused("task", status="BLOCKED").code == "CONFLICT"


def feed_of(agent):
    return [(change["action"], change["path"]) for change in agent.call("history")["changes"]]


def test_the_feed_keeps_a_note_that_becomes_the_task_and_hides_only_the_tasks_updates(owner):
    owner.write("/plan", "# Plan")
    owner.edit("/plan", "move", to="/current-task")
    owner.call("task", activeTask="Ship it")

    assert feed_of(owner) == [("moved", "/current-task"), ("created", "/plan")]


def test_the_feed_has_the_whole_history_of_a_note_that_was_moved_away_from_the_task(owner):
    owner.write("/current-task", "# Plan")
    owner.edit("/current-task", "move", to="/plan")
    owner.call("task", activeTask="Ship it")

    assert feed_of(owner) == [("moved", "/plan"), ("created", "/current-task")]


def test_the_feed_hides_the_tasks_updates_however_its_path_is_spelled_and_shows_its_deletion(owner):
    owner.write("/Current-Task.md", "# Task")
    owner.call("task", activeTask="Ship it")
    assert feed_of(owner) == []

    owner.call("delete", path="/current-task")
    assert feed_of(owner) == [("deleted", "/Current-Task.md")]
