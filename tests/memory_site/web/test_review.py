"""The review page."""

import pytest
from django.test import Client

from tests.support.crawling import forms_in, values_in
from tests.support.review import BACKUPS, NEW_HOST, OLD_HOST, items, listed


@pytest.fixture
def pair(owner):
    for name in "ab":
        owner.write(f"/projects/shop/{name}", f"{BACKUPS}<b>{name}</b>")


def test_an_empty_review_says_so(person):
    assert "Nothing to review" in person.get("/review").text


def test_the_filters_narrow_the_list_and_a_reader_gets_no_buttons(pair, person, reader):
    assert len(values_in(person.get("/review?project=shop&kind=duplicate"), "id")) == 1
    assert "Nothing to review in blog" in person.get("/review?project=blog").text
    assert "Nothing more here" in person.get("/review?kind=conflict").text
    shown = reader.get("/review").text
    assert "&lt;b&gt;a" in shown
    assert "Merge into this" not in shown


@pytest.mark.parametrize("action", ["merge earlier", "supersede later", "dismiss"])
def test_a_click_can_be_undone_and_a_second_one_is_explained(pair, owner, person, action):
    form = {"id": items(owner)[0]["id"], "action": action, "next": "/review?project=shop"}
    done = person.post("/review/settle", form, follow=True)
    assert (done.redirect_chain[-1][0], listed(owner)) == ("/review?project=shop", [])
    assert "settled already" in person.post("/review/settle", form, follow=True).text
    [change] = values_in(done, "changeIds")
    assert [person.get(page).status_code for page in ("/", f"/undo?changeIds={change}")] == [200, 200]
    person.post("/undo", {"changeIds": change})
    assert len(listed(owner)) == 1


def test_the_demo_has_each_kind(db, configure):
    configure(demo=True)
    shown = Client().get("/demo/review").text
    places = [shown.index(text) for text in ("db-5.tidepool.internal", "Restore steps", "“rafting”")]
    assert places == sorted(places)


def press(person, page, action):
    [form] = [one for one in forms_in(page, "/review") if one.fields.get("action") == action]
    return person.post(form.address, form.fields, follow=True).text


@pytest.mark.parametrize("changed", ["/a", "/b"])
@pytest.mark.parametrize(
    ("texts", "action"),
    [
        ((BACKUPS, BACKUPS), "supersede later"),
        ((BACKUPS, BACKUPS), "merge later"),
        ((BACKUPS, BACKUPS), "dismiss"),
        ((f"# Staging database\n\n{OLD_HOST}", NEW_HOST), "supersede later"),
    ],
)
def test_a_click_is_refused_if_a_side_has_changed_since_it_was_shown(owner, person, texts, action, changed):
    for path, text in zip(("/a", "/b"), texts, strict=True):
        owner.write(path, text)
    page = person.get("/review")
    owner.call("edit", path=changed, operation="append", content="Ask Kim.")
    before = items(owner)
    assert "has changed since" in press(person, page, action)
    assert items(owner) == before != []
    page = person.get("/review")
    owner.write("/elsewhere", "Lunch is at noon.")
    assert "has changed since" not in press(person, page, action)
    assert items(owner, kind=before[0]["kind"]) == []


def test_a_broken_link_is_not_dismissed_for_a_note_that_was_not_shown(owner, person):
    owner.write("/a", "See [[Rafting]].")
    page = person.get("/review")
    owner.write("/b", "Read [[Rafting]].")
    assert "has changed since" in press(person, page, "dismiss")
    assert listed(owner) == [["/a", "/b"]]
