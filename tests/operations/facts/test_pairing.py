"""Which statements are paired, in the review, in `newer` and in a write's `related`."""

import pytest

from tests.support.agent import Agent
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


@pytest.mark.parametrize("path", ["/k/other", "/k/new", "/k/mv"])
@pytest.mark.parametrize("ending", [".", " last week."])
@pytest.mark.parametrize(("thing", "host"), [("billing queue", "mq"), ("staging database", "db")])
def test_moves_of_different_things_do_not_conflict(owner, thing, host, ending, path):
    owner.write("/k/mv", MOVED[:-1] + ending)
    other = f"We moved the {thing} from {host}-old.internal to {host}-new.internal{ending}"
    assert "related" not in owner.write(path, other, mergeStrategy="append")
    assert (listed(owner, kind="conflict"), newer(owner, "session cache")) == ([], {})


@pytest.mark.parametrize(
    ("old", "new", "conflicts"),
    [
        (CACHE, "We moved the billing queue from mq-old.internal to mq-new.internal.", 0),
        (CACHE, "Billing has moved to redis-eu.internal.", 0),
        (CACHE, "We moved everything from redis-old.internal to kv.internal.", 1),
        (MOVED, "We moved the session cache from redis-new.internal to kv.internal.", 1),
        ("The max_retry_count is 3.", "We raised the max retry count to 5.", 1),
    ],
)
def test_pieces_of_different_names_are_no_shared_words(owner, old, new, conflicts):
    owner.write("/k/first", old)
    owner.write("/k/second", new)
    assert len(listed(owner, kind="conflict")) == conflicts


BACKUP = "The nightly backup runs at 02:00 on vault-a."
BACKUP_MOVED = "We moved the nightly backup from vault-a to vault-b."


@pytest.mark.parametrize("count", [6, 45])  # The second is more than the uses of a word that are seen.
def test_other_projects_do_not_crowd_out_a_projects_own_pair(owner, count):
    pairs = {f"r{n}": [f"/projects/r{n}/backup", f"/projects/r{n}/move"] for n in range(1, count + 1)}
    for old, _ in pairs.values():
        owner.write(old, BACKUP)
    for old, new in pairs.values():
        assert [one["path"] for one in owner.write(new, BACKUP_MOVED).get("related", [])] == [old]
    assert sorted(listed(owner, kind="conflict")) == sorted(pairs.values())
    for project in ("r1", f"r{count}"):
        old, new = pairs[project]
        assert listed(owner, kind="conflict", project=project) == [[old, new]]
        assert newer(owner, "runs at 02:00", project=project) == {old: [new]}


def test_nor_do_notes_outside_a_tokens_folder(owner):
    for folder in "abcdef":
        owner.write(f"/{folder}/backup", BACKUP)
        owner.write(f"/{folder}/move", BACKUP_MOVED)
    guest = Agent(owner.access.space, "guest", folder="/a")
    assert listed(guest, kind="conflict") == [["/a/backup", "/a/move"]]
    assert newer(guest, "runs at 02:00") == {"/a/backup": ["/a/move"]}
