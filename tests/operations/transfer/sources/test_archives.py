import io
import stat
import struct
import zipfile
import zlib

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


def zip_with_names_in(encoding, names):
    """As Windows writes it: the names are in the system's encoding, and nothing says which that is."""
    stand_ins = {chr(ord("A") + n) * len(name.encode(encoding)): name for n, name in enumerate(names)}
    data = make_zip({entry(stand_in): "Text" for stand_in in stand_ins})
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    return data


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["笔记/会议记录", "笔记/部署计划"]),
        ("shift_jis", ["メモ/会議の予定表", "メモ/リリース"]),  # The second byte of 表 is a backslash.
        ("euc_kr", ["노트/배포 계획", "노트/회의록"]),
        ("cp850", ["Notizen/Größe", "Notizen/Übersicht"]),
        ("cp850", ["café"]),
        ("cp850", ["Notas/Reunião", "Notas/Índice"]),
    ],
)
def test_names_in_the_encoding_of_a_windows_are_read(owner, encoding, names):
    reply = import_bytes(owner, zip_with_names_in(encoding, [f"{name}.md" for name in names]))
    assert set(owner.listed()) == {f"/{name}" for name in names}
    assert "--encoding" in reply["warnings"][0]


def test_the_encoding_of_names_can_be_named(owner):
    data = zip_with_names_in("cp866", ["План.md"])
    with pytest.raises(Refusal, match=r"not valid utf-8\. Name their encoding with --encoding"):
        archives.upload_source(io.BytesIO(data), encoding="utf-8")
    owner.call("import", source=archives.upload_source(io.BytesIO(data), encoding="cp866"))
    assert owner.listed() == ["/План"]


@pytest.mark.parametrize("written_in", ["cp866", "cp1251"])
def test_naming_the_encoding_of_the_notes_is_enough_for_their_names(owner, written_in):
    data = zip_with_names_in(written_in, ["План работы.md"])
    owner.call("import", source=archives.upload_source(io.BytesIO(data), encoding="windows-1251"))
    assert owner.listed() == ["/План работы"]


def test_a_second_name_in_utf8_is_preferred(owner):
    field = struct.pack("<BI", 1, zlib.crc32(b"____.md")) + "План.md".encode()
    import_bytes(
        owner, make_zip({entry("____.md", extra=struct.pack("<HH", 0x7075, len(field)) + field): "x"})
    )
    assert owner.listed() == ["/План"]


@pytest.mark.parametrize("part", ["[Content_Types].xml", "META-INF/manifest.xml"])
def test_a_spreadsheet_is_not_taken_for_an_archive_of_nothing(owner, part):
    assert "Save a table as CSV" in refusal_of(owner, make_zip({part: "<x/>", "sheet.xml": "<x/>"})).message


def test_a_zip_of_zips_is_imported_as_one(owner):
    parts = {
        "Part-1.zip": make_zip({"Wiki/a.md": "![](a/p.png)"}),
        "Part-2.zip": make_zip({"Wiki/a/p.png": "P"}),
    }
    assert counts(import_bytes(owner, make_zip(parts))) == {"created": 1, "attachments": 1}
    assert owner.listed() == ["/Wiki/a"]


def test_inner_zips_with_a_name_in_common_are_kept_apart(owner):
    import_bytes(owner, make_zip({"one.zip": make_zip({"a.md": "1"}), "two.zip": make_zip({"a.md": "2"})}))
    assert [owner.read(path)["content"] for path in ("/a", "/two/a")] == ["1", "2"]


def test_inner_zips_share_the_limits_and_the_checks(owner, monkeypatch):
    monkeypatch.setattr(archives, "MAX_IMPORT_FILES", 3)
    parts = {f"{n}.zip": make_zip({f"{n}a.md": "x", f"{n}b.md": "x"}) for n in (1, 2)}
    assert refusal_of(owner, make_zip(parts)).code == "TOO_LARGE"
    assert "1.zip: The zip archive is damaged" in refusal_of(owner, make_zip({"1.zip": "No zip"})).message


def test_a_file_too_large_for_an_attachment_is_never_unpacked_and_costs_only_itself(owner):
    data = make_zip({"a.md": "![[film.mp4]]", "film.mp4": "x"})
    reply = import_bytes(owner, with_directory_field(data, 24, "<I", 2 * MAX_IMPORT_BYTES))
    assert counts(reply) == {"created": 1, "refused": 1}
    assert "50 MiB" in reply["warnings"][0]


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
