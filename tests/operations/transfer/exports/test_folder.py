"""The exported folder: its names, and exporting into it again."""

import io
import re
from pathlib import PureWindowsPath
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.errors import Conflict, InvalidPath
from base.files import atomic_write
from operations.transfer.exports import unpacking
from operations.transfer.exports.file_names import FileNames
from operations.transfer.sources.files import MANIFEST
from tests.support.files import export_folder, folder_contents, import_path, make_folder, make_zip

PIECES = [
    "a",
    "A",
    "ı",
    "I",
    "é",
    "e\u0301",
    ".md",
    ".",
    " ",
    ":",
    "%3A",
    "?",
    "CON",
    "nul",
    " (2)",
    "日" * 90,
]
segments = st.lists(st.sampled_from([*PIECES, MANIFEST, "node_modules"]), min_size=1, max_size=3).map("".join)
paths = st.lists(segments, min_size=1, max_size=4).map(lambda parts: "/" + "/".join(parts) + "x")
attachment_paths = st.lists(segments, min_size=1, max_size=3).map(lambda parts: "/" + "/".join(parts))


@given(st.lists(st.tuples(paths, st.just(True)) | st.tuples(attachment_paths, st.just(False)), max_size=12))
def test_names_are_legal_and_distinct_on_every_system(paths):
    give = FileNames()
    names = [MANIFEST, *(give.name_for(path, is_note=is_note) for path, is_note in paths + paths)]
    folders = {name[:end] for name in names for end in range(len(name)) if name[end] == "/"}
    for compared in (str.upper, lambda name: normalize("NFD", name).casefold()):
        assert len({compared(name) for name in (*names, *folders)}) == len(names) + len(folders)
    for name in names:
        assert len(name.encode()) < 800
        for segment in name.split("/"):
            assert len(segment.encode()) <= 255
            assert not re.search(r'[<>:"\\|?*]|^\.|[. ]$', segment)
            assert not PureWindowsPath(segment).is_reserved()


def test_an_attachment_keeps_its_name_unless_that_is_unsafe_or_taken():
    give = FileNames()
    names = {
        "/img/plan.png": "img/plan.png",
        "/IMG/Plan.png": "img/Plan (2).png",
        "/img": "img (2)",
        "/LICENSE": "LICENSE",
        "/LICENSE/old.txt": "LICENSE (2)/old.txt",
        "/what?.pdf": "what%3F.pdf",
        "/a.markdown": "a%2Emarkdown",
        "/Thumbs.db": "%54humbs.db",
        "/.env": "%2Eenv",
    }
    assert {path: give.name_for(path, is_note=False) for path in names} == names
    assert give.name_for(f"/{'a' * 300}.png", is_note=False).endswith(".png")


@pytest.fixture
def exported(owner, tmp_path):
    for path in ("/a", "/b", "/old/c"):
        owner.write(path, f"Note {path}")
    return export_folder(owner, tmp_path / "export")


def test_exporting_again_follows_the_store_and_leaves_the_rest_alone(owner, exported):
    make_folder(exported, {".obsidian/app.json": "{}", ".git/HEAD": "ref", "old/.DS_Store": ""})
    untouched = (exported / "b.md").stat().st_ino
    owner.write("/a", "Changed")
    owner.edit("/old/c", "move", to="/new/C")
    files = folder_contents(export_folder(owner, exported))
    assert sorted(files) == [
        ".git/HEAD",
        ".obsidian/app.json",
        "a.md",
        "b.md",
        MANIFEST,
        "new/C.md",
        "old/.DS_Store",
    ]
    assert (files["a.md"], (exported / "b.md").stat().st_ino) == (b"Changed", untouched)


@pytest.mark.parametrize("name", ["a.md", "old/c.md", "mine.md", "old/photo.png"])
def test_a_file_that_a_person_added_or_edited_stops_the_export(owner, exported, name):
    before = folder_contents(make_folder(exported, {name: "By hand"}))
    owner.write("/b", "Changed")
    owner.call("delete", path="/old/c")
    with pytest.raises(Conflict, match=name):
        export_folder(owner, exported)
    assert folder_contents(exported) == before


def test_once_those_are_imported_the_export_goes_through(owner, exported):
    import_path(owner, make_folder(exported, {"a.md": "Edited", "mine.md": "Added"}))
    files = folder_contents(export_folder(owner, exported))
    assert (files["a.md"], files["mine.md"]) == (b"Edited", b"Added")


def test_nothing_is_written_through_a_link(owner, exported, tmp_path):
    (exported / "old").rename(tmp_path / "outside")
    (exported / "old").symlink_to(tmp_path / "outside")
    owner.write("/old/d", "New")
    with pytest.raises(Conflict):
        export_folder(owner, exported)
    assert list(folder_contents(tmp_path / "outside")) == ["c.md"]


@pytest.mark.parametrize("files", [{"mine.md": "x"}, {".ssh/key": "x"}, {MANIFEST: "not ours"}])
def test_a_folder_that_is_no_export_is_refused(owner, tmp_path, files):
    before = folder_contents(make_folder(tmp_path, files))
    with pytest.raises(Conflict):
        export_folder(owner, tmp_path)
    assert folder_contents(tmp_path) == before


def test_an_interrupted_export_can_be_run_again(owner, exported, monkeypatch):
    def until_the_disk_is_full(destination, **options):
        if destination.name == "b.md":
            raise OSError("No space left on device")
        return atomic_write(destination, **options)

    for path in ("/a", "/b"):
        owner.write(path, "Second")
    with monkeypatch.context() as patch:
        patch.setattr(unpacking, "atomic_write", until_the_disk_is_full)
        with pytest.raises(OSError, match="No space"):
            export_folder(owner, exported)
    owner.write("/a", "Third")
    files = folder_contents(export_folder(owner, exported))
    assert sorted(files) == ["a.md", "b.md", MANIFEST, "old/c.md"]
    assert (files["a.md"], files["b.md"]) == (b"Third", b"Second")


@pytest.mark.parametrize("name", ["../outside.md", "/outside.md", ".git/hooks/pre-commit", "C:outside.md"])
def test_a_server_cannot_make_the_command_write_anything_but_notes(tmp_path, name):
    with pytest.raises(InvalidPath):
        unpacking.unpack_export(io.BytesIO(make_zip({MANIFEST: "", name: "x"})), tmp_path / "export")
    assert folder_contents(tmp_path) == {}
