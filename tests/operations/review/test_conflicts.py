"""Conflicts in the review, and superseding and dismissing them."""

import io

import pytest
from django.utils import timezone

from ledger.models import Change
from operations.review import findings
from operations.transfer.sources.archives import upload_source
from search.querying.filters import Filters
from tests.support.review import NEW_HOST, OLD_HOST, items, listed, settle, take_back
from tests.support.sessions import capture

HOSTS = f"# Hosts\n\n## Production\n\n### Database\n\nAsk Kim.\n\n## Staging\n\n### Database\n\n{OLD_HOST}\n"
STAGING = f"# Staging database\n\n{OLD_HOST}"


def newer(agent):
    results = agent.call("search", query="staging database", mode="keyword")["results"]
    return [one["path"] for result in results for one in result.get("newer", [])]


def test_the_later_supersedes_just_the_section_that_holds_the_earlier(owner, teammate):
    owner.write("/hosts", HOSTS)
    teammate.write("/move", NEW_HOST)
    [item] = items(owner)
    assert (item["kind"], item["paths"], item["snippets"]) == (
        "conflict",
        ["/hosts", "/move"],
        [OLD_HOST, NEW_HOST],
    )
    assert [side["supersedes"] for side in item["sides"]] == ["/move", "/hosts#Staging#Database"]
    reply = settle(owner, "supersede")
    assert (reply["message"], listed(owner)) == ("/move now supersedes /hosts#Staging#Database.", [])
    take_back(owner, reply)
    assert [one["id"] for one in items(owner)] == [item["id"]]


def test_the_earlier_can_be_kept_instead(owner):
    owner.write("/hosts", STAGING)
    owner.write("/move", NEW_HOST)
    settle(owner, "supersede", keep="earlier")
    assert (owner.read("/move")["supersededBy"], listed(owner)) == ("/hosts", [])


@pytest.mark.parametrize("place", ["log", "session"])
def test_a_statement_in_an_entry_or_a_session_supersedes_through_a_new_note(owner, place):
    owner.write("/projects/shop/hosts", STAGING)
    if place == "log":
        owner.call("log", name="Move", solution=NEW_HOST, project="shop")
    else:
        capture(owner, "7f3c", NEW_HOST, project="shop", at=timezone.now().isoformat())
    reply = settle(owner, "supersede")
    assert reply["path"].startswith("/projects/shop/updates/")
    assert NEW_HOST in owner.read(reply["path"])["content"]
    assert (owner.read("/projects/shop/hosts")["supersededBy"], listed(owner)) == (reply["path"], [])
    take_back(owner, reply)
    assert owner.listed() == ["/projects/shop/hosts"]


def test_a_later_section_supersedes_an_earlier_one_of_the_same_note(owner):
    owner.write("/hosts", HOSTS)
    owner.edit("/hosts", "append", content=f"## March\n\n{NEW_HOST}")
    assert (settle(owner, "supersede")["path"], listed(owner)) == ("/hosts", [])


def test_two_statements_of_one_section_cannot_supersede_each_other(owner):
    owner.write("/hosts", f"{HOSTS}\n{'Lorem ipsum dolor. ' * 28}\n")  # So that it takes several passages.
    owner.edit("/hosts", "append", content=NEW_HOST)
    [item] = items(owner)
    assert not any("supersedes" in side for side in item["sides"])
    assert "Edit the text" in owner.refused("settle", id=item["id"], action="supersede").message
    assert "Only duplicates" in owner.refused("settle", id=item["id"], action="merge").message


def test_a_dismissed_pair_stays_out_of_search_results_after_a_move_and_an_edit_elsewhere(owner):
    owner.write("/hosts", HOSTS)
    owner.write("/move", NEW_HOST)
    assert newer(owner) == ["/move"]
    reply = settle(owner, "dismiss")
    owner.edit("/move", "move", to="/news")
    owner.edit("/hosts", "replace_text", find="Ask Kim.", content="Ask Sam.")
    assert (listed(owner), newer(owner)) == ([], [])
    take_back(owner, reply)
    assert newer(owner) == ["/news"]


def test_a_project_sees_its_own_conflicts_and_a_template_has_none(owner):
    owner.write("/projects/shop/templates/hosts", STAGING)
    owner.write("/projects/shop/hosts", STAGING)
    owner.write("/projects/shop/move", NEW_HOST)
    assert listed(owner, project="shop") == [["/projects/shop/hosts", "/projects/shop/move"]]
    assert listed(owner, project="blog") == []


@pytest.mark.parametrize("evidence", [3, 8])
def test_statements_from_one_import_need_more_evidence(owner, monkeypatch, evidence):
    for name, text in {"hosts": STAGING, "move": NEW_HOST}.items():
        owner.call("import", source=upload_source(io.BytesIO(text.encode()), f"{name}.md"))
    found = [
        one._replace(evidence=evidence) for one in findings.find_conflicts(owner.access, Filters(), limit=9)
    ]
    monkeypatch.setattr(findings, "find_conflicts", lambda *_, limit: found)
    assert listed(owner) == [["/hosts", "/move"]]
    Change.objects.update(ended_at=timezone.now())  # As if the first import had brought both.
    assert len(listed(owner)) == (evidence == 8)
