import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from base.files import PRIVATE, atomic_write, remove_abandoned_drafts, scratch_folder
from tests.support.installation import REPOSITORY


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    return tmp_path / "a"


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_a_reader_meets_the_old_file_until_the_new_one_is_whole(file):
    with atomic_write(file) as output:
        output.write(b"new")
        output.flush()
        assert file.read_bytes() == b"old"
    assert (file.read_bytes(), list(file.parent.iterdir())) == (b"new", [file])


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failure_leaves_the_old_file_and_no_draft(file, failure):
    with pytest.raises(failure), atomic_write(file):
        raise failure
    assert (file.read_bytes(), list(file.parent.iterdir())) == (b"old", [file])


@pytest.mark.parametrize(("given", "expected"), [(None, 0o640), (PRIVATE, PRIVATE)])
def test_a_file_keeps_its_permissions_unless_others_are_given(file, given, expected):
    file.chmod(0o640)
    with atomic_write(file, mode=given) as output:
        assert mode_of(output.name) == PRIVATE
    assert mode_of(file) == expected


def test_a_new_file_gets_the_usual_permissions_and_may_have_the_longest_name(file):
    with atomic_write(new := file.with_name("n" * 255)):
        pass
    assert mode_of(new) == mode_of(file)


@pytest.mark.parametrize("sync", [True, False])
def test_the_content_is_synced_before_it_appears_and_the_folder_after(file, monkeypatch, sync):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda opened: synced.append((os.fstat(opened), file.read_bytes())))
    with atomic_write(file, sync=sync) as output:
        output.write(b"newer")
    steps = [("folder" if stat.S_ISDIR(status.st_mode) else status.st_size, seen) for status, seen in synced]
    assert steps == ([(5, b"old"), ("folder", b"newer")] if sync else [])


KILLED_WRITER = """
import os, pathlib, sys
from base.files import atomic_write, scratch_folder
file = pathlib.Path(sys.argv[1])
with atomic_write(file) as output, scratch_folder(file.parent) as folder:
    output.write(b"half")
    output.flush()
    (folder / "copy").write_text("half")
    os._exit(0)
"""


def test_what_a_killed_writer_left_is_removed_and_what_a_live_one_has_is_not(file):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, file], cwd=REPOSITORY, check=True)
    assert len(list(file.parent.iterdir())) == 3
    with atomic_write(file) as output, scratch_folder(file.parent) as folder:
        output.write(b"new")
        output.flush()
        (folder / "copy").write_text("new")
        remove_abandoned_drafts(file.parent)
        assert set(file.parent.iterdir()) == {file, Path(output.name), folder}
    assert (file.read_bytes(), list(file.parent.iterdir())) == (b"new", [file])
