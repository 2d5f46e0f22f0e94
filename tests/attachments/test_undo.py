"""Attachments in the feed, the trash and undo."""

import pytest

from tests.support.agent import Agent
from tests.support.attachments import attach, attached, bytes_at, stored_bytes


def undo(agent, actor, **options):
    preview = agent.call("undo", actor=actor, since="1h", dryRun=True, **options)
    reply = agent.call("undo", actor=actor, since="1h", **options)
    for promised in ("reverted", "skipped", "changes", "things"):
        assert preview[promised] == reply[promised]
    return reply


def trash(agent):
    return agent.get("/api/trash").json()["items"]


def feed(agent):
    return [item for change in agent.get("/api/changes").json()["changes"] for item in change["items"]]


def test_the_feed_lists_each_change_and_keeps_only_the_fact_of_a_purge(owner):
    attach(owner, "/a.png", b"one", b"two", b"two")
    owner.call("move_attachment", path="/a.png", to="/b.png")
    assert [(item["path"], item["kind"], item["action"], item["version"]) for item in feed(owner)] == [
        ("/b.png", "attachment", "moved", 3),
        ("/a.png", "attachment", "updated", 2),
        ("/a.png", "attachment", "created", 1),
    ]
    owner.call("delete_attachment", path="/b.png", permanent=True)
    assert feed(owner) == [{"path": "/b.png", "kind": "attachment", "title": "", "action": "purged"}]


def test_an_undo_takes_back_all_that_an_agent_did_and_can_be_undone(owner, teammate):
    for name in ("changed", "moved", "deleted"):
        attach(owner, f"/{name}.png", name.encode())
    before = attached(owner)
    attach(teammate, "/changed.png", b"two", b"three")
    teammate.call("move_attachment", path="/moved.png", to="/img/moved.png")
    attach(teammate, "/moved.png", b"in its place")
    teammate.call("delete_attachment", path="/deleted.png")
    after = attached(owner)
    reply = undo(owner, "teammate")
    assert (attached(owner), reply["skipped"]) == (before, [])
    assert undo(owner, "teammate")["reverted"] == []
    owner.call("undo", changeIds=[reply["changeId"]])
    assert attached(owner) == after


def test_an_undo_swaps_two_attachments_back(owner, teammate):
    before = {"/a.png": b"a", "/b.png": b"b"}
    for path, content in before.items():
        attach(owner, path, content)
    for path, to in (("/a.png", "/c.png"), ("/b.png", "/a.png"), ("/c.png", "/b.png")):
        teammate.call("move_attachment", path=path, to=to)
    reply = undo(owner, "teammate")
    assert (attached(owner), reply["skipped"]) == (before, [])


@pytest.mark.parametrize("merge", [False, True])
def test_bytes_that_someone_else_stored_afterwards_stay(owner, teammate, merge):
    attach(teammate, "/a.png", b"one")
    attach(owner, "/a.png", b"two")
    [skipped] = undo(owner, "teammate", merge=merge)["skipped"]
    assert skipped["reason"] == "owner changed it afterwards (version 2)."
    assert attached(owner) == {"/a.png": b"two"}


def test_a_merge_takes_back_a_move_and_keeps_later_bytes(owner, teammate):
    attach(owner, "/a.png", b"one")
    teammate.call("move_attachment", path="/a.png", to="/b.png")
    attach(owner, "/b.png", b"two")
    undo(owner, "teammate", merge=True)
    assert attached(owner) == {"/a.png": b"two"}


def test_an_undo_does_not_take_a_path_from_another_attachment(owner, teammate):
    attach(owner, "/a.png", b"one")
    teammate.call("move_attachment", path="/a.png", to="/b.png")
    attach(owner, "/a.png", b"two")
    assert undo(owner, "teammate")["skipped"][0]["reason"] == "Another attachment has that path now."
    assert attached(owner) == {"/a.png": b"two", "/b.png": b"one"}


def test_the_trash_restores_and_a_purge_drops_only_the_bytes_that_nothing_else_uses(owner, teammate):
    attach(owner, "/a.png", b"shared", b"own")
    attach(owner, "/b.png", b"shared", b"other")
    owner.call("delete_attachment", path="/a.png")
    [item] = trash(owner)
    assert (item["path"], item["kind"], item["deletedBy"]) == ("/a.png", "attachment", "owner")
    owner.post("/api/trash/restore", {"ids": [item["id"]]})
    assert (bytes_at(owner, "/a.png"), trash(owner)) == (b"own", [])

    owner.call("delete_attachment", path="/a.png")
    chosen = {"ids": [trash(owner)[0]["id"]]}
    assert teammate.post("/api/trash/purge", chosen).status_code == 403
    assert owner.post("/api/trash/purge", chosen).json()["changed"] == 1
    assert (stored_bytes(), trash(owner)) == ([b"other", b"shared"], [])


def test_restore_takes_the_path_that_the_trash_shows(owner):
    attach(owner, "/a.png", b"one", b"two")
    owner.call("delete_attachment", path="/a.png")
    assert owner.refused("restore", path="/a.png.md").code == "NOT_FOUND"
    assert owner.call("restore", path="/a.png")["action"] == "restored"
    assert owner.call("restore", path="/a.png", version=1)["version"] == 5
    assert attached(owner) == {"/a.png": b"one"}


def test_bytes_go_with_the_last_version_that_has_them(owner, teammate, configure):
    configure(max_versions=2)
    attach(owner, "/a.png", b"one")
    attach(teammate, "/a.png", b"two", b"three")
    assert stored_bytes() == [b"three", b"two"]
    assert "no longer kept" in undo(owner, "teammate")["skipped"][0]["reason"]


@pytest.mark.parametrize("limit", [{"folder": "/projects/shop"}, {"project": "shop"}])
def test_a_limited_token_neither_sees_nor_takes_back_what_lies_outside(owner, limit):
    guest = Agent(owner.access.space, "guest", allow_purge=True, **limit)
    attach(owner, "/projects/bank/came.png", b"came")
    owner.call("move_attachment", path="/projects/bank/came.png", to="/projects/shop/came.png")
    for project in ("shop", "bank"):
        attach(owner, f"/projects/{project}/a.png", b"one")
        owner.call("delete_attachment", path=f"/projects/{project}/a.png")
    hidden = {"ids": [trash(owner)[0]["id"]]}
    assert [item["path"] for item in trash(guest)] == ["/projects/shop/a.png"]
    assert "bank" not in str([feed(guest), guest.call("attachment_history", path="/projects/shop/came.png")])
    for action in ("restore", "purge"):
        assert guest.post(f"/api/trash/{action}", hidden).status_code == 409
    assert "bank" not in str(undo(guest, "owner"))
    assert attached(owner) == {"/projects/shop/came.png": b"came"}


def test_a_project_token_reads_general_attachments_and_cannot_change_them(owner):
    guest = Agent(owner.access.space, "guest", project="shop", allow_purge=True)
    for path in ("/logo.png", "/old.png"):
        attach(owner, path, b"one")
    owner.call("delete_attachment", path="/old.png")
    assert attached(guest) == {"/logo.png": b"one"}
    assert guest.refused("save_attachment", path="/logo.png", content=b"two").status == 403
    assert guest.refused("move_attachment", path="/logo.png", to="/projects/shop/logo.png").status == 403
    for action in ("restore", "purge"):
        assert guest.post(f"/api/trash/{action}", {"ids": [trash(owner)[0]["id"]]}).status_code == 403
    assert undo(guest, "owner")["reverted"] == []
