"""A folder that is unmounted, half written or partly out of reach loses nothing."""

import os
import shutil
from subprocess import CalledProcessError

import pytest

from base import files
from base.errors import Unavailable
from base.limits import MAX_ATTACHMENT_BYTES
from memory_site.cli.sync import link, running
from memory_site.cli.sync.pairing import paired
from tests.support.files import everything_in, folder_contents, make_folder
from tests.support.syncing import changes, in_memory, on_disk


@pytest.fixture
def ten(vault, sync):
    sync(make_folder(vault, {f"many/{number}.md": f"Note {number}" for number in range(8)}))
    return vault


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unmounted_folder_deletes_nothing_and_gets_nothing(owner, vault, memory, mount_point_stays):
    owner.write("/new", "New")
    before = everything_in(owner)
    shutil.rmtree(vault)
    if mount_point_stays:
        vault.mkdir()
    assert "Nothing was deleted" in memory("sync", vault, status=1).err
    assert (everything_in(owner), list(vault.glob("*"))) == (before, [])


def test_reset_fills_an_emptied_folder_again(owner, vault, sync):
    before = on_disk(vault)
    shutil.rmtree(vault)
    sync(vault, "--reset")
    assert on_disk(vault) == before


@pytest.mark.parametrize("side", ["disk", "memory"])
@pytest.mark.parametrize("count", [5, 6])
def test_deleting_over_half_of_ten_notes_takes_force(owner, ten, memory, sync, side, count):
    for number in range(count):
        (ten / f"many/{number}.md").unlink() if side == "disk" else owner.call(
            "delete", path=f"/many/{number}"
        )
    if count > 5:
        before = on_disk(ten), in_memory(owner)
        assert "--force" in memory("sync", ten, status=1).err
        assert "would stop" in sync(ten, "--dry-run")["warnings"][0]
        assert (on_disk(ten), in_memory(owner)) == before
    assert len(sync(ten, *["--force"] * (count > 5))["changes"]) == count
    assert on_disk(ten) == in_memory(owner)


def test_renaming_every_note_is_no_deletion(ten, sync):
    (ten / "many").rename(ten / "lots")
    assert {action for _, action, _ in changes(sync(ten))} == {"moved"}


def test_a_sync_waits_for_git(owner, vault, memory, repositories):
    repositories.git(vault, "init")
    (vault / ".git/index.lock").touch()
    (vault / "plan.md").unlink()
    assert "Git is changing" in memory("sync", vault, status=1).err
    assert "/plan" in owner.listed()


def test_a_sync_waits_until_the_conflicts_of_a_stash_are_settled(owner, vault, memory, repositories):
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        repositories.git(vault, *words)
    repositories.git(make_folder(vault, {"plan.md": "Stashed\n"}), "stash")
    repositories.git(make_folder(vault, {"plan.md": "Committed\n"}), "commit", "-am", "Second")
    with pytest.raises(CalledProcessError):
        repositories.git(vault, "stash", "pop")
    assert "Git has left conflicts" in memory("sync", vault, status=1).err
    assert owner.read("/plan")["version"] == 1


def test_a_dry_run_does_not_create_a_missing_folder(owner, vault, memory):
    assert "A real run would create it" in memory("sync", vault / "new", "--dry-run", status=1).err
    assert not (vault / "new").exists()


def test_a_reader_is_refused_before_anything_is_fetched(there, server, memory, sync, tmp_path, monkeypatch):
    memory("write", "/to-read/a", stdin=b"A")
    monkeypatch.setenv("MEMORY_TOKEN", server.token("only-reads", "--space", "commands", "--read-only"))
    assert "read-only" in memory("sync", tmp_path / "vault", "--folder", "/to-read", status=1).err
    assert on_disk(tmp_path / "vault") == {}


def test_a_file_that_is_away_for_a_moment_is_not_deleted(owner, vault, sync, monkeypatch):
    (vault / "plan.md").unlink()
    monkeypatch.setattr(running.time, "sleep", lambda _: make_folder(vault, {"plan.md": "Saved"}))
    assert changes(sync(vault)) == [("memory", "updated", "plan.md")]


HELD = {
    "blank": lambda vault: (vault / "plan.md").write_text("\n"),
    "ignored": lambda vault: (vault / ".memoryignore").write_text("plan.md"),
    "in the cloud": lambda vault: (vault / "plan.md").rename(vault / ".plan.md.icloud"),
    "linked": lambda vault: [(vault / "plan.md").unlink(), (vault / "plan.md").symlink_to("ops/db.md")],
}


@pytest.mark.parametrize("state", HELD)
def test_a_file_that_is_not_listed_is_not_taken_for_deleted(owner, vault, sync, state):
    before = everything_in(owner)
    HELD[state](vault)
    assert (sync(vault)["changes"], everything_in(owner)) == ([], before)


def test_a_blank_new_file_gives_way_to_a_document(owner, vault, sync):
    owner.write("/new", "Text")
    sync(make_folder(vault, {"new.md": ""}))
    assert on_disk(vault) == in_memory(owner)


def test_nothing_is_written_to_an_ignored_name_or_through_a_link(owner, vault, sync, tmp_path):
    outside = make_folder(tmp_path / "outside", {"a.md": "Outside"})
    (vault / "linked").symlink_to(outside)
    make_folder(vault, {"ops/.gitignore": "private/"})
    for path in ("/linked/a", "/linked/b", "/ops/private/a", "/.obsidian/app"):
        owner.write(path, "By an agent")
    assert changes(sync(vault)) == [("disk", "created", "%2Eobsidian/app.md")]
    assert folder_contents(outside) == {"a.md": b"Outside"}


def test_a_file_that_is_refused_costs_only_itself(owner, vault, sync):
    make_folder(
        vault, {"nul.md": b"a\0b and more text", "back\\slash.md": "A", "good.md": "Good", "big.mov": ""}
    )
    os.truncate(vault / "big.mov", MAX_ATTACHMENT_BYTES + 1)
    reply = sync(vault, status=1)
    assert (changes(reply), reply["refused"]) == ([("memory", "created", "good.md")], 3)
    assert "50 MiB" in reply["warnings"][0]


@pytest.mark.parametrize("in_memory_it_is", ["edited", "deleted"])
def test_a_save_during_a_sync_is_not_overwritten(owner, vault, sync, monkeypatch, in_memory_it_is):
    if in_memory_it_is == "edited":
        owner.write("/plan", "Build\nTest\nShip\nRest\n")
    else:
        owner.call("delete", path="/plan")
    plan, saves = link.Link.plan, [{"plan.md": "Think\nBuild\nTest\nShip\n"}]

    def plan_and_save(*given):
        reply = plan(*given)
        make_folder(vault, saves.pop() if saves else {})
        return reply

    monkeypatch.setattr(link.Link, "plan", plan_and_save)
    sync(vault)
    assert folder_contents(vault) == in_memory(owner)
    assert on_disk(vault)["plan.md"].startswith(b"Think\n")


def test_a_file_that_is_deleted_the_moment_it_appears_stays_deleted(owner, vault, sync, monkeypatch):
    owner.write("/new", "New")
    monkeypatch.setattr(files, "_sync_folder", lambda _: (vault / "new.md").unlink(missing_ok=True))
    assert changes(sync(vault)) == [("disk", "created", "new.md"), ("memory", "deleted", "new.md")]
    assert "new.md" not in in_memory(owner)


def test_an_agents_edit_during_a_sync_is_not_deleted(owner, vault, sync, monkeypatch):
    (vault / "plan.md").unlink()
    monkeypatch.setattr(running.time, "sleep", lambda _: owner.write("/plan", "By an agent"))
    sync(vault)
    assert on_disk(vault)["plan.md"] == b"By an agent"


def test_a_file_that_an_interrupted_sync_wrote_can_be_edited_without_a_conflict(
    owner, vault, sync, monkeypatch
):
    owner.write("/new", "By an agent")
    call = link.Link._call

    def interrupt(self, where, **arguments):
        if where is link.APPLY:
            raise Unavailable("The server is gone.")
        return call(self, where, **arguments)

    with monkeypatch.context() as patched:
        patched.setattr(link.Link, "_call", interrupt)
        sync(vault, status=1)
    assert changes(sync(make_folder(vault, {"new.md": "Corrected"}))) == [("memory", "updated", "new.md")]


def test_one_sync_at_a_time_runs_on_a_folder(vault, memory):
    with paired(vault.resolve(), None):
        assert "Another `memory sync`" in memory("sync", vault, status=1).err
