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


def test_the_task_stays_out_of_lists_search_the_graph_and_the_feed_but_has_a_history(owner):
    owner.write("/plan", "The plan")
    owner.call("task", activeTask="Paint the zeppelin, see [[plan]]")
    owner.call("task", status="COMPLETED")
    assert owner.listed() == ["/plan"]
    assert owner.call("index")["stats"]["totalDocuments"] == 1
    assert owner.found("zeppelin") == []
    assert owner.call("graph")["total"] == 0
    assert [change["path"] for change in owner.call("history")["changes"]] == ["/plan"]
    assert len(owner.call("history", path="/current-task")["changes"]) == 2
    owner.call("restore", path="/current-task", version=1)
    assert owner.call("read_task")["status"] == "PLANNING"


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
