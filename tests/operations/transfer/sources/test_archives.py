import io
import stat
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from base.errors import Refusal
from base.limits import MAX_IMPORT_BYTES, MAX_IMPORT_FILES
from operations.transfer.sources import archives
from tests.support.files import counts, import_bytes, make_zip

GOOD = {"a first note.md": "It would be imported first."}


def entry(name, **fields):
    info = zipfile.ZipInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


def with_directory_field(data, offset, form, value):
    """The archive with one field of its last directory entry overwritten."""
    patched = bytearray(data)
    struct.pack_into(form, patched, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(patched)


def refusal_of(owner, data):
    with pytest.raises(Refusal) as caught:
        import_bytes(owner, data)
    assert owner.listed() == []
    return caught.value


def test_a_zip_is_imported_like_the_folder_that_it_holds(owner):
    files = {"v/": "", "./v/a.md": "A", "v\\sub\\b.md": "B", "__MACOSX/v/._a.md": "x", "v/.git/c.md": "x"}
    assert counts(import_bytes(owner, make_zip(files))) == {"created": 2, "skipped": 2}
    assert owner.listed() == ["/v/a", "/v/sub/b"]


def test_names_in_utf8_are_read_even_when_the_archive_does_not_say_so(owner):
    import_bytes(
        owner, with_directory_field(make_zip({"cafXX.md": "x"}), 8, "<H", 0).replace(b"XX", "é".encode())
    )
    assert owner.listed() == ["/café"]


@pytest.mark.parametrize(
    "name", ["../outside.md", "a/../../b.md", "..\\b.md", "/etc/b.md", "C:\\b.md", "../"]
)
def test_a_name_that_leaves_the_archive_refuses_all_of_it(owner, name):
    assert refusal_of(owner, make_zip(GOOD | {name: "x"})).code == "INVALID_PATH"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (make_zip(GOOD | {entry("l.md", external_attr=(stat.S_IFLNK | 0o777) << 16): "target"}), "is a link"),
        (make_zip(GOOD | {entry("b.md", compress_type=zipfile.ZIP_BZIP2): "x"}), "Deflate"),
        (make_zip(GOOD | {"b.md": "x", "./b.md": "y"}), "twice"),
        (with_directory_field(make_zip(GOOD | {"b.md": "x"}), 8, "<H", 1), "encrypted"),
        (with_directory_field(make_zip(GOOD | {"b.md": "x" * 10**6}), 24, "<I", 10), "damaged"),
        (with_directory_field(make_zip(GOOD | {"b.md": "x"}), 24, "<I", MAX_IMPORT_BYTES), "512 MiB"),
        (make_zip(GOOD)[:-30], "damaged"),
        (make_zip(GOOD) + b"PK\x01\x02" * (3 * MAX_IMPORT_FILES), "200,000 files"),
    ],
    ids=[
        "link",
        "bzip2",
        "repeat",
        "encrypted",
        "understated size",
        "bomb",
        "cut short",
        "endless directory",
    ],
)
def test_an_unsafe_or_damaged_archive_changes_nothing(owner, data, cause):
    assert cause in refusal_of(owner, data).message


def test_the_number_of_files_is_limited_exactly(owner, monkeypatch):
    monkeypatch.setattr(archives, "MAX_IMPORT_FILES", 3)
    files = {"d/": "", "d/1.md": "x", "d/2.md": "x", "d/3.md": "x"}
    assert refusal_of(owner, make_zip(files | {"4.md": "x"})).code == "TOO_LARGE"
    assert counts(import_bytes(owner, make_zip(files))) == {"created": 3}


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(4, 200), st.integers(0, 255)), min_size=1, max_size=3))
def test_no_damage_to_an_archive_raises_anything_but_a_refusal(changes):
    data = bytearray(
        make_zip({entry("a.md", compress_type=zipfile.ZIP_DEFLATED): "A" * 9, entry("é.md"): "B"})
    )
    for position, byte in changes:
        data[position % len(data)] = byte
    try:
        source = archives.upload_source(io.BytesIO(data))
    except Refusal:
        return
    assert source.single or {file.read() for file in source.files.values()} <= {b"A" * 9, b"B"}
