"""The Undo button of a notice."""

import pytest

from tests.support.crawling import Elements


def undo_form(response):
    fields = {
        field.get("name"): field.get("value") for tag, field in Elements(response).found if tag == "input"
    }
    return {name: fields[name] for name in ("changeIds", "in_space")}


@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("/delete/plan", {}),
        ("/move/plan", {"to": "/other"}),
        ("/duplicate/plan", {"to": "/other"}),
        ("/bulk", {"action": "tag", "paths": "/plan", "tags": "new"}),
    ],
)
def test_a_notice_offers_to_undo_the_change(owner, person, address, form):
    owner.write("/plan", "Ship")
    person.post("/undo", undo_form(person.post(address, form, follow=True)))
    plan = owner.read("/plan")
    assert (owner.listed(), plan["content"], plan["tags"]) == (["/plan"], "Ship", [])
    assert plan["version"] == (1 if "duplicate" in address else 3)


def test_an_old_notice_takes_back_its_own_change_and_no_later_one(owner, person):
    first = undo_form(person.post("/new", {"path": "/a", "content": "Text"}, follow=True))
    person.post("/new", {"path": "/b", "content": "Text"})
    person.post("/undo", first)
    assert owner.listed() == ["/b"]
