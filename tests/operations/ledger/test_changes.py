import pytest

from documents.writing import write_document
from spaces.locking import writing
from tests.support.agent import Agent
from tests.support.files import import_bytes, make_zip
from tests.support.graphs import entity, relation, update


def feed(agent, **filters):
    changes = agent.get("/api/changes", filters).json()["changes"]
    return [[(item["path"], item["action"]) for item in change["items"]] for change in changes]


def test_the_feed_has_one_change_for_each_call_that_changed_anything(owner, teammate):
    update(owner, entity("a"), relations=[relation("a", "b")])
    for _ in range(2):
        teammate.post("/api/memories", {"id": "tea", "content": "Likes tea"})
    teammate.refused("delete", path="/nothing")
    assert feed(owner) == [
        [("entry:tea", "created")],
        [("/entities/a", "created"), ("relation:a -[uses]-> b", "created")],
    ]
    assert feed(owner, actor="teammate") == feed(owner, limit=1) == feed(owner)[:1]
    assert owner.call("list_memories")["total"] == 1


def test_the_feed_is_paged_and_cut_by_time(owner):
    for path in ("/a", "/b", "/c"):
        owner.write(path, "Text")
    first = owner.get("/api/changes", {"limit": 2}).json()
    assert feed(owner, cursor=first["nextCursor"]) == [[("/a", "created")]]
    assert (len(feed(owner, since="1h")), feed(owner, until="1h")) == (3, [])


def test_an_import_is_one_change_although_it_commits_in_parts(owner):
    import_bytes(owner, make_zip({f"{number}.md": "Text" for number in range(120)}), "notes.zip")
    [change] = owner.call("changes")["changes"]
    assert (change["operation"], change["itemCount"], len(change["items"])) == ("import", 120, 100)
    assert len(owner.get(f"/api/changes/{change['id']}", {"offset": 100}).json()["items"]) == 20


def test_a_call_that_is_refused_halfway_leaves_no_change(owner):
    update(owner, entity("a"))
    owner.refused("graph_update", deleteEntities=["a"], relations=[relation("a" * 5000, "b")])
    assert feed(owner) == [[("/entities/a", "created")]]


def test_a_call_whose_first_part_was_rolled_back_does_not_join_anothers_change(owner, teammate):
    access = owner.access.for_change("import")
    with pytest.raises(ZeroDivisionError), writing(access.space):
        _ = write_document(access, path="/lost", content="Text").document.version / 0
    teammate.write("/theirs", "Text")
    write_document(access, path="/kept", content="Text")
    assert feed(owner) == [[("/kept", "created")], [("/theirs", "created")]]


def test_a_folder_token_learns_only_of_the_documents_in_its_folder(owner):
    owner.write("/secret/plan", "Text")
    owner.edit("/secret/plan", "move", to="/public/plan")
    update(owner, entity("secret"), relations=[relation("secret", "b")])
    hidden = owner.call("changes")["changes"][0]["id"]
    guest = Agent(owner.access.space, "guest", folder="/public")
    assert feed(guest) == [[("/public/plan", "moved")], [("/public/plan", "created")]]
    assert guest.get(f"/api/changes/{hidden}").status_code == 404
    assert guest.refused("undo", changeIds=[hidden]).code == "NOT_FOUND"


def test_neither_the_feed_nor_an_undo_shows_a_users_text(owner):
    owner.call("remember", content="Lives by the sea", userId="customer")
    preview = owner.call("undo", actor="owner", since="1h", dryRun=True)
    assert len(preview["things"]) == 1
    assert "by the sea" not in f"{preview}{owner.call('changes')}"
