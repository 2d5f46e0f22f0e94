"""A folder or project token learns nothing through `supersedes`, and reaches no further with it."""

import json

import pytest

from spaces.tenancy import get_space
from tests.support.agent import Agent

OWN, HIDDEN = "/projects/shop/db", "/projects/bank/vault"


@pytest.fixture(params=[{"folder": "/projects/shop"}, {"project": "shop"}], ids=["folder", "project"])
def limited(request, owner):
    owner.write(OWN, "The database runs on kestrel.", tags=["pinned"])
    owner.write(HIDDEN, "We moved to heron.")
    return Agent(get_space(), "limited", **request.param)


def all_that_is_shown(agent):
    replies = [agent.read(OWN), agent.call("search", query="kestrel"), agent.call("context", query="kestrel")]
    return [reply | {"latencyMs": 0} for reply in replies]


def test_a_successor_out_of_sight_has_no_effect(owner, limited):
    before = all_that_is_shown(limited)
    owner.edit(HIDDEN, "set", supersedes=[OWN])
    assert owner.found("kestrel") == [HIDDEN, OWN]
    assert all_that_is_shown(limited) == before


def test_a_chain_ends_at_the_last_link_in_sight(owner, limited):
    owner.write("/projects/shop/next", "Next.", supersedes=[OWN])
    owner.edit(HIDDEN, "set", supersedes=["/projects/shop/next"])
    assert (owner.read(OWN)["supersededBy"], limited.read(OWN)["supersededBy"]) == (
        HIDDEN,
        "/projects/shop/next",
    )


def test_what_a_document_supersedes_out_of_sight_is_neither_shown_nor_cleared(owner, limited):
    entry = owner.call("log", id="vault-entry", name="Open it", project="bank")["path"]
    owner.edit(OWN, "set", supersedes=[HIDDEN, entry])
    assert limited.edit(OWN, "set", supersedes=[])["action"] == "unchanged"
    shown = [limited.read(OWN), limited.call("history", path=OWN, version=2)]
    assert "vault" not in json.dumps(shown)
    assert owner.read(OWN)["supersedes"] == [HIDDEN, entry]


@pytest.mark.parametrize("form", ["argument", "front matter"])
def test_naming_something_out_of_sight_is_like_naming_nothing(owner, limited, form):
    def answer():
        if form == "argument":
            return limited.refused("edit", path=OWN, operation="set", supersedes=[HIDDEN]).message
        return limited.write(OWN, f"---\nsupersedes: {HIDDEN}\n---\nMine.")["warnings"]

    while_it_exists = answer()
    assert "supersededBy" not in owner.read(HIDDEN)
    owner.call("delete", path=HIDDEN, permanent=True)
    assert answer() == while_it_exists


def test_front_matter_does_not_reach_what_arrives_later_outside(owner, limited):
    limited.write(OWN, text := "---\nsupersedes: [later, mine, 'entry:e1']\n---\nMine.")
    limited.call("delete", path=OWN)
    limited.write(OWN, text)
    owner.write("/later", "General.")
    owner.call("log", id="e1", name="General work")
    owner.edit(OWN, "append", content="More.")
    limited.write("/projects/shop/mine", "Mine too.")
    assert owner.read(OWN)["supersedes"] == ["/projects/shop/mine"]


def test_a_project_token_cannot_supersede_what_it_may_only_read(owner):
    owner.write("/general", "General.")
    entry = owner.call("log", name="General work")["path"]
    shop = Agent(get_space(), "shop", project="shop")
    own = shop.call("log", name="Own work")["path"]
    for named in ("/general", entry):
        assert shop.refused("write", path=OWN, content="Mine.", supersedes=[named]).status == 403
    shop.write(OWN, "Mine.", supersedes=[own])
    assert shop.read(own)["supersededBy"] == OWN
