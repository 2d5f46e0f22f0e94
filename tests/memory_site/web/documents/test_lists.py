"""Lists, bulk changes, the trash and moved documents."""

import re

import pytest

from memory_site.web.documents.lists import PAGE_SIZE
from tests.memory_site.web.documents.test_editor import Form
from tests.memory_site.web.ledger.test_undo import undo_form
from tests.support.crawling import forms_in, links_in, values_in


def test_the_pages_of_a_list_add_up_to_the_folder(owner, person):
    paths = [f"/notes/{number:02}" for number in range(PAGE_SIZE + 2)]
    for path in paths:
        owner.write(path, "Text")
    pages = [person.get("/folders/notes").text, person.get(f"/folders/notes?offset={PAGE_SIZE}").text]
    assert re.findall(r'name="paths" value="([^"]+)"', "".join(pages)) == paths
    assert [f'href="?offset={PAGE_SIZE}"' in page for page in pages] == [True, False]


def test_a_bulk_move_that_meets_a_taken_path_moves_nothing(owner, person):
    for path in ("/a", "/b", "/done/b"):
        owner.write(path, "Text")
    response = person.post("/bulk", {"action": "move", "paths": ["/a", "/b"], "folder": "/done"})
    assert response.status_code == 409
    assert owner.listed() == ["/a", "/b", "/done/b"]


def test_only_what_is_in_the_trash_is_destroyed(owner, person):
    for path in ("/a", "/b"):
        owner.write(path, "Text")
    owner.call("delete", path="/a")
    assert person.post("/bulk", {"action": "purge", "paths": ["/a", "/b"]}).status_code == 409
    person.post("/bulk", {"action": "purge", "paths": ["/a"]})
    assert (owner.listed(), owner.listed(trashed=True)) == (["/b"], [])


def test_an_old_address_leads_to_the_moved_document(owner, person):
    owner.write("/plan", "Ship")
    owner.edit("/plan", "move", to="/done/C# 100%?")
    assert "Ship" in person.get("/documents/plan", follow=True).text


@pytest.mark.parametrize(
    ("within", "moved"),
    [
        ({"within": "/shop"}, ["/done/old/a", "/done/old/db/b"]),
        ({"within": "/"}, ["/done/a", "/done/db/b"]),
        ({}, ["/done/a", "/done/b"]),
    ],
)
def test_a_bulk_move_keeps_subfolders_unless_that_is_unticked(owner, person, within, moved):
    for path in (paths := ["/shop/old/a", "/shop/old/db/b"]):
        owner.write(path, "Text")
    person.post("/bulk", {"action": "move", "paths": paths, "folder": "/done", **within})
    assert owner.listed() == moved


def test_a_folder_is_renamed_with_its_subfolders_and_attachments_as_one_change(owner, person):
    before = ["/ops/db/db/a", "/ops/db/a", "/ops/dbx"]
    for path in before:
        owner.write(path, path)
    owner.call("save_attachment", path="/ops/db/map.png", content=b"PNG")

    page = person.post("/rename-folder/ops/db", {"to": "/ops/"}, follow=True)

    assert "Moved 2 documents and 1 attachment to /ops." in page.text
    assert [owner.read(path)["content"] for path in ("/ops/db/a", "/ops/a", "/ops/dbx")] == before
    assert person.get("/files/ops/map.png").status_code == 200
    assert "/s/default/folders/ops/db" in values_in(page, "next")
    person.post("/undo", undo_form(page))
    assert [owner.read(path)["content"] for path in before] == before
    assert person.get("/files/ops/db/map.png").status_code == 200


@pytest.mark.parametrize(
    ("folder", "to", "words"),
    [
        ("/ops", "/ops/old", "into itself"),
        ("/ops", "/done", "/done/b"),
        ("/ops", "/ops", "already"),
        ("/gone", "/done", "no folder /gone"),
        ("/projects/shop", "/projects/store", "on its own page"),
    ],
)
def test_a_folder_that_cannot_be_renamed_stays_whole(owner, person, folder, to, words):
    for path in (paths := ["/done/b", "/ops/a", "/ops/b", "/projects/shop/c"]):
        owner.write(path, "Text")
    answer = person.post(f"/rename-folder{folder}", {"to": to}, headers={"HX-Request": "true"})
    assert (answer.status_code >= 400, words in answer.text, owner.listed()) == (True, True, paths)


def test_a_path_that_ends_in_a_slash_is_a_folder(owner, person):
    form = Form(person.get("/new?path=/ops/").text).fields
    assert (form["path"], form["content"]) == ("/ops/", "")
    assert "as in /ops/plan" in person.post("/new", form | {"content": "Text"}).text
    assert "/s/default/new?path=%2Fops%2F" in links_in(person.get("/palette?q=ops/"), "/")
    owner.write("/plan", "Ship")
    person.post("/move/plan", {"to": "/ops/"})
    assert owner.listed() == ["/ops/plan"]


@pytest.mark.parametrize("meanwhile", ["edited", "replaced"])
def test_an_old_page_does_not_delete_what_it_has_not_shown(owner, teammate, person, meanwhile):
    owner.write("/plan", "Ship")
    page = person.get("/documents/plan")
    if meanwhile == "replaced":
        teammate.edit("/plan", "move", to="/done")
    teammate.write("/plan", "Other")
    answer = person.post("/delete/plan", {name: values_in(page, name)[0] for name in ("created", "version")})
    assert (answer.status_code, owner.read("/plan")["content"]) == (409, "Other")


@pytest.mark.parametrize(
    "address", ["/documents?sort=path", "/trash", "/log", "/sessions", "/memories", "/review"]
)
def test_a_page_past_the_end_of_a_list_leads_to_its_last_one(owner, person, address):
    for path in ("/a", "/b"):
        owner.write(path, "See [[nothing]].")
    owner.call("delete", path="/b")
    owner.call("log", name="Work")
    owner.call("remember", content="Tea")
    owner.call("add_turn", id="s", role="user", content="Hello")
    past = f"{address}{'&' if '?' in address else '?'}offset=200"
    assert person.get(past)["Location"] == f"/s/default{address}"


def test_filters_by_type_and_agent_take_any_letter_case(owner, person):
    owner.write("/a", "A zeppelin", type="Übung")
    owner.write("/b", "A zeppelin", type="plan")
    owner.call("log", name="Moored it", createdByAgent="Émile-Bot")
    owner.call("log", name="Flew it")
    for address in ("/documents?type=üBUNG", "/search?q=zeppelin&type=üBUNG"):
        assert "/documents/b" not in (main := person.get(address).text.partition("<main")[2])
        assert "/documents/a" in main
    log = person.get("/log?agent=émile-bot").text
    assert ("Moored it" in log, "Flew it" in log) == (True, False)


def test_a_list_does_not_delete_the_document_that_has_taken_a_ticked_ones_path(owner, person):
    owner.write("/todo", "Old")
    form = next(one for one in forms_in(person.get("/documents"), "/") if one.button == "Delete")
    owner.edit("/todo", "move", to="/kept")
    owner.write("/todo", "New")
    assert (person.post(form.address, form.fields).status_code, owner.listed()) == (409, ["/kept", "/todo"])


def test_a_new_note_says_that_it_replaces_one_in_the_trash(owner, person):
    owner.write("/plan", "Old")
    owner.call("delete", path="/plan")
    assert "was in the trash" in person.post("/new", {"path": "/plan", "content": "New"}, follow=True).text
