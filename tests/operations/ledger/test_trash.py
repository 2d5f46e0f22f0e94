import pytest

from tests.support.agent import Agent
from tests.support.graphs import entity, pairs_in, relation, update
from tests.support.sessions import capture

DELETED = {"relation:a -[uses]-> b": "relation", "session:chat": "session", "entry:tea": "memory"}
DELETED |= {"entry:work": "log", "/note": "note"}


def trash(agent, **arguments):
    return {item["path"]: item for item in agent.get("/api/trash", arguments).json()["items"]}


def holdings(agent):
    turns = [turn["content"] for turn in agent.call("read_session", id="chat")["turns"]]
    return agent.listed(), sorted(agent.found("pebble")), turns, pairs_in(agent.call("graph"))


@pytest.fixture
def deleted(owner, teammate):
    """Delete one thing of each kind, and return what the space held before."""
    owner.write("/note", "A pebble")
    owner.call("log", id="work", name="Found a pebble")
    owner.call("remember", id="tea", content="Likes a pebble")
    for content in ("Hello", "Goodbye"):
        owner.call("add_turn", id="chat", role="user", content=content)
    update(owner, entity("a"), relations=[relation("a", "b")])
    before = holdings(owner)
    for path in ("/note", "entry:work", "entry:tea"):
        teammate.call("delete", path=path)
    teammate.call("clear_session", id="chat")
    update(teammate, deleteRelations=[relation("a", "b")])
    return before


def test_the_trash_lists_every_kind_newest_first_and_restores_it(owner, deleted):
    items = trash(owner).values()
    assert [(item["path"], item["kind"]) for item in items] == list(DELETED.items())
    assert {item["deletedBy"] for item in items} == {"teammate"}
    assert owner.post("/api/trash/restore", {"ids": [item["id"] for item in items]}).json()["changed"] == 5
    assert (holdings(owner), trash(owner)) == (deleted, {})


def test_restore_takes_every_path_that_the_trash_shows(owner, deleted):
    for path in DELETED:
        assert owner.call("restore", path=path)["action"] == "restored"
    assert holdings(owner) == deleted
    assert owner.refused("restore", path="session:unknown").code == "NOT_FOUND"


def test_every_kind_is_purged_with_the_right_to_and_no_undo_brings_it_back(owner, teammate, deleted):
    chosen, before = {"ids": [item["id"] for item in trash(owner).values()]}, holdings(owner)
    assert teammate.post("/api/trash/purge", chosen).status_code == 403
    assert owner.post("/api/trash/purge", chosen).status_code == 200
    assert owner.call("undo", actor="teammate", since="1h")["reverted"] == []
    assert (holdings(owner), trash(owner)) == (before, {})


def test_nothing_is_restored_if_one_of_the_chosen_has_left_the_trash(owner, deleted):
    ids = [item["id"] for item in trash(owner).values()]
    owner.call("restore", path="/note")
    assert owner.post("/api/trash/restore", {"ids": ids}).status_code == 409
    assert len(trash(owner)) == 4


def test_a_folder_token_reaches_only_the_documents_of_its_folder(owner, deleted):
    guest = Agent(owner.access.space, "guest", folder="/public", allow_purge=True)
    guest.write("/public/a", "Text")
    guest.call("delete", path="/public/a")
    assert list(trash(guest)) == ["/public/a"]
    for path in DELETED:
        for operation in ("restore_from_trash", "purge_from_trash"):
            assert guest.refused(operation, ids=[trash(owner)[path]["id"]]).code == "CONFLICT"


def test_a_users_entry_is_deleted_listed_restored_and_purged_only_with_the_user_id(owner):
    path = owner.call("remember", id="sea", content="Lives by the sea", userId="u1")["path"]
    assert owner.refused("forget", id="sea").code == owner.refused("delete", path=path).code == "NOT_FOUND"
    owner.call("delete", path=path, userId="u1")
    assert trash(owner) == trash(owner, userId="u2") == {}
    assert owner.refused("purge_from_trash", ids=[trash(owner, userId="u1")[path]["id"]]).code == "CONFLICT"
    assert owner.refused("restore", path=path).code == "NOT_FOUND"
    assert owner.refused("delete", path=path, permanent=True).code == "NOT_FOUND"
    assert owner.call("restore", path=path, userId="u1")["action"] == "restored"
    assert owner.call("delete", path=path, permanent=True, userId="u1")["action"] == "purged"


def test_clearing_a_session_leaves_the_turns_of_users_that_the_call_does_not_name(owner):
    for user in ("", "u1"):
        owner.call("add_turn", id="chat", role="user", content=f"From {user}", userId=user)
    assert owner.call("clear_session", id="chat")["cleared"] == 1
    assert [turn["content"] for turn in owner.call("read_session", id="chat", userId="u1")["turns"]] == [
        "From u1"
    ]


def test_restoring_a_session_whose_id_was_used_again_names_its_deleted_turns(owner):
    path = owner.call("add_turn", id="c1", role="user", content="First")["path"]
    owner.call("clear_session", id="c1")
    owner.call("add_turn", id="c1", role="user", content="Second")
    refusal = owner.refused("restore", path="session:c1")
    assert (refusal.code, "is in use" in refusal.message, path in refusal.message) == ("CONFLICT", True, True)
    owner.call("restore", path=path)
    assert [turn["content"] for turn in owner.call("read_session", id="c1")["turns"]] == ["First", "Second"]


@pytest.mark.parametrize("path", ["session:c1", "session:unknown", "relation:a -[uses]-> b"])
def test_restoring_what_the_trash_does_not_list_says_so_and_speaks_of_no_document(owner, path):
    owner.call("add_turn", id="c1", role="user", content="First")
    refusal = owner.refused("restore", path=path)
    assert refusal.code == "NOT_FOUND"
    assert refusal.message.startswith(f"The trash does not list {path}.")


def test_a_session_whose_turns_were_replaced_and_brought_back_is_listed_with_its_true_count(owner):
    capture(owner, "chat", "Which port?", "It is 80.", project="shop")
    merged = owner.call("merge_projects", old="shop", new="store")
    owner.call("undo", changeIds=[merged["changeId"]])
    owner.call("clear_session", id="chat")
    assert [item["title"] for item in trash(owner).values()] == ["Which port? (2 turns)"]
