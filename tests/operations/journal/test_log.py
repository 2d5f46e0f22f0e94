from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.agent import Agent


def test_an_entry_is_listed_found_and_read_in_its_space_alone(owner, teammate, outsider, entries):
    sent = {"name": "Fix the build", "problem": "The linker crashed", "files": "a.c, b.c", "tags": ["#ci"]}
    response = owner.post("/api/log", sent)
    assert response.status_code == 201
    path = response.json()["path"]

    [entry] = entries(teammate)
    assert (entry["files"], entry["tags"], entry["createdByAgent"]) == (["a.c", "b.c"], ["ci"], "owner")
    assert teammate.found("linker") == [path]
    read = teammate.get(f"/api/documents/{path}").json()
    assert (read["path"], read["kind"], read["title"]) == (path, "log", "Fix the build")
    assert "Problem: The linker crashed" in read["content"]

    guest = Agent(owner.access.space, "guest", folder="/public")
    assert entries(outsider) == outsider.found("linker") == []
    assert outsider.refused("read", path=path).code == guest.refused("read", path=path).code == "NOT_FOUND"


def test_naming_another_agent_does_not_hide_who_wrote(owner):
    reply = owner.call("log", name="Deploy", createdByAgent="teammate")
    assert owner.get(f"/api/log/{reply['id']}").json()["recordedBy"] == "owner"


def test_an_entry_cannot_be_overwritten(owner, teammate, names):
    path = owner.call("log", name="First", id="one")["path"]
    assert teammate.refused("log", name="Second", id="one").code == "CONFLICT"
    assert teammate.refused("write", path=path, content="x").code == "INVALID_PATH"
    assert teammate.refused("delete", path=path, permanent=True).code == "FORBIDDEN"
    assert names(owner) == ["First"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": " "},
        {"cost": -1},
        {"inputTokens": "many"},
        {"createdAt": "0001-01-01"},
        {"session": "s" * 201},
    ],
)
def test_a_malformed_entry_is_refused_by_name(owner, wrong):
    assert next(iter(wrong)) in owner.refused("log", **{"name": "Work"} | wrong).message


def test_an_entry_has_a_size_limit(owner):
    assert owner.refused("log", name="Work", diff="+" * 6_000_000).code == "TOO_LARGE"


def test_the_log_is_filtered_by_task_session_agent_tags_and_time(owner, teammate, names):
    owner.call("log", name="Task 1", tags=["db", "ops"], session="s1", createdAt="2026-03-01T10:00:00Z")
    teammate.call("log", name="Task 10", tags=["db"], createdAt="2026-03-02T10:00:00Z")
    owner.call("log", name="Größe", session="s1", createdAt="2026-03-03T10:00:00Z")
    assert names(owner, task="task  1") == ["Task 1"]
    assert names(owner, task="TASK") == ["Task 1", "Task 10"]
    assert names(owner, task="GRÖSSE") == ["Größe"]
    assert names(owner, task="%") == []
    assert names(owner, session="s1") == ["Task 1", "Größe"]
    assert names(owner, agent="teammate") == ["Task 10"]
    assert names(owner, tags="DB,ops") == ["Task 1"]
    assert names(owner, since="2026-03-02", until="2026-03-02") == ["Task 10"]
    page = owner.get("/api/log?limit=1&offset=2").json()
    assert ([entry["name"] for entry in page["entries"]], page["total"]) == (["Task 1"], 3)


def test_a_long_pause_or_another_agent_starts_a_session(owner, teammate):
    def session(agent, clock):
        return agent.call("log", name="Work", createdAt=f"2026-03-01T{clock}Z")["session"]

    assert (
        session(owner, "09:00")
        == session(owner, "09:50")
        == session(owner, "10:40")
        == "owner-20260301-090000"
    )
    assert session(teammate, "10:41") == "teammate-20260301-104100"
    assert session(owner, "12:00") == "owner-20260301-120000"
    listed = owner.get("/api/sessions?kind=log").json()
    assert [session["entries"] for session in listed["sessions"]] == [1, 1, 3]


def test_causes_and_effects_are_followed_from_either_end_and_through_a_cycle(owner):
    owner.call("log", id="upgrade", name="Upgrade", effectIds=["crash"], causeIds=["fix"])
    owner.call("log", id="crash", name="Crash")
    owner.call("log", id="fix", name="Fix", causeIds=["entry:crash"])
    reply = owner.call("read_log", id="fix")
    assert [(link["entry"]["id"], link["distance"]) for link in reply["causes"]] == [
        ("crash", 1),
        ("upgrade", 2),
    ]
    crash = owner.read("entry:crash")
    assert (crash["links"], crash["backlinks"]) == (["entry:upgrade"], ["entry:fix"])


def test_an_unknown_cause_is_kept_with_a_warning(owner, outsider):
    outsider.call("log", id="theirs", name="Elsewhere")
    reply = owner.call("log", name="Fix", causeIds=["theirs"])
    assert "theirs" in reply["warnings"][0]
    assert owner.call("read_log", id=reply["id"])["causes"] == []


def test_a_question_that_names_a_time_finds_the_work_of_that_time(owner):
    today = timezone.now()
    last_week = today - timedelta(days=today.weekday() + 1, hours=0)
    for name, at in (
        ("search", today - timedelta(days=60)),
        ("export", last_week),
        ("login", today - timedelta(days=30)),
    ):
        owner.call("log", name=f"Implemented {name}", tags=["feature"], createdAt=at)
    found = owner.call("search_log", query="features implemented last week")["entries"]
    assert found[0]["name"] == "Implemented export"


def test_reindexing_gives_the_same_results(owner):
    owner.call("log", id="a", name="Linker crash")
    owner.call("log", id="b", name="Fix", causeIds=["a"])
    owner.call("forget", id=owner.call("remember", content="The linker is old")["id"])
    assert owner.call("reindex")["entries"] == 2
    assert owner.found("linker") == owner.read("entry:b")["links"] == ["entry:a"]


def test_a_cause_that_is_repeated_among_the_effects_is_only_a_cause(owner):
    owner.call("log", id="bug", name="Bug", effectIds=["debug"])
    owner.call("log", id="debug", name="Debug", causeIds=["bug"], effectIds=["fix", "bug"])
    owner.call("log", id="fix", name="Fix", causeIds=["debug"], effectIds=["debug"])
    reply = owner.call("read_log", id="debug")
    assert [[link["entry"]["id"] for link in reply[side]] for side in ("causes", "effects")] == [
        ["bug"],
        ["fix"],
    ]
    assert reply["entry"]["effectIds"] == ["fix", "bug"]


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ({"failures": True}, ["Build failed", "Überlauf"]),
        ({"text": "TIDE pin"}, ["Debug the failover"]),
        ({"text": "tide", "failures": True}, ["Build failed"]),
        ({"text": "überlauf"}, ["Überlauf"]),
        ({"text": "größe.py"}, ["Überlauf"]),
        ({"text": "%"}, ["Build failed"]),
    ],
)
def test_the_log_is_filtered_by_text_and_by_failure(owner, wanted, names):
    owner.call("log", name="Build failed", cause="The tides are 300% off")
    owner.call("log", name="Debug the failover", solution="Pinned tidetables")
    owner.call("log", name="Überlauf", tags=["bug"], files=["src/größe.py"])
    assert [one["name"] for one in owner.call("list_log", oldestFirst=True, **wanted)["entries"]] == names
    assert owner.call("log_stats", **wanted)["entries"] == len(names)
