from urllib.parse import unquote, urlencode

import pytest

from documents.markdown.files import file_references
from tests.support.attachments import attach, attached
from tests.support.crawling import Elements, links_in, row_texts, values_in

PAGE = "/s/default/attachments/trip/img/map.png"


@pytest.fixture
def stored(owner):
    return attach(owner, "/trip/img/map.png", b"one", b"two")


def upload(person, name, content, note="/trip/plan"):
    address = "/attach?" + urlencode({"name": name, "note": note})
    return person.post(address, content, content_type="application/octet-stream")


def test_an_upload_never_replaces_or_hides_another_file(owner, person):
    attach(owner, "/elsewhere/logo.png", b"elsewhere")
    owner.call("delete_attachment", path=attach(owner, "/trip/attachments/old.png", b"old")["path"])
    for name, content in (
        ("a.png", b"one"),
        ("A.png", b"two"),
        ("a.png", b"one"),
        ("logo.png", b"mine"),
        ("old.png", b"new"),
    ):
        upload(person, name, content)
    assert attached(owner) == {
        "/elsewhere/logo.png": b"elsewhere",
        "/trip/attachments/a.png": b"one",
        "/trip/attachments/A (2).png": b"two",
        "/trip/attachments/logo (2).png": b"mine",
        "/trip/attachments/old (2).png": b"new",
    }


@pytest.mark.parametrize(
    "name", ["a b (1).png", "50% #1?.pdf", "[[x]] *y* `z` <b>.txt", "größe 日本.png", "a:b&amp;|c", "it's ^a"]
)
def test_the_link_of_an_upload_leads_to_it_and_to_nothing_else(owner, person, name):
    reply = upload(person, name, b"one").json()
    assert reply["markdown"].startswith("![" if name.endswith(".png") else "[")
    assert file_references(reply["markdown"]) == [f"attachments/{name}"]
    owner.write("/trip/plan", reply["markdown"])
    shown = [
        one.get("src") or one.get("href", "") for _, one in Elements(person.get("/documents/trip/plan")).found
    ]
    assert [unquote(one) for one in shown if one.startswith("/s/default/files/")][:1] == [
        f"/s/default/files{reply['path']}"
    ]
    assert owner.call("attachment_uses", path=reply["path"], limit=9)["notes"][0]["path"] == "/trip/plan"


@pytest.mark.parametrize("note", ["", "/", "plan", "/a/../b/"])
def test_a_note_without_a_folder_has_its_files_at_the_top(person, note):
    assert upload(person, "a.png", b"one", note).json()["path"] == "/attachments/a.png"


def test_an_upload_needs_a_writer_and_a_name_that_is_no_note(owner, person, reader):
    assert upload(reader, "a.png", b"one").status_code == 403
    assert [upload(person, name, b"one").status_code for name in ("", "..", "a.md")] == [400] * 3
    assert attached(owner) == {}


def test_a_page_lists_the_notes_that_use_this_file_and_not_a_namesake(owner, person, stored):
    attach(owner, "/other/map.png", b"other")
    notes = {
        "/trip/a": "![[Map.png|200]]",
        "/b": "![](trip/img/map.png)",
        "/other/c": "![[map.png]]",
        "/trip/d": "`![[map.png]]`",
    }
    for path, content in notes.items():
        owner.write(path, content)
    assert row_texts(person.get(PAGE)) == ["b /b", "a /trip/a"]


def test_a_page_deletes_restores_and_brings_back_a_version(owner, person, stored):
    form = {"digest": values_in(person.get(PAGE), "digest")[0]}
    assert "is in the trash" in person.post("/delete-attachment/trip/img/map.png", form, follow=True).text
    assert attached(owner) == {}
    assert person.post("/delete-attachment/trip/img/map.png", form, follow=True).status_code == 200
    assert PAGE in links_in(person.get("/trash"), "/trash")
    person.post("/restore-attachment/trip/img/map.png")
    assert attached(owner) == {"/trip/img/map.png": b"two"}
    assert 'src="/s/default/files/trip/img/map.png?version=1"' in person.get(f"{PAGE}?version=1").text
    person.post("/restore-attachment/trip/img/map.png", {"version": 1})
    assert "has other bytes" in person.post("/delete-attachment/trip/img/map.png", form, follow=True).text
    assert attached(owner) == {"/trip/img/map.png": b"one"}


def test_a_reader_gets_no_buttons_and_a_lost_version_gives_the_newest(reader, stored):
    page = reader.get(f"{PAGE}?version=9")
    assert ("has no version 9" in page.text, "?version=2" in page.text) == (True, True)
    assert "-attachment/" not in page.text + reader.get(f"{PAGE}?version=1").text


def test_the_feed_the_undo_preview_and_a_documents_address_lead_to_the_page(person, stored):
    for address in ("/", "/undo?actor=owner", "/documents/trip/img/map.png"):
        links = [link for link in links_in(person.get(address), address) if "map.png" in link]
        assert set(links) == {PAGE}, address


def test_the_undo_preview_says_which_bytes_come_back(teammate, person, stored):
    attach(teammate, "/trip/img/map.png", b"longer")
    [row] = row_texts(person.get("/undo?actor=teammate"))
    assert "Changes back" in row
    assert stored["digest"][:12] in row


def test_a_folder_lists_its_first_attachments_and_leads_to_the_rest(owner, person):
    for number in range(12):
        attach(owner, f"/trip/img/{number:02}.png", b"one")
    attach(owner, "/other.png", b"one")
    folder = person.get("/folders/trip")
    assert [row.split()[0] for row in row_texts(folder)] == [f"{number:02}.png" for number in range(10)]
    assert ("No documents" in folder.text, "No documents" in person.get("/folders/none").text) == (
        False,
        True,
    )
    [rest] = {link for link in links_in(folder, "/") if link.startswith("/s/default/attachments?")}
    assert len(row_texts(person.get(rest))) == 12
