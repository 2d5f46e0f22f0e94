"""Lists, bulk changes, the trash, and the Undo of a notice."""

import re

import pytest

from memory_site.web.documents.diffs import word_diff
from memory_site.web.documents.lists import PAGE_SIZE
from memory_site.web.frame.template_tags import latency
from tests.support.crawling import Elements


def undo_form(response):
    fields = {
        field.get("name"): field.get("value") for tag, field in Elements(response).found if tag == "input"
    }
    return {name: fields[name] for name in ("actor", "since", "until")}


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


@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("/delete/plan", {}),
        ("/move/plan", {"to": "/other"}),
        ("/duplicate/plan", {"to": "/other"}),
        ("/bulk", {"action": "tag", "paths": "/plan", "tags": "new"}),
        ("/edit/plan", {"content": "Other", "version": 1}),
    ],
)
def test_a_notice_offers_to_undo_the_change(owner, person, address, form):
    owner.write("/plan", "Ship")
    person.post("/undo", undo_form(person.post(address, form, follow=True)))
    plan = owner.read("/plan")
    assert (owner.listed(), plan["content"], plan["tags"]) == (["/plan"], "Ship", [])
    assert plan["version"] == (1 if "duplicate" in address else 3)


def test_an_old_notice_does_not_undo_later_work_unasked(owner, person):
    first = undo_form(person.post("/new", {"path": "/a", "content": "Text"}, follow=True))
    person.post("/new", {"path": "/b", "content": "Text"})
    assert "Would be taken back (2)" in person.post("/undo", first, follow=True).text
    assert owner.listed() == ["/a", "/b"]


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


def test_a_diff_marks_only_the_words_that_changed():
    stretches = word_diff("Ship on Friday\n缓存失效\n", "Ship by Friday\n缓存有效\n").stretches
    changed = {kind: [text for text, is_changed in pieces if is_changed] for kind, pieces in stretches}
    assert changed == {"removed": ["on ", "失"], "added": ["by ", "有"]}


@pytest.mark.parametrize(
    ("operation", "budget"), [("read", 10), ("search", 15), ("index", 20), ("write", 100)]
)
def test_a_badge_is_green_within_the_budget_and_red_beyond_twice_that(operation, budget):
    times = (budget, budget + 0.1, 2 * budget, 2 * budget + 0.1)
    colours = [re.search(r"latency (\w+)", latency(time, operation))[1] for time in times]
    assert colours == ["green", "amber", "amber", "red"]
