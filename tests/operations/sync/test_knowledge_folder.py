import shutil

import pytest

from operations.sync.at_start import take_in_knowledge
from tests.support.files import everything_in, make_folder


@pytest.fixture
def folder(owner, tmp_path, configure):
    configure(
        knowledge_dir=make_folder(tmp_path / "kb", {f"ops/{name}.md": f"About {name}" for name in "abcd"})
    )
    take_in_knowledge()
    return tmp_path / "kb"


def test_the_folder_is_imported_into_knowledge_by_the_server(owner, folder):
    read = owner.read("/knowledge/ops/a")
    assert (read["content"], read["updatedBy"]) == ("About a", "server:knowledge")


def test_what_was_done_in_memory_stays_while_the_files_say_the_same(owner, folder):
    owner.write("/knowledge/ops/a", "Edited")
    owner.edit("/knowledge/ops/b", "move", to="/elsewhere")
    owner.call("delete", path="/knowledge/ops/c")
    owner.call("delete", path="/knowledge/ops/d", permanent=True)
    before = everything_in(owner)
    make_folder(folder, {"ops/a.md": "About a"})
    take_in_knowledge()
    assert everything_in(owner) == before


def test_a_file_that_changed_is_taken_again_and_merges_with_the_edit(owner, folder):
    owner.write("/knowledge/ops/a", "About a\nEdited")
    make_folder(folder, {"ops/a.md": "Changed on disk", "new.md": "New"})
    take_in_knowledge()
    contents = [owner.read("/knowledge/ops/a", version=number)["content"] for number in (2, 3)]
    assert contents == ["About a\nEdited", "Changed on disk\nEdited"]
    assert owner.read("/knowledge/new")["content"] == "New"


def test_a_missing_folder_is_a_warning_and_deletes_nothing(owner, folder, caplog):
    shutil.rmtree(folder)
    take_in_knowledge()
    assert "MEMORY_KNOWLEDGE_DIR was not imported" in caplog.text
    assert len(owner.listed()) == 4
