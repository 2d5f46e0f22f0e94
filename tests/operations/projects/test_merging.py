from datetime import UTC, datetime

import pytest

from base.limits import MAX_PATH_CHARACTERS
from documents.models import Document
from journal.entries import OLDEST_FIRST, add_entry, live_entries
from journal.models import Entry, EntryKind
from projects.identities import live_identities
from spaces.locking import writing
from tests.support.agent import Agent


def add(agent, project, kind=EntryKind.LOG, **fields):
    with writing(agent.access.space):
        add_entry(agent.access.for_change("test"), Entry(kind=kind, project=project, **fields))


def state(agent):
    return (
        sorted(Document.objects.values_list("path", "content", "shelf", "kind", "project")),
        list(live_entries(agent.access).order_by(*OLDEST_FIRST).values_list("key", "at", "project")),
        sorted(live_identities(agent.access).values_list("kind", "value", "project")),
    )


def name_of(agent, **identity):
    return agent.call("name_project", **identity)["name"]


@pytest.fixture
def two_projects(owner):
    for project in ("old", "new"):
        name_of(owner, remote=f"github.com/acme/{project}")
        for name in ("both", "current-task", "trashed-in-old", "trashed-in-new", "trashed-in-both"):
            owner.write(f"/projects/{project}/{name}", f"{name} of {project}")
        for name in (project, "both"):
            owner.call("delete", path=f"/projects/{project}/trashed-in-{name}")
    owner.write("/projects/OLD/deep/Only", "The heron nests here.")
    owner.write("/projects/old/both (from old)", "An unlucky name")
    owner.write("/index", "See [[/projects/old/deep/only]].")
    name_of(owner, folder="/src/prototype")
    owner.call("merge_projects", old="prototype", new="old")
    for key in ("c", "a", "b"):
        add(
            owner,
            "old",
            EntryKind.TURN,
            key=key,
            at=datetime(2026, 1, 1, tzinfo=UTC),
            session="chat",
            role="user",
            content=key,
        )
    add(owner, "old", name="Fed the heron")
    add(owner, "old", EntryKind.MEMORY, content="Private", user_id="someone")


def test_a_merge_moves_everything_and_loses_nothing(owner, two_projects):
    documents, entries, _ = state(owner)
    reply = owner.post("/api/projects/merge", {"old": "Old", "new": "new"}).json()

    assert (reply["documents"], reply["entries"], reply["identities"]) == (7, 5, 2)
    assert sorted(row[1:3] for row in state(owner)[0]) == sorted(row[1:3] for row in documents)
    assert not Document.objects.filter(project="old").exists()
    assert state(owner)[1] == [(key, at, "new") for key, at, _ in entries]
    paths = [*owner.listed(folder="/projects"), "/projects/new/current-task"]  # Lists leave a task out.
    assert {path: owner.read(path)["content"] for path in paths} == {
        "/projects/new/both": "both of new",
        "/projects/new/both (from old)": "An unlucky name",
        "/projects/new/both (from old) (2)": "both of old",
        "/projects/new/current-task": "current-task of new",
        "/projects/new/current-task (from old)": "current-task of old",
        "/projects/new/deep/Only": "The heron nests here.",
        "/projects/new/trashed-in-new": "trashed-in-new of old",
        "/projects/new/trashed-in-old": "trashed-in-old of new",
    }
    assert [clash["path"] for clash in reply["clashes"]] == [
        "/projects/new/both",
        "/projects/new/current-task",
    ]
    assert len(reply["warnings"]) == 2
    assert Document.objects.get(path="/index").links.get().destination.project == "new"
    identities = [{"remote": "github.com/acme/old"}, {"folder": "/src/prototype"}, {"name": "prototype"}]
    assert {name_of(owner, **identity) for identity in identities} == {"new"}
    [listed] = owner.get("/api/projects").json()["projects"]
    assert [listed[field] for field in ("name", "documents", "entries", "sessions")] == ["new", 7, 1, 1]


def test_a_merge_is_one_change_that_undo_takes_back_whole_and_can_redo(owner, teammate, two_projects):
    before, trash = state(owner), owner.call("trash")["total"]
    change = teammate.call("merge_projects", old="old", new="new")["changeId"]
    merged = state(owner)
    assert [one["id"] for one in owner.call("changes", actor="teammate")["changes"]] == [change]

    undone = owner.call("undo", changeIds=[change])
    assert (undone["skipped"], state(owner), owner.call("trash")["total"]) == ([], before, trash)
    assert (owner.call("undo", changeIds=[undone["changeId"]])["skipped"], state(owner)) == ([], merged)


def test_a_former_name_is_given_to_no_newcomer_but_can_be_merged_into(owner):
    name_of(owner, remote="github.com/acme/shop")
    owner.call("merge_projects", old="shop", new="store")
    assert name_of(owner, remote="github.com/rival/shop") == "rival-shop"
    renamed = state(owner)
    change = owner.call("merge_projects", old="store", new="shop")["changeId"]
    assert {name_of(owner, name=name) for name in ("shop", "store")} == {"shop"}
    owner.call("undo", changeIds=[change])
    assert state(owner) == renamed


def test_a_merge_widens_no_token(owner, two_projects):
    limited = Agent(owner.access.space, "limited", project="old")
    assert "--project new" in owner.call("merge_projects", old="old", new="new")["warnings"][-1]
    assert (
        limited.get("/api/documents/projects/new/both", headers={"X-Memory-Project": "old"}).status_code
        == 404
    )


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("typo", "new", "NOT_FOUND"),
        ("old", "OLD", "INVALID_ARGUMENT"),
        ("old", "*", "INVALID_ARGUMENT"),
        ("old", "a/b", "INVALID_ARGUMENT"),
        ("old", "n" * 40, "INVALID_PATH"),
    ],
)
def test_a_merge_that_cannot_be_done_changes_nothing(owner, two_projects, old, new, code):
    owner.write("/projects/old/".ljust(MAX_PATH_CHARACTERS - 5, "z"), "A path with no room to grow")
    before = state(owner)
    assert owner.refused("merge_projects", old=old, new=new).code == code
    assert state(owner) == before


def test_an_agent_that_still_uses_the_old_name_is_led_to_the_new_one(owner):
    owner.write("/projects/old/db", "We use PostgreSQL.")
    owner.call("merge_projects", old="old", new="new")
    found = owner.call("search", query="PostgreSQL", project="old")
    assert [result["path"] for result in found["results"]] == ["/projects/new/db"]
    assert "now called new" in found["warnings"][0]
    owner.call("task", activeTask="Ship", project="old")
    assert owner.call("read_task", project="new")["activeTask"] == "Ship"
    assert "under /projects/new/" in owner.write("/projects/old/late", "Late.")["warnings"][0]


def test_the_preferences_of_both_projects_stay_in_the_briefing(owner):
    owner.write("/projects/old/preferences", "Use tabs.")
    owner.write("/projects/new/preferences", "Write short commits.")
    owner.call("merge_projects", old="old", new="new")
    briefing = owner.call("context", project="new")["text"]
    assert "Use tabs." in briefing
    assert "Write short commits." in briefing
