import re

import pytest

from attachments.contents import read_content
from attachments.lookup import live_attachments
from attachments.models import AttachmentVersion
from tests.support.agent import Agent
from tests.support.files import counts, import_bytes, import_path, make_folder, make_zip

NOTE = """---
cover: "[[cover.jpg]]"
---
![[Plan.PNG|200]] [the data](../data/my%20sums.csv) <img src="../img/logo.svg">
`![[code.png]]` ![](https://example.com/far.png) ![[missing.png]]
"""
USED = {"img/cover.jpg": b"C", "img/plan.png": b"P", "data/my sums.csv": b"1,2", "img/logo.svg": b"<svg/>"}
VAULT = {"notes/a.md": NOTE, **USED, "code.png": b"x", "far.png": b"x"}


def stored(agent):
    """The live attachments, without the times in the names of conflicts."""
    return {
        re.sub(r"conflict [\d -]+", "conflict", one.path): read_content(agent.access, one)
        for one in live_attachments(agent.access)
    }


def import_picture(agent, content, **arguments):
    return import_bytes(agent, make_zip({"a.md": "![[p.png]]", "p.png": content}), **arguments)


@pytest.mark.parametrize("zipped", [False, True])
def test_only_the_files_that_a_note_refers_to_come_along(owner, tmp_path, zipped):
    make_folder(tmp_path, {"v.zip": make_zip(VAULT)} if zipped else VAULT)
    source = tmp_path / "v.zip" if zipped else tmp_path
    assert counts(import_path(owner, source, folder="/v")) == {"created": 1, "attachments": 4, "skipped": 2}
    assert stored(owner) == {f"/v/{name}": content for name, content in USED.items()}
    again = import_path(owner, source, folder="/v")
    assert counts(again) == {"unchanged": 1, "attachments": 4, "skipped": 2}
    assert (AttachmentVersion.objects.count(), again.get("warnings")) == (4, None)


def test_a_note_by_itself_brings_what_lies_near_it(owner, tmp_path):
    note = "![[a.png]] ![[b.png]] ![](x/Y/c.png) ![[deep.png]] ![](../up.png) ![](.ssh/key) ![[no.png]]"
    near = {"a.png": b"A", "assets/b.png": b"B", "x/y/c.png": b"C"}
    others = dict.fromkeys(("p/q/deep.png", "../up.png", ".ssh/key", "no.png"), "x")
    folder = make_folder(tmp_path / "in", {"note.md": note} | near | others)
    assert counts(import_path(owner, folder / "note.md", ["no.*"])) == {"created": 1, "attachments": 3}
    assert stored(owner) == {f"/{name}": content for name, content in near.items()}


def test_a_note_by_itself_is_imported_where_its_neighbours_cannot_be_listed(owner, tmp_path):
    make_folder(tmp_path, {"a.md": "![[p.png]]", "p.png": "P", ".gitignore": "\\"})
    reply = import_path(owner, tmp_path / "a.md")
    assert counts(reply) == {"created": 1}
    assert "No attachment came along" in reply["warnings"][0]


@pytest.mark.parametrize("limit", [{"folder": "/projects/shop"}, {"project": "shop"}])
def test_a_limited_token_brings_pictures_into_its_own_folder_and_changes_none_outside(owner, limit):
    limited = Agent(owner.access.space, "limited", **limit)
    import_picture(limited, b"1")
    owner.call("move_attachment", path="/projects/shop/p.png", to="/p.png")
    import_picture(limited, b"2")
    assert stored(owner) == {"/p.png": b"1", "/projects/shop/p.png": b"2"}


def replace_it(agent):
    agent.call("save_attachment", path="/p.png", content=b"agent")


def move_it(agent):
    agent.call("move_attachment", path="/p.png", to="/q.png")


def delete_it(agent):
    agent.call("delete_attachment", path="/p.png")


def purge_it(agent):
    agent.call("delete_attachment", path="/p.png", permanent=True)


def purge_it_and_upload_another(agent):
    purge_it(agent)
    replace_it(agent)


DEEDS = [replace_it, move_it, delete_it, purge_it, purge_it_and_upload_another]


@pytest.mark.parametrize("deed", DEEDS)
def test_a_second_import_undoes_nothing_unless_it_overwrites(owner, deed):
    import_picture(owner, b"1")
    deed(owner)
    left = stored(owner)
    [warning] = import_picture(owner, b"1")["warnings"]
    assert (stored(owner), "--overwrite" in warning) == (left, True)
    import_picture(owner, b"1", overwrite=True)
    assert stored(owner) == left | {"/p.png": b"1"}
    assert "warnings" not in import_picture(owner, b"1")


@pytest.mark.parametrize(
    ("deed", "expected"),
    [
        (stored, {"/p.png": b"2"}),
        (replace_it, {"/p.png": b"agent", "/p (conflict).png": b"2"}),
        (move_it, {"/q.png": b"2"}),
        (delete_it, {"/p.png": b"2"}),
        (purge_it, {"/p.png": b"2"}),
        (purge_it_and_upload_another, {"/p.png": b"agent", "/p (conflict).png": b"2"}),
    ],
)
def test_a_changed_file_meets_what_was_done_in_memory(owner, deed, expected):
    import_picture(owner, b"1")
    deed(owner)
    warnings = import_picture(owner, b"2").get("warnings", [])
    assert ["/p (conflict " in warning for warning in warnings] == [True] * (len(expected) - 1)
    import_picture(owner, b"2")
    assert (stored(owner), live_attachments(owner.access).count()) == (expected, len(expected))


def test_after_a_conflict_the_next_change_does_not_win_either(owner):
    import_picture(owner, b"1")
    replace_it(owner)
    import_picture(owner, b"2")
    import_picture(owner, b"3")
    assert (stored(owner)["/p.png"], live_attachments(owner.access).count()) == (b"agent", 3)


def test_a_file_that_is_only_behind_makes_no_conflict(owner):
    import_picture(owner, b"1")
    owner.call("save_attachment", path="/p.png", content=b"2")
    replace_it(owner)
    import_picture(owner, b"2")
    assert stored(owner) == {"/p.png": b"agent"}


def test_a_first_import_says_that_it_replaced_an_attachment(owner):
    replace_it(owner)
    assert "an earlier version" in import_picture(owner, b"1")["warnings"][0]
    assert stored(owner) == {"/p.png": b"1"}


def test_a_note_and_a_picture_with_one_name_are_tracked_apart(owner):
    data = make_zip({"p.png.md": "![[p.png]]", "p.png": b"1"})
    import_bytes(owner, data)
    replace_it(owner)
    owner.write("/p.png", "The agent's")
    import_bytes(owner, data)
    assert (stored(owner), owner.read("/p.png")["content"]) == ({"/p.png": b"agent"}, "The agent's")
