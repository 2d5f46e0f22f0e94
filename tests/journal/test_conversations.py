from datetime import timedelta

import pytest
from django.utils import timezone

from base.times import parse_time
from journal.memories import prune_every_space
from journal.models import Entry


def said(agent, address):
    body = agent.get(address).json()
    return [one["content"] for one in body.get("turns", body.get("memories"))]


def test_turns_come_back_in_order_and_a_budget_drops_the_oldest(owner, outsider):
    for role, content in (("user", "a"), ("assistant", "b" * 9), ("user", "c" * 8)):
        response = owner.post("/api/sessions/team/chat 1/turns", {"role": role, "content": content})
    assert response.status_code == 201
    assert [turn["estimatedTokens"] for turn in response.json()["turns"]] == [1, 3, 2]
    assert said(owner, "/api/sessions/team/chat 1?budget=5") == ["b" * 9, "c" * 8]
    assert said(owner, "/api/sessions/team/chat 1?budget=4") == ["c" * 8]
    assert (
        said(owner, "/api/sessions/team/chat 1?budget=0") == said(outsider, "/api/sessions/team/chat 1") == []
    )


def test_clearing_a_session_takes_its_turns_and_nothing_else(owner, outsider, names):
    for agent, session in ((owner, "s"), (owner, "other"), (outsider, "s")):
        agent.call("add_turn", id=session, role="user", content="Hello")
    owner.call("log", name="Work", session="s")
    assert owner.delete("/api/sessions/s").json()["cleared"] == 1
    assert said(owner, "/api/sessions/s") == []
    assert said(owner, "/api/sessions/other") == said(outsider, "/api/sessions/s") == ["Hello"]
    assert names(owner) == ["Work"]


def test_turns_are_searched_only_by_kind(owner):
    turn = owner.call("add_turn", id="s", role="user", content="I like tea")
    assert (owner.found("tea"), owner.found("tea", kind="turn")) == ([], [turn["path"]])


@pytest.mark.parametrize("wrong", [{"role": "narrator"}, {"content": " "}, {"content": "\0"}])
def test_a_malformed_turn_is_refused(owner, wrong):
    assert owner.post("/api/sessions/s/turns", {"role": "user", "content": "Hi"} | wrong).status_code == 400


@pytest.mark.parametrize(("user", "sees"), [("", False), ("u2", False), ("u1", True)])
def test_what_belongs_to_a_user_is_given_only_to_calls_that_name_the_user(owner, user, sees):
    memory = owner.call("remember", content="Likes oolong", userId="u1", sessionId="s")
    turn = owner.call("add_turn", id="s", role="user", content="More oolong", userId="u1")
    for address in (
        "/api/memories?",
        "/api/memories?sessionId=s&",
        "/api/sessions?",
        "/api/sessions/s?",
        "/api/search?q=likes&",
        "/api/search?q=more&kind=turn&",
        "/api/context?",
        "/api/context?query=likes&session=s&",
        f"/api/documents/{memory['path']}?",
        f"/api/documents/{turn['path']}?",
    ):
        assert (b"oolong" in owner.get(f"{address}userId={user}").content) == sees, address


def test_an_mcp_client_cannot_name_a_user(owner, mcp_client):
    client = mcp_client(owner)
    assert client.refused("memory_context", userId="u1")["code"] == "INVALID_ARGUMENT"
    assert client.refused("memory_read", path="entry:x", userId="u1")["code"] == "INVALID_ARGUMENT"


def test_memories_are_listed_newest_first_filtered_and_deleted(owner, outsider):
    first = owner.post("/api/memories", {"content": "One", "sessionId": "s"}).json()
    owner.post("/api/memories", {"content": "Two"})
    assert said(owner, "/api/memories") == ["Two", "One"]
    assert said(owner, "/api/memories?limit=1") == ["Two"]
    assert said(owner, "/api/memories?sessionId=s") == ["One"]
    statuses = [
        agent.delete(f"/api/memories/{first['id']}").status_code for agent in (outsider, owner, owner)
    ]
    assert statuses == [404, 200, 404]
    assert owner.delete(f"/api/memories/{owner.call('log', name='Work')['id']}").status_code == 404


def test_an_expired_memory_is_never_returned_pruned_or_not(owner, outsider):
    stale = owner.call("remember", content="Old tea", expiresAt="2026-01-01T00:00:00Z")
    outsider.call("remember", content="Old tea", expiresAt="1h ago")
    fresh = owner.call("remember", content="Fresh tea", expiresAt="1h")
    assert "in the past" in stale["warnings"][0]
    assert said(owner, "/api/memories") == ["Fresh tea"]
    assert owner.found("tea") == owner.call("context", query="tea")["sources"] == [fresh["path"]]
    assert owner.refused("read", path=stale["path"]).code == "NOT_FOUND"

    assert [owner.post("/api/memories/prune").json()["pruned"] for _ in range(2)] == [1, 0]
    assert Entry.objects.count() == 2
    prune_every_space()
    assert [entry.content for entry in Entry.objects.all()] == ["Fresh tea"]


def test_an_expiry_is_a_time_a_span_from_now_or_a_unix_time(owner):
    moment = timezone.now() + timedelta(days=7)
    for spelling in (moment.isoformat(), "7d", moment.timestamp(), int(moment.timestamp() * 1000)):
        expiry = owner.call("remember", content="x", expiresAt=spelling)["expiresAt"]
        assert abs(parse_time(expiry) - moment) < timedelta(minutes=5)
    for wrong in ("soon", 1e300, True):
        assert "expiresAt" in owner.refused("remember", content="x", expiresAt=wrong).message


def test_a_persona_is_a_document_and_its_prompt_has_no_front_matter(owner, outsider):
    owner.write("/personas/Reviewer.md", "---\ntags: [team]\n---\nYou review code.\n")
    assert [persona["id"] for persona in owner.get("/api/personas").json()["personas"]] == ["Reviewer"]
    assert owner.get("/api/personas/reviewer").json()["systemPrompt"] == "You review code."
    assert outsider.get("/api/personas/reviewer").status_code == 404


@pytest.mark.parametrize(
    "name",
    ["missing", "team/lead", "a%5Cb", "..%2Fplans", "%20", "%01", "x" * 2000],
    ids=lambda name: name[:12],
)
def test_a_persona_that_is_missing_or_no_plain_name_is_an_unknown_agent(owner, name):
    for path in ("/plans", "/personas", "/personas/team/lead"):
        owner.write(path, "Not a persona")
    response = owner.get(f"/api/personas/{name}")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "UNKNOWN_AGENT")
