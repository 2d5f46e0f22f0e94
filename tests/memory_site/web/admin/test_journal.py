"""Entries, sessions, projects and relations."""

import pytest

from journal.models import Entry
from tests.support.sessions import capture

LOG, MEMORIES, TURNS, SESSIONS = (f"journal/{kind}/" for kind in ("logentry", "memory", "turn", "session"))
PROJECTS, RELATIONS = "projects/project/", "documents/relation/"


def logged(agent, key="build"):
    return agent.call("read_log", id=key)["entry"]


def test_correcting_an_entry_changes_only_those_fields_and_can_be_undone(owner, admin):
    owner.call(
        "log", id="build", name="Fix\nit", problem="It fails", solution="Pin gcc", cost=0.1, tags=["ci"]
    )
    before = logged(owner)
    form = admin(LOG).follow("Fix it")
    assert form.press("Save").notices == ["There was nothing to save."]
    saved = form.press("Save", problem="", solution="Pin clang\r\nfor now", cost="", files="a, b.c\r\nd.c")
    changes = {"problem": "", "solution": "Pin clang\nfor now", "cost": None, "files": ["a, b.c", "d.c"]}
    assert logged(owner) == before | changes
    assert (owner.found("clang"), owner.found("gcc"), saved.rows) == (["entry:build"], [], ["Fix it"])
    saved.press("Undo")
    assert logged(owner) == before
    assert admin(LOG).rows == ["Fix it"]
    events = [("Updated by an undo", "user:owner"), ("Updated", "user:owner"), ("Created", "owner")]
    assert form.follow("History").events == events


def test_an_entrys_time_is_typed_in_the_readers_zone(owner, person, admin):
    person.cookies["memory_zone"] = "Asia/Tokyo"
    admin(f"{LOG}add/").press("Save", name="Fix", at="2026-03-02 05:30")
    assert owner.call("list_log")["entries"][0]["createdAt"] == "2026-03-01T20:30:00Z"
    assert admin(LOG).follow("Fix").value("at") == "2026-03-02 05:30:00"


def test_a_stale_form_finds_an_entry_that_a_merge_has_replaced(owner, admin):
    owner.call("log", id="build", name="Fix", project="shop")
    form = admin(LOG).follow("Fix")
    owner.call("merge_projects", old="shop", new="store")
    form.press("Save", name="Mend")
    assert (logged(owner)["name"], logged(owner)["project"]) == ("Mend", "store")


@pytest.mark.parametrize(
    ("kind", "typed", "field"),
    [
        (LOG, {"name": "Likes tea"}, "name"),
        (MEMORIES, {"content": "Likes tea", "user_id": "u1", "expires_at": "7d"}, "content"),
        (TURNS, {"content": "Likes tea", "session": "chat"}, "content"),
    ],
)
def test_an_entry_is_added_edited_found_deleted_restored_and_destroyed(owner, admin, kind, typed, field):
    assert admin(f"{kind}add/").press("Save", **typed).notices == ["Added “Likes tea”."]
    admin(kind).follow("Likes tea").press("Save", **{field: "Likes coffee"})
    assert (admin(f"{kind}?q=coffee").rows, admin(f"{kind}?q=tea").rows) == (["Likes coffee"], [])
    stale = admin(kind).follow("Likes coffee")
    stale.press("Move to the trash")
    assert "in the trash" in stale.press("Save", **{field: "Likes milk"}).text
    assert admin(f"{kind}?state=in_the_trash").rows == ["Likes coffee"]
    admin(kind).act_on_all("restore")
    assert admin(f"{kind}?state=live").rows == ["Likes coffee"]
    admin(kind).act_on_all("delete_selected").act_on_all("destroy").press("Destroy for good")
    assert not Entry.objects.exists()


def test_a_corrected_turn_keeps_its_place_and_outlasts_a_capture(owner, admin):
    capture(owner, "chat", "Which port?", "It is 80.", "Thanks")
    admin(TURNS).follow("It is 80.").press("Save", content="It is 443.")
    capture(owner, "chat", "Which port?", "It is 80.", "Thanks", "Welcome")
    said = [turn["content"] for turn in owner.call("read_session", id="chat")["turns"]]
    assert said == ["Which port?", "It is 443.", "Thanks", "Welcome"]


def test_destroying_one_turn_of_a_deleted_session_leaves_the_others(owner, admin):
    capture(owner, "chat", "One", "Two")
    owner.call("clear_session", id="chat")
    admin(TURNS).follow("Two").follow("Destroy for good…").press("Destroy for good")
    assert admin(TURNS).rows == ["One"]


def test_a_session_is_searched_deleted_restored_and_forgotten(owner, outsider, admin):
    capture(owner, "chat", "Which port?", "It is 80.", title="Ports", project="shop")
    capture(outsider, "chat", "Hello")
    owner.call("merge_projects", old="shop", new="store")
    for query in ("q=port+80", "q=%22is+80%22", "project=store"):
        assert admin(f"{SESSIONS}?{query}").rows == ["Ports"]
    session = admin(SESSIONS).follow("Ports")
    assert session.follow("Its turns").rows == ["It is 80.", "Which port?"]
    assert session.press("Move to the trash").follow("In the trash").rows == ["Ports"]
    admin(SESSIONS).follow("Ports").press("Restore from the trash")
    assert len(owner.call("read_session", id="chat")["turns"]) == 2
    assert session.follow("History").events[0] == ("Restored", "user:owner")
    asked = admin(SESSIONS).follow("Ports").press("Move to the trash").act_on_all("destroy")
    assert "with 2 turns" in asked.text
    assert asked.press("Destroy for good").rows == ["Hello"]
    assert capture(owner, "chat", "Which port?")["action"] == "forgotten"


def test_a_session_is_added_with_its_first_turn(owner, admin):
    assert admin(f"{SESSIONS}add/").press("Save", session="chat", content="Hello").rows == ["Hello"]
    assert "exists already" in admin(f"{SESSIONS}add/").press("Save", session="chat", content="Again").text


def test_a_project_is_added_and_renamed(owner, admin):
    assert admin(f"{PROJECTS}add/").press("Save", remote="git@github.com:acme/my_shop.git").rows == [
        "my_shop"
    ]
    assert "already" in admin(f"{PROJECTS}add/").press("Save", remote="github.com/acme/my_shop").text
    owner.write("/projects/my_shop/plan", "Ship")
    renamed = admin(PROJECTS).follow("my_shop").press("Save", name="Store")
    assert (renamed.rows, owner.listed()) == (["store"], ["/projects/store/plan"])
    assert ("Moved", "user:owner") in renamed.follow("store").follow("History").events
    assert (admin(f"{PROJECTS}?q=STO").rows, admin(f"{PROJECTS}?q=shop").rows) == (["store"], [])


def test_deleting_a_project_says_what_goes_and_can_be_undone(owner, admin):
    owner.call("name_project", remote="github.com/acme/shop")
    for path in ("/projects/shop/plan", "/projects/blog/plan"):
        owner.write(path, "Ship")
    owner.call("save_attachment", path="/projects/shop/a.txt", content=b"a")
    owner.call("log", name="Fix", project="shop")
    capture(owner, "chat", "Hello", project="shop")
    asked = admin(PROJECTS).follow("shop").follow("Delete the project…")
    assert "1 document, 1 attachment, 1 entry, 1 session" in asked.text
    deleted = asked.press("Delete the project")
    assert (deleted.rows, owner.call("trash")["total"]) == (["blog"], 4)
    assert deleted.press("Undo").rows == ["blog", "shop"]
    assert owner.call("trash")["total"] == 0
    assert "remote github.com/acme/shop" in admin(PROJECTS).follow("shop").text


def relations(agent):
    return [tuple(one.values()) for one in agent.call("whole_graph")["relations"]]


def test_a_relation_is_added_changed_restored_and_destroyed(owner, admin):
    typed = {"source": "shop", "type": "uses", "target": "db"}
    admin(f"{RELATIONS}add/").press("Save", **typed)
    assert "exists already" in admin(f"{RELATIONS}add/").press("Save", **typed).text
    changed = admin(RELATIONS).follow("shop").press("Save", target="cache")
    assert relations(owner) == [("shop", "cache", "uses")]
    changed.press("Undo")
    assert relations(owner) == [("shop", "db", "uses")]
    assert len(admin(f"{RELATIONS}?q=db").follow("shop").follow("History").events) == 3
    admin(f"{RELATIONS}?q=cache").act_on_all("restore")
    assert len(relations(owner)) == len(admin(RELATIONS).rows) == 2
    assert (
        admin(RELATIONS).act_on_all("delete_selected").act_on_all("destroy").press("Destroy for good").rows
        == []
    )


def test_a_relation_that_went_with_its_entity_says_so(owner, admin):
    edge = {"from": "shop", "to": "db", "relationType": "uses"}
    owner.call("graph_update", entities=[{"name": "shop"}], relations=[edge])
    owner.call("graph_update", deleteEntities=["shop"])
    page = admin(RELATIONS).follow("shop")
    assert "went with its entity" in page.text
    assert not page.offers("Restore from the trash")


def test_a_session_in_the_trash_keeps_the_title_of_its_corrected_turn(owner, admin):
    owner.call("add_turn", id="s", role="user", content="wrong words")
    admin("journal/turn/").follow("wrong words").press("Save", content="right words")
    owner.call("clear_session", id="s")
    assert admin("journal/session/").rows == ["right words"]


def test_a_merge_of_projects_is_named_as_one_in_its_notice_and_the_history(owner, admin):
    for path in ("/projects/old/a", "/projects/shop/b"):
        owner.write(path, "Text")
    merged = admin("projects/project/").follow("old").press("Save", name="shop")
    assert "The project shop existed, so old was merged into it." in merged.notices
    assert "old, which leads to the project shop" in merged.follow("shop").follow("History").text
