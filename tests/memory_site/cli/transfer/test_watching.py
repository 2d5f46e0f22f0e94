import shutil
import signal
import subprocess

import pytest

from memory_site.cli.transfer import watching
from memory_site.cli.transfer.sending import send_source
from operations.transfer.sources.disk import disk_source
from tests.support.files import export_folder, make_folder
from tests.support.installation import MEMORY
from tests.support.server import wait_until


@pytest.fixture
def vault(tmp_path):
    return make_folder(tmp_path / "vault", {"a.md": "A", "sub/b.md": "B, see [[a]]"})


@pytest.fixture
def watch(here, monkeypatch):
    """Imports a path, and returns what the watcher does on hearing of a change."""
    monkeypatch.setattr(watching, "SETTLE_SECONDS", 0)

    def start(path, folder="/w"):
        with disk_source(path) as source:
            send_source(source, space="default", folder=folder)
        return watching.Watch(
            path, [], "default", folder, lambda reply: None, watching.list_source(source)
        ).catch_up

    return start


def actions(agent, path):
    return [change["action"] for change in agent.call("history", path=path)["changes"]][::-1]


def test_a_temporary_file_renamed_over_a_note_is_one_new_version(owner, vault, watch):
    catch_up = watch(vault)
    owner.write("/w/sub/b", "Edited in Memory")
    make_folder(vault, {"a.md.tmp": "Saved"})
    catch_up()
    (vault / "a.md.tmp").replace(vault / "a.md")
    catch_up()
    assert (owner.read("/w/a")["content"], actions(owner, "/w/a")) == ("Saved", ["created", "updated"])
    assert owner.read("/w/sub/b")["content"] == "Edited in Memory"


def test_a_note_that_is_away_for_a_moment_while_it_is_saved_is_not_deleted(owner, vault, watch, monkeypatch):
    catch_up = watch(vault)
    (vault / "a.md").rename(vault / "a.md~")
    monkeypatch.setattr(
        watching.time, "sleep", lambda _: (vault / "a.md").exists() or (vault / "a.md").write_text("New")
    )
    catch_up()
    assert actions(owner, "/w/a") == ["created", "updated"]


def test_a_deleted_note_goes_to_the_trash_and_an_ignored_one_stays(owner, vault, watch):
    catch_up = watch(make_folder(vault, {"c.md": "C"}))
    (vault / "a.md").unlink()
    make_folder(vault, {".gitignore": "sub/"})
    catch_up()
    assert (owner.listed(), owner.listed(trashed=True)) == (["/w/c", "/w/sub/b"], ["/w/a"])


@pytest.mark.parametrize("name", ["renamed", "A"])
def test_a_renamed_note_keeps_its_history_and_backlinks(owner, vault, watch, name):
    catch_up = watch(vault)
    (vault / "a.md").rename(vault / f"{name}.md")
    catch_up()
    assert actions(owner, f"/w/{name}") == ["created", "moved"]
    assert owner.read(f"/w/{name}")["backlinks"] == ["/w/sub/b"]


def test_a_save_merges_with_an_agents_edit_also_after_a_rename(owner, vault, watch):
    catch_up = watch(vault)
    owner.write("/w/a", "A\nBy an agent")
    (vault / "a.md").rename(vault / "c.md")
    catch_up()
    make_folder(vault, {"c.md": "By a person\nA", "a.md": "Another note"})
    catch_up()
    contents = [owner.read(path)["content"] for path in ("/w/c", "/w/a")]
    assert contents == ["By a person\nA\nBy an agent", "Another note"]


def test_an_agents_edit_wins_over_a_deleted_file(owner, vault, watch, capsys):
    catch_up = watch(vault)
    owner.write("/w/a", "By an agent")
    (vault / "a.md").unlink()
    catch_up()
    assert owner.read("/w/a")["content"] == "By an agent"
    assert "has changed in Memory, so it stays" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("done", "listed"),
    [({"name": "delete"}, []), ({"name": "edit", "operation": "move", "to": "/kept"}, ["/kept"])],
)
def test_a_rename_does_not_take_back_an_agents_move_or_deletion(owner, vault, watch, done, listed):
    catch_up = watch(vault)
    owner.call(done["name"], path="/w/a", **{key: done[key] for key in done.keys() - {"name"}})
    (vault / "a.md").rename(vault / "c.md")
    catch_up()
    assert owner.listed() == [*listed, "/w/sub/b"]


def test_a_deleted_file_that_comes_back_brings_its_document_back(owner, vault, watch):
    catch_up = watch(vault)
    (vault / "a.md").unlink()
    catch_up()
    make_folder(vault, {"a.md": "A"})
    catch_up()
    assert actions(owner, "/w/a") == ["created", "deleted", "created"]


def test_a_picture_comes_with_the_note_that_starts_to_show_it(owner, vault, watch):
    catch_up = watch(vault)
    make_folder(vault, {"img/cat.png": b"\x89PNG", "a.md": "![[cat.png]]"})
    catch_up()
    assert [file["path"] for file in owner.call("list_attachments")["files"]] == ["/w/img/cat.png"]


def test_a_changed_file_that_has_a_number_does_not_overwrite_its_namesake(owner, vault, watch):
    catch_up = watch(make_folder(vault, {"a.markdown": "First"}))
    make_folder(vault, {"a.md": "Second, changed"})
    catch_up()
    assert [owner.read(path)["content"] for path in ("/w/a", "/w/a (2)")] == ["First", "Second, changed"]


def test_in_a_watched_export_an_escaped_name_leads_to_its_document(owner, watch, tmp_path):
    owner.write("/why?", "Old")
    catch_up = watch(export_folder(owner, tmp_path / "export"), "/")
    make_folder(tmp_path / "export", {"why%3F.md": "Because"})
    catch_up()
    assert (owner.listed(), owner.read("/why?")["content"]) == (["/why?"], "Because")


def test_a_watched_work_log_is_imported_again_when_it_is_rewritten(owner, watch, tmp_path):
    log = "id,name,problem,created-at\n1,First task,It broke,2026-01-02"
    catch_up = watch(make_folder(tmp_path, {"chat.csv": log}) / "chat.csv")
    make_folder(tmp_path, {"chat.csv": log + "\n2,Second task,It broke again,2026-01-03"})
    catch_up()
    assert len(owner.found("task")) == 2


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_folder_that_vanishes_is_an_error_and_nothing_is_deleted(owner, vault, watch, mount_point_stays):
    catch_up = watch(vault)
    shutil.rmtree(vault)
    if mount_point_stays:
        vault.mkdir()
    with pytest.raises(watching.Vanished, match="Nothing was deleted"):
        catch_up()
    assert owner.listed() == ["/w/a", "/w/sub/b"]


def test_a_real_watcher_follows_a_folder_to_a_server_until_the_folder_is_gone(
    there, server, commands_token, vault
):
    client = server.client(commands_token)

    def content(name):
        return client.get(f"/api/documents/watched/{name}").json().get("content")

    words = [*MEMORY, "import", str(vault), "--watch", "--folder", "/watched"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            wait_until(lambda: content("a") == "A")
            make_folder(vault, {"new/c.md": "C"})
            wait_until(lambda: content("new/c") == "C")
            (vault / "a.md").unlink()
            wait_until(lambda: content("a") is None)
            shutil.rmtree(vault)
            assert "Nothing was deleted" in watcher.communicate(timeout=60)[1]
        finally:
            watcher.send_signal(signal.SIGINT)
    assert (watcher.returncode, content("new/c")) == (1, "C")
