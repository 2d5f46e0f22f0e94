from datetime import UTC, datetime, timedelta, timezone

import pytest

from search.embedding.worker import embed_pending
from tests.support.agent import Agent


@pytest.mark.parametrize("mode", ["keyword", "auto", "semantic"])
def test_a_filter_applies_before_the_cut(owner, notes, service, mode):
    notes(owner, {f"/big/{number}": "cache" for number in range(500)})
    notes(owner, {f"/small/{number}": "A cache for builds" for number in range(2)})
    notes(owner, {"/smaller/0": "cache"})
    embed_pending()
    assert owner.found("cache", folder="/small", limit=2, mode=mode) == ["/small/0", "/small/1"]
    confined = Agent(owner.access.space, "confined", folder="/small")
    assert confined.call("search", query="cache", mode=mode)["total"] == 2


def test_tags_type_kind_and_metadata_narrow_a_search(owner):
    owner.write("/a", "Cache", tags=["db", "ops"], type="decision", metadata={"rank": 3})
    owner.write("/b", "Cache", tags=["db"], metadata={"rank": 1})
    assert owner.found("cache", tags=["DB", "ops"]) == owner.found("cache", type="decision") == ["/a"]
    assert owner.found("cache", metadata={"rank": {"$lt": 2}}) == ["/b"]
    assert owner.found("cache", kind="log") == []


@pytest.mark.parametrize("type", ["decision", None])
def test_a_result_has_the_type_that_a_read_and_the_index_give(owner, type):
    owner.write("/a", "Cache", type=type)
    [result], [indexed] = owner.call("search", query="cache")["results"], owner.call("index")["documents"]
    assert result["type"] == indexed["type"] == owner.read("/a")["type"] == type


def test_a_filter_sees_a_change_since_it_was_last_used(owner):
    owner.write("/a", "Cache", tags=["db"])
    assert owner.found("cache", tags=["db"]) == ["/a"]
    owner.write("/a", "Cache", tags=[])
    owner.write("/b", "Cache", tags=["db"])
    assert owner.found("cache", tags=["db"]) == ["/b"]


def test_since_and_until_mean_the_same_in_any_zone(installation, mcp_client):
    before = datetime.now(UTC) - timedelta(minutes=1)
    agent = mcp_client.stdio(installation, settings={"TZ": "Asia/Tokyo"})
    agent.call("memory_write", path="/a", content="Cache")
    for zone in (UTC, timezone(timedelta(hours=9))):
        early, late = (
            moment.astimezone(zone).isoformat().replace("+00:00", "Z")
            for moment in (before, before + timedelta(hours=1))
        )
        for bounds, total in [
            ({"since": early}, 1),
            ({"since": late}, 0),
            ({"until": early}, 0),
            ({"until": late}, 1),
        ]:
            assert agent.call("memory_search", query="cache", **bounds)["total"] == total


def test_pages_add_up_with_one_result_for_a_document(owner, notes):
    notes(owner, {f"/n{number}": "The cache is warm.\n\n" * (1 + number % 3 * 40) for number in range(25)})
    pages = [owner.call("search", query="cache", offset=offset) for offset in (0, 10, 20, 30)]
    paths = [result["path"] for page in pages for result in page["results"]]
    assert paths == owner.found("cache", limit=50)
    assert len(set(paths)) == 25
    assert {page["total"] for page in pages} == {25}


def test_another_space_does_not_shape_the_scores(owner, outsider, notes):
    notes(owner, {"/a": "cache miss", "/b": "cache hit", "/c": "near miss"})
    before = owner.call("search", query="cache hit")["results"]
    notes(outsider, {f"/n{number}": "hit" for number in range(50)})
    assert owner.call("search", query="cache hit")["results"] == before
