"""The trash page."""

import pytest

from tests.support.crawling import row_texts, values_in

RELATION = {"from": "shop", "to": "redis", "relationType": "uses"}


@pytest.fixture
def ids(owner, person):
    owner.call("delete", path=owner.write("/plan", "# Plan")["path"])
    owner.call("graph_update", relations=[RELATION])
    owner.call("graph_update", deleteRelations=[RELATION])
    owner.call("forget", id=owner.call("remember", content="Likes tea", userId="u1")["id"], userId="u1")
    for text in ("Hello", "Goodbye"):
        owner.call("add_turn", id="chat", role="user", content=text)
    owner.call("clear_session", id="chat")
    return values_in(person.get("/trash"), "ids")


def test_the_trash_lists_things_of_every_kind(ids, reader):
    assert [row.partition(" Deleted")[0] for row in row_texts(reader.get("/trash"))] == [
        "chat (2 turns) Session",
        "Likes tea Memory",
        "shop → uses → redis Relation",
        "Plan /plan",
    ]
    assert reader.post("/trash/change", {"action": "restore", "ids": ids}).status_code == 403


def test_all_of_them_are_restored_and_the_notice_undoes_that(ids, owner, person):
    answer = person.post("/trash/change", {"action": "restore", "ids": ids}, follow=True)
    assert (row_texts(answer), owner.listed()) == ([], ["/plan"])
    assert len(owner.call("read_session", id="chat")["turns"]) == 2
    person.post("/undo", {"changeIds": values_in(answer, "changeIds")})
    assert len(row_texts(person.get("/trash"))) == 4


def test_destroying_offers_no_undo(ids, person):
    answer = person.post("/trash/change", {"action": "purge", "ids": ids}, follow=True)
    assert "Destroyed 4 items" in answer.text
    assert (row_texts(answer), values_in(answer, "changeIds")) == ([], [])


def test_an_older_tab_destroys_nothing_that_was_restored_meanwhile(ids, owner, person):
    owner.call("restore", path="/plan")
    answer = person.post("/trash/change", {"action": "purge", "ids": ids}, follow=True)
    assert "no longer in the trash, so nothing was changed" in answer.text
    assert (len(row_texts(answer)), owner.listed()) == (3, ["/plan"])


@pytest.mark.parametrize("action", ["restore", "purge"])
def test_an_open_page_is_loaded_again_after_a_refusal(ids, owner, person, action):
    owner.call("restore", path="/plan")
    answer = person.post("/trash/change", {"action": action, "ids": ids}, headers={"HX-Request": "true"})
    assert answer.headers["HX-Redirect"] == "/s/default/trash"
