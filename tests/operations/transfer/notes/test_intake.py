"""A second import keeps what was done in Memory since the first."""

import re

import pytest

from documents.models import SeenFile
from tests.support.files import counts, everything_in, export_folder, import_path, make_folder

PLAN = "Build\nTest\nShip\n"


@pytest.fixture
def vault(owner, tmp_path):
    import_path(owner, make_folder(tmp_path / "vault", {"plan.md": PLAN}))
    return tmp_path / "vault"


def texts(agent):
    return {path: agent.read(path)["content"] for path in agent.listed()}


DONE_IN_MEMORY = {
    "edited": lambda agent: agent.write("/plan", "Build\nTest twice\nShip\n"),
    "moved": lambda agent: agent.edit("/plan", "move", to="/archive/plan"),
    "deleted": lambda agent: agent.call("delete", path="/plan"),
    "purged": lambda agent: agent.call("delete", path="/plan", permanent=True),
}


@pytest.mark.parametrize("done", DONE_IN_MEMORY)
def test_a_file_that_is_as_it_was_changes_nothing(owner, vault, done):
    DONE_IN_MEMORY[done](owner)
    before = everything_in(owner)
    reply = import_path(owner, vault)
    assert (counts(reply), everything_in(owner)) == ({"unchanged": 1}, before)
    assert "--overwrite" in reply["warnings"][0] if done != "moved" else "warnings" not in reply


@pytest.mark.parametrize("done", ["edited", "moved", "deleted"])
def test_what_the_first_release_imported_is_kept_as_well(owner, vault, done):
    SeenFile.objects.all().delete()
    DONE_IN_MEMORY[done](owner)
    before = everything_in(owner)
    import_path(owner, vault)
    assert everything_in(owner) == before


@pytest.mark.parametrize("done", ["edited", "deleted", "purged"])
def test_with_overwrite_the_files_win(owner, vault, done):
    DONE_IN_MEMORY[done](owner)
    import_path(owner, vault, overwrite=True)
    assert texts(owner) == {"/plan": PLAN}


def test_edits_to_different_lines_merge_again_and_again(owner, vault):
    owner.write("/plan", PLAN + "Rest\n")
    import_path(owner, make_folder(vault, {"plan.md": "Plan\n" + PLAN}))
    import_path(owner, make_folder(vault, {"plan.md": "Think\n" + PLAN}))
    assert texts(owner) == {"/plan": f"Think\n{PLAN}Rest\n"}


def test_where_the_same_lines_differ_the_files_text_is_stored_beside_the_note_once(owner, vault):
    owner.write("/plan", "Build\nTest twice\nShip\n")
    reply = import_path(owner, make_folder(vault, {"plan.md": "Build\nTest once\nShip\n"}))
    import_path(owner, vault)
    (path, ours), (copy, theirs) = texts(owner).items()
    assert (path, ours, theirs) == ("/plan", "Build\nTest twice\nShip\n", "Build\nTest once\nShip\n")
    assert re.fullmatch(r"/plan \(conflict [\d -]{19}\)", copy)
    assert f"/plan keeps Memory's text, and the file's is in {copy}" in reply["warnings"][0]


@pytest.mark.parametrize(("done", "path"), [("moved", "/archive/plan"), ("deleted", "/plan")])
def test_an_edited_file_finds_its_document(owner, vault, done, path):
    DONE_IN_MEMORY[done](owner)
    import_path(owner, make_folder(vault, {"plan.md": "New"}))
    assert (texts(owner), owner.read(path)["version"]) == ({path: "New"}, 3)


def test_a_file_can_go_back_to_its_earlier_text(owner, vault):
    import_path(owner, make_folder(vault, {"plan.md": "New"}))
    import_path(owner, make_folder(vault, {"plan.md": PLAN}))
    assert texts(owner) == {"/plan": PLAN}


def test_an_edit_in_an_export_merges_with_a_later_one_in_memory(owner, tmp_path):
    owner.write("/plan", PLAN)
    export_folder(owner, tmp_path / "export")
    owner.write("/plan", PLAN + "Rest\n")
    import_path(owner, make_folder(tmp_path / "export", {"plan.md": "Plan\n" + PLAN}))
    assert texts(owner) == {"/plan": f"Plan\n{PLAN}Rest\n"}
