from datetime import timedelta

from django.utils import timezone

from base.times import parse_time
from journal.models import Entry
from operations.journal.upkeep import prune_every_space


def said(agent, address):
    return [memory["content"] for memory in agent.get(address).json()["memories"]]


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
