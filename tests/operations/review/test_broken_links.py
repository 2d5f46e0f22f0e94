"""Broken links in the review."""

import pytest

from tests.support.agent import Agent
from tests.support.review import items, listed, settle, take_back


def test_a_missing_note_is_listed_once_with_the_notes_that_link_to_it(owner):
    owner.write("/guide/a", "Read [[setup]] first.\n\n[setup]: setup.md")
    owner.write("/b", "See [the steps](guide/Setup.md).")
    owner.write("/c", "Or [another](other/setup.md).")
    first, second = items(owner)
    assert (first["target"].lower(), first["paths"]) == ("/guide/setup.md", ["/b", "/guide/a"])
    assert first["snippets"] == ["See [the steps](guide/Setup.md).", "Read [[setup]] first."]
    assert second["paths"] == ["/c"]
    owner.write("/guide/setup", "Steps")
    assert listed(owner) == [["/c"]]


def test_deleted_notes_come_first_and_placeholders_last(owner):
    owner.call("delete", path=owner.write("/old/plan", "# Launch plan")["path"])
    owner.write("/a", "[[An idea]], [[/runbooks/deploy]] and [[Launch plan]]")
    owner.write("/b", "[[An idea]]")
    assert [(item["target"], item["cause"]) for item in items(owner)] == [
        ("/old/plan", "deleted"),
        ("/runbooks/deploy", "wrong-path"),
        ("An idea", "unwritten"),
    ]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("/a", "`[[code]]`\n\n```\n[x](block.md)\n```"),
        ("/a", "![[photo.JPG]] [terms](LICENSE.txt) ![[Books.base#All]] [code](src/main.py)"),
        ("/a", "[[entry:work-1]] [[session:7f3c]] [[{{date}}]]"),
        ("/a", '---\ngenre: ["[[Jazz]]"]\n---\nText'),
        ("/docs/a", "[up](../../CONTRIBUTING.md) and [this folder](../docs/)"),
        ("/_templates/a", "[[/nowhere]]"),
    ],
)
def test_links_that_nobody_would_mend_are_not_listed(owner, path, content):
    owner.write(path, content)
    assert listed(owner) == []


def test_a_dismissal_holds_for_the_notes_that_were_shown(owner):
    for path in ("/projects/shop/a", "/projects/blog/a"):
        owner.write(path, "[[missing]]")
    reply = settle(owner, "dismiss", project="shop")
    assert listed(owner) == [["/projects/blog/a"]]
    take_back(owner, reply)
    assert listed(owner, project="shop") == [["/projects/shop/a"]]


def test_a_project_token_dismisses_only_its_own_links(owner):
    for path in ("/projects/shop/a", "/general"):
        owner.write(path, "[[missing]]")
    shop = Agent(owner.access.space, "shop", project="shop")
    assert "stay in the review" in settle(shop, "dismiss")["message"]
    [item] = items(shop)
    assert item["paths"] == ["/general"]
    assert shop.refused("settle", id=item["id"], action="dismiss").code == "FORBIDDEN"


def test_a_folder_token_cannot_tell_whether_a_note_exists_outside(owner):
    owner.write("/public/a", "[[salaries]] and [[/private/plans]]")
    guest = Agent(owner.access.space, "guest", folder="/public")
    before = items(guest)
    for name in ("salaries", "plans"):
        owner.write(f"/private/{name}", "Secret")
    assert items(guest) == before
    owner.call("delete", path="/private/salaries")
    assert items(guest) == before


def test_a_broken_link_can_only_be_dismissed(owner):
    owner.write("/a", "[[missing]]")
    assert "only be dismissed" in owner.refused("settle", id=items(owner)[0]["id"], action="merge").message


@pytest.mark.parametrize(
    ("link", "file"),
    [
        ("[terms](LICENSE)", "LICENSE"),
        ("![[dump.7z]]", "files/dump.7z"),
        ("[[a.excalidraw]]", "a.excalidraw"),
    ],
)
def test_a_link_to_an_attachment_is_not_broken(owner, link, file):
    owner.write("/a", link)
    assert listed(owner) == [["/a"]]
    owner.put(f"/api/files/{file}", b"bytes", content_type="application/octet-stream")
    assert listed(owner) == []


def test_an_address_with_spaces_is_listed_only_if_its_note_was_deleted(owner):
    owner.write("/a", "Call handlers[name](a, b) as in [the plan](Release Plan.md).")
    assert listed(owner) == []
    owner.call("delete", path=owner.write("/Release Plan", "x")["path"])
    assert [item["target"] for item in items(owner)] == ["/Release Plan"]
