"""Two notes have the name that a link uses."""

import pytest

from tests.documents.links.test_links import resolved
from tests.support.agent import Agent
from tests.support.review import items


@pytest.fixture(autouse=True, params=[("/a/plan", "/b/plan"), ("/a/one", "/b/two")], ids=["names", "titles"])
def paths(request, owner):
    for path, text in zip(request.param, ("Ship on Friday.", "Paint the shed."), strict=True):
        owner.write(path, f"# Plan\n\n{text}")
    owner.write("/c/note", "See [[plan]].")
    assert leads(owner) == ([request.param[0]], [])
    return request.param


def leads(agent):
    """Give the live and the trashed end of the link. A read and the page agree, also after a reindex."""
    ends = resolved(agent, "/c/note", "plan")
    assert agent.read("/c/note")["links"] == ends[0]
    agent.call("reindex")
    assert (agent.read("/c/note")["links"], resolved(agent, "/c/note", "plan")) == (ends[0], ends)
    return ends


@pytest.mark.parametrize("to", ["/z/far/plan", "/z/far/launch"])
def test_a_link_follows_the_move_of_the_note_that_it_meant(owner, paths, to):
    owner.edit(paths[0], "move", to=to)
    assert leads(owner) == ([to], [])


def test_a_link_stays_when_the_other_note_moves_nearer(owner, paths):
    owner.edit(paths[1], "move", to=paths[1].replace("/b/", "/c/d/"))
    assert leads(owner) == ([paths[0]], [])


def test_a_link_leads_to_the_trash_until_its_note_is_restored(owner, paths):
    owner.call("delete", path=paths[0])
    owner.write("/c/note", "Do see [[plan]], in another sentence.")
    owner.write("/x/y/z/other", "# Plan")
    assert leads(owner) == ([], [paths[0]])
    assert [(item["target"], item["cause"]) for item in items(owner)] == [(paths[0], "deleted")]
    owner.call("restore", path=paths[0])
    assert leads(owner) == ([paths[0]], [])


def test_a_new_link_does_not_lead_to_the_trash(owner, paths):
    owner.call("delete", path=paths[0])
    owner.write("/c/later", "[[plan]]")
    assert owner.read("/c/later")["links"] == [paths[1]]


def test_a_link_leaves_the_trash_for_a_note_that_takes_the_name(owner, paths):
    owner.call("delete", path=paths[0])
    owner.write("/c/plan", "x")
    assert leads(owner) == (["/c/plan"], [])


def test_a_link_leaves_the_trash_for_a_note_that_moves_to_its_exact_path(owner, paths):
    owner.call("delete", path=paths[0])
    owner.edit(paths[1], "move", to="/plan")
    assert leads(owner) == (["/plan"], [])


def test_undoing_a_new_namesake_gives_the_link_back(owner, teammate, paths):
    teammate.write("/plan", "x")
    assert leads(owner) == (["/plan"], [])
    owner.call("undo", actor="teammate", since="1h")
    assert leads(owner) == ([paths[0]], [])


def test_a_folder_token_does_not_learn_of_the_trash_elsewhere(owner, paths):
    guest = Agent(owner.access.space, "guest", folder="/c")
    before = guest.call("review")["items"]
    owner.call("delete", path=paths[0])
    assert guest.call("review")["items"] == before
