"""Which statements are paired, in the review, in `newer` and in a write's `related`."""

import pytest

from tests.support.review import items, listed, settle

CACHE = "The session cache runs on redis-old.internal."
MOVED = "We moved the session cache from redis-old.internal to redis-new.internal."


def newer(agent, query, **arguments):
    results = agent.call("search", query=query, **arguments)["results"]
    return {one["path"]: [new["path"] for new in one["newer"]] for one in results if "newer" in one}


@pytest.mark.parametrize("stale", [CACHE, CACHE.rstrip(".")])
@pytest.mark.parametrize("layout", ["{}\nAsk Bob for the key.", "Ask Bob.\n{}", "Ask Bob.\n{}\nBe kind."])
def test_a_line_keeps_its_time_when_another_joins_its_paragraph(owner, layout, stale):
    owner.write("/k/cache", stale)
    owner.write("/k/mv", MOVED)
    [before] = items(owner)
    owner.write("/k/cache", layout.format(stale))
    assert [item["id"] for item in items(owner)] == [before["id"]]
    assert newer(owner, "session cache runs") == {"/k/cache": ["/k/mv"]}
    settle(owner, "supersede")
    assert owner.read("/k/cache")["content"] == layout.format(f"{MOVED} (from [[/k/mv]])")


@pytest.mark.parametrize("host", ["redis-old.internal", "Redis at redis-old.internal"])
def test_a_wrapped_sentence_stays_whole_and_is_as_old_as_its_newest_line(owner, host):
    owner.write("/k/cache", "The session cache runs on\na spare machine.")
    owner.write("/k/cache", wrapped := f"The session cache runs on\n{host}.")
    owner.write("/k/mv", MOVED)
    owner.write("/k/cache", f"{wrapped}\nAsk Bob for the key.")
    assert [item["snippets"] for item in items(owner)] == [[wrapped.replace("\n", " "), MOVED]]
    owner.write("/k/cache", wrapped.replace("-old", "-new"))
    assert ["/k/cache", "/k/mv"] not in listed(owner, kind="conflict")
