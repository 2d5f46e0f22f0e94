"""The Undo button of a notice, and the preview of an undo."""

import pytest

from tests.support.crawling import Elements, row_texts, values_in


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


def test_a_notice_keeps_what_an_agent_has_added_since_and_a_second_press_does_nothing(owner, person):
    owner.write("/plan", "Ship\n")
    form = undo_form(person.post("/move/plan", {"to": "/other"}, follow=True))
    owner.write("/other", "Ship\nOn Friday\n")
    person.post("/undo", form)
    assert "nothing left to take back" in person.post("/undo", form, follow=True).text
    plan = owner.read("/plan")
    assert (plan["content"], plan["version"]) == ("Ship\nOn Friday\n", 4)


def preview_form(person, query="actor=teammate"):
    answer = person.get(f"/undo?{query}")
    return {
        name: values_in(answer, name)
        for name in ("actor", "since", "until", "asOf", "unlessTicked", "ticked")
    }


def test_the_preview_says_what_happens_to_each_thing(owner, teammate, person):
    for name in ("edited", "moved", "deleted", "disputed"):
        owner.write(f"/{name}", "Ship on Friday", title=name.title())
    teammate.write("/edited", "Ship on Monday")
    teammate.edit("/moved", "move", to="/elsewhere")
    teammate.call("delete", path="/deleted")
    teammate.write("/disputed", "Ship on Monday")
    owner.write("/disputed", "Ship on Sunday")
    teammate.call("remember", content="Likes tea")
    answer = person.get("/undo?actor=teammate")
    assert sorted(row.partition(" Stays as it is")[0] for row in row_texts(answer)) == [
        "Deleted Comes back",
        "Disputed /disputed owner changed it afterwards (version 3).",
        "Edited Changes back",
        "Likes tea Goes to the trash",
        "Moved Moves back to /moved",
    ]
    assert "<del>Monday</del>" in answer.text
    assert "<ins>Friday</ins>" in answer.text


def test_an_unticked_entity_keeps_the_relations_that_follow_it(owner, teammate, person):
    relation = {"from": "shop", "to": "redis", "relationType": "uses"}
    owner.call("graph_update", entities=[{"name": "shop"}, {"name": "redis"}], relations=[relation])
    teammate.write("/note", "Text")
    teammate.call("delete", path="/entities/redis")
    assert "shop → uses → redis Comes back with it" in row_texts(person.get("/undo?actor=teammate"))[0]
    form = preview_form(person)
    _entity, note = form["ticked"]
    person.post("/undo", form | {"ticked": note})
    assert (owner.listed(), owner.call("graph")["relations"]) == (["/entities/shop"], [])
    person.post("/undo", preview_form(person))
    assert owner.call("graph")["relations"] == [relation]


def test_what_was_shown_as_staying_stays_though_its_obstacle_has_gone(owner, teammate, person):
    owner.write("/plan", "First")
    teammate.edit("/plan", "move", to="/moved")
    teammate.write("/note", "Text")
    owner.write("/plan", "Second")
    form = preview_form(person)
    owner.edit("/plan", "move", to="/second")
    person.post("/undo", form)
    assert owner.listed() == ["/moved", "/second"]


def test_sending_a_preview_again_does_not_undo_what_was_brought_back(owner, teammate, person):
    teammate.write("/note", "Text")
    form = preview_form(person)
    person.post("/undo", undo_form(person.post("/undo", form, follow=True)))
    person.post("/undo", form)
    assert owner.listed() == ["/note"]


def test_a_long_preview_says_how_many_it_leaves_out(teammate, person, monkeypatch):
    monkeypatch.setattr("memory_site.web.ledger.undo.SHOWN_THINGS", 2)
    teammate.call("graph_update", entities=[{"name": name} for name in "abcde"])
    assert "The other 3 would be taken back too" in person.get("/undo?actor=teammate").text
    assert "to 5 items" in person.post("/undo", preview_form(person), follow=True).text


def test_only_actors_who_changed_something_are_offered(owner, teammate, person):
    teammate.call("remember", content="Likes tea")
    options = [tag["value"] for name, tag in Elements(person.get("/undo")).found if name == "option"]
    assert options == ["", "teammate"]


@pytest.mark.parametrize(
    ("zone", "since", "until"),
    [
        ("Asia/Tokyo", "2020-03-01T00:00:00Z", "2020-03-02T14:59:59.999999Z"),
        *(
            (odd, "2020-03-01T09:00:00Z", "2020-03-02T23:59:59.999999Z")
            for odd in ("Mars", "Asia", "../x", "")
        ),
    ],
)
def test_typed_times_are_read_in_the_readers_zone_or_else_in_utc(teammate, person, zone, since, until):
    teammate.write("/note", "Text")
    person.cookies["memory_zone"] = zone
    choice = person.get("/undo?actor=teammate&since=2020-03-01 09:00&until=2020-03-02").context["choice"]
    assert (choice["since"], choice["until"]) == (since, until)
