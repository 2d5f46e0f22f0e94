"""Deleting and forgetting sessions, and how sessions look in the trash, the feed and an undo's preview."""

import pytest

from journal.sessions.seals import check_seal
from tests.support.crawling import forms_in, links_in, row_texts, values_in
from tests.support.sessions import capture, transcript

ODD = "session:a, b/../%41"


def listed(agent):
    return {one["id"] for one in agent.call("list_sessions")["sessions"]}


@pytest.fixture
def sessions(owner, outsider):
    for agent in (owner, outsider):
        for session, project in ((ODD, "shop"), ("second", "shop"), ("general", "")):
            capture(agent, session, "Hello", "Hi", project=project)
    return {ODD, "second", "general"}


CHOICES = [({"id": ODD}, {ODD}), ({"project": "shop"}, {ODD, "second"})]


@pytest.mark.parametrize(("form", "gone"), CHOICES)
def test_a_deletion_that_is_sent_twice_is_undone_once(owner, outsider, person, sessions, form, gone):
    person.post("/sessions/delete", form)
    page = person.post("/sessions/delete", form, follow=True)
    assert "nothing left to delete" in page.text
    assert (listed(owner), listed(outsider)) == (sessions - gone, sessions)
    [change] = values_in(page, "changeIds")
    assert f"changes to {len(gone)} item" in person.post("/undo", {"changeIds": change}, follow=True).text
    assert listed(owner) == sessions


@pytest.mark.parametrize(("form", "gone"), CHOICES)
def test_forgetting_warns_of_backups_and_offers_no_undo(owner, outsider, person, sessions, form, gone):
    asking = person.get("/session" if "id" in form else "/sessions", form)
    assert "Earlier backups and exports still hold the text" in asking.text
    for _ in range(2):
        page = person.post("/sessions/forget", form, follow=True)
        assert (page.status_code, values_in(page, "changeIds")) == (200, [])
    assert (listed(owner), listed(outsider)) == (sessions - gone, sessions)
    assert owner.call("trash")["total"] == 0
    assert "was forgotten" in person.get("/session", {"id": ODD}).text
    assert capture(owner, ODD, "Hello")["action"] == "forgotten"


@pytest.mark.parametrize("address", ["/sessions/delete", "/sessions/forget"])
def test_neither_a_reader_nor_a_vague_form_removes_anything(owner, person, reader, sessions, address):
    assert reader.post(address, {"id": ODD}).status_code == 403
    for page in ("/session?id=second", "/sessions?project=shop"):
        assert (address in person.get(page).text, address in reader.get(page).text) == (True, False)
    assert [person.post(address, form).status_code for form in ({}, {"project": "*"})] == [400, 400]
    assert listed(owner) == sessions


def test_a_session_in_the_trash_can_be_read_and_restored_on_its_page(owner, person):
    capture(owner, "s", "Hello", "Half")
    capture(owner, "s", "Hello", "Half and whole", title="A greeting")
    person.post("/sessions/delete", {"id": "s"})
    trash = person.get("/trash")
    assert row_texts(trash)[0].startswith("A greeting")
    assert "/s/default/session?id=s" in links_in(trash, "/trash")
    page = person.get("/session?id=s")
    assert ("is in the trash" in page.text, page.text.count("<p>Half")) == (True, 1)
    person.post("/trash/change", {"action": "restore", "ids": values_in(page, "ids")})
    assert [turn["content"] for turn in owner.call("read_session", id="s")["turns"]] == [
        "Hello",
        "Half and whole",
    ]


def test_the_feed_folds_captures_into_a_row_for_each_agent(owner, teammate, person, monkeypatch):
    monkeypatch.setattr("memory_site.web.ledger.feed._READ_CHANGES", 4)
    owner.write("/plan", "# Plan")
    for count in range(1, 4):
        capture(owner, "mine", *["Mine"] * count, checkout={"name": "shop", "remote": "github.com/acme/shop"})
        capture(teammate, f"theirs {count % 2}", *["Theirs"] * count)
    assert [row.partition(" Undo ")[0] for row in row_texts(person.get("/"))] == [
        "Theirs and 1 more Captured 3 times by teammate Sessions",
        "Mine Captured 3 times by owner Session",
        "Plan Created by owner /plan Diff",
    ]
    person.post("/undo", {"changeIds": values_in(person.get("/"), "changeIds")[0]})
    assert listed(owner) == {"mine"}


def test_the_feed_calls_many_sessions_in_one_call_an_import(owner, person):
    owner.call("add_transcripts", sessions=[transcript(f"s{number}", "Hello") for number in range(9)])
    assert row_texts(person.get("/"))[0].startswith("Hello and other sessions Imported by owner")


def test_an_undos_preview_lists_a_session_once_and_unticking_it_keeps_every_turn(owner, person):
    capture(owner, ODD, "Kept", "b", "c")
    capture(owner, "other", "Dropped", "b")
    preview = person.get("/undo?actor=owner")
    rows = dict(
        zip(
            (row.partition(" Stays")[0] for row in row_texts(preview)),
            values_in(preview, "ticked"),
            strict=True,
        )
    )
    assert rows.keys() == {"Kept 3 turns to the trash", "Dropped 2 turns to the trash"}
    form = {name: values_in(preview, name)[-1] for name in ("actor", "since", "asOf", "unlessTicked")}
    person.post("/undo", form | {"ticked": rows["Dropped 2 turns to the trash"]})
    assert [(one["id"], one["entries"]) for one in owner.call("list_sessions")["sessions"]] == [(ODD, 3)]


@pytest.mark.parametrize("address", ["/sessions/delete", "/sessions/forget"])
def test_a_form_from_before_a_merge_leaves_the_other_projects_sessions(owner, person, sessions, address):
    capture(owner, "theirs", "Hello", "Hi", project="store")
    owner.call("merge_projects", old="shop", new="store")
    answer = person.post(address, {"project": "shop"})
    assert (answer.status_code, "now called store" in answer.text) == (409, True)
    assert listed(owner) == sessions | {"theirs"}


def test_a_deleted_turn_is_in_the_trash_and_no_capture_brings_it_back(owner, person, reader):
    said = ["A wrong start", "The zeppelin is late", "Why?"]
    capture(owner, "s", *said)
    assert "Delete turn" not in reader.get("/session", {"id": "s"}).text
    first = owner.call("read_session", id="s")["turns"][0]["id"]
    assert f'value="{first}" aria-label="Delete turn 0"' in person.get("/session", {"id": "s"}).text
    page = person.post("/delete-entry?turn=0", {"id": first, "session": "s"}, follow=True)
    assert ("Moved the turn to the trash" in page.text, said[0] in page.text) == (True, False)
    assert capture(owner, "s", *said)["added"] == 0
    assert owner.call("search", query="zeppelin")["results"][0]["title"] == said[1]
    [thing] = owner.call("trash")["items"]
    assert (thing["kind"], thing["title"]) == ("turn", f"Turn 0 of {said[1]}")
    assert all(thing["title"] in person.get(address).text for address in ("/trash", "/"))
    owner.call("restore_from_trash", ids=[thing["id"]])
    assert [turn["content"] for turn in owner.call("read_session", id="s")["turns"]] == said


def form_on(person, page, address):
    [form] = [one for one in forms_in(person.get(page), page) if one.address.endswith(address)]
    return form


@pytest.mark.parametrize("address", ["/sessions/delete", "/sessions/forget"])
@pytest.mark.parametrize(
    ("page", "meanwhile"),
    [
        ("/sessions?project=shop", ["new", "Hello"]),
        ("/sessions?project=shop", ["s", "Hello", "Half", "More"]),
        ("/session?id=s", ["s", "Hello", "Half", "More"]),
        ("/session?id=s", ["s", "Hello", "Half and whole"]),
    ],
)
def test_a_form_removes_nothing_that_its_page_did_not_show(owner, person, address, page, meanwhile):
    capture(owner, "s", "Hello", "Half", project="shop")
    stale = form_on(person, page, address)
    capture(owner, *meanwhile, project="shop")
    answer = person.post(stale.address, stale.fields, follow=True)
    assert (listed(owner), "Look again" in answer.text) == ({"s", meanwhile[0]}, True)
    assert answer.redirect_chain[-1][0].endswith(page)
    fresh = form_on(person, page, address)
    capture(owner, "elsewhere", "Hello", project="blog")
    person.post(fresh.address, fresh.fields)
    assert listed(owner) == {"elsewhere"}


def test_the_dialog_counts_what_it_would_destroy(owner, person, sessions):
    owner.call("clear_session", id=ODD)
    page = person.get("/sessions?project=shop").text
    assert "Forget 2 sessions of shop?" in page
    assert "1 in this list and 1 in the trash" in page
    assert "the text of its 2 turns" in person.get("/session?id=second").text


def test_a_session_that_grows_while_others_are_being_forgotten_is_spared(
    owner, person, sessions, monkeypatch
):
    def check_and_capture(*arguments):
        checked = check_seal(*arguments)
        capture(owner, "second", "Hello", "Hi", "More", project="shop")
        return checked

    form = form_on(person, "/sessions?project=shop", "/sessions/forget")
    monkeypatch.setattr("operations.sessions.forgetting.check_seal", check_and_capture)
    page = person.post(form.address, form.fields, follow=True).text
    assert (listed(owner), "left alone: second" in page) == ({"second", "general"}, True)
