import unicodedata

import pytest


def test_similar_names_are_different_documents(owner):
    paths = ["/run_log", "/run-log", "/run log", "/🚀", "/C++ notes", "/C# notes"]
    for path in paths:
        owner.write(path, f"About {path}")
    for path in paths:
        assert (owner.read(path)["path"], owner.read(path)["content"]) == (path, f"About {path}")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("/café", unicodedata.normalize("NFD", "/café")),
        ("/Guides/Setup", "guides/setup.md"),
        ("/Straße", "/STRASSE"),
        ("/a/b", "  a//b/ "),
    ],
)
def test_two_spellings_are_one_document_under_the_first(owner, first, second):
    owner.write(first, "one")
    reply = owner.write(second, "two")
    assert [reply[name] for name in ("path", "version", "previousVersion", "action")] == [
        first,
        2,
        1,
        "updated",
    ]


def test_two_spellings_of_a_folder_are_one_folder(owner):
    owner.write("/Guides/Setup", "x")
    owner.write("/guides/deploy", "x")
    assert owner.call("folders")["folders"] == [{"path": "/Guides", "documentCount": 2, "children": []}]


@pytest.mark.parametrize(
    "path", ["../outside", "/a/./b", "a\\b", "/a\nb", "/a\0b", "/", "/.md", "/x" * 33, "x" * 1024]
)
def test_a_bad_path_is_refused_wherever_it_is_given(owner, path):
    owner.write("/note", "x")
    assert owner.refused("read", path=path).code == "INVALID_PATH"
    assert owner.refused("write", path=path, content="x").code == "INVALID_PATH"
    assert owner.refused("edit", path="/note", operation="move", to=path).code == "INVALID_PATH"
    assert owner.listed() == ["/note"]


def test_the_longest_paths_stay_apart_and_inside_their_folders(owner):
    folder = "/" + "/".join(["🚀" * 30] * 31)
    for ending in "ab":
        owner.write(f"{folder}{ending}/note", ending)
    assert owner.listed(folder=f"{folder}a") == [f"{folder}a/note"]
    assert owner.read(f"{folder}b/note")["content"] == "b"
    assert owner.call("index")["folders"][-1]["path"] in (f"{folder}a", f"{folder}b")


def test_a_folder_filter_matches_whole_segments(owner):
    for path in ("/app", "/app/a", "/app-old/b", "/apple/c"):
        owner.write(path, "x")
    assert owner.listed(folder="/APP") == ["/app/a"]
