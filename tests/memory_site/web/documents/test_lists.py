"""Lists, bulk changes, the trash and moved documents."""

import re

from memory_site.web.documents.lists import PAGE_SIZE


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
