import json
import re

from hypothesis import given
from hypothesis import strategies as st

from base.diffs import split_lines, unified_diff
from documents.history.deltas import apply_delta, make_delta
from documents.models import Version

LINES = ["a\n", "\n", "é", "\r\n", "a line that is long enough to copy\n", "1\n2\n3\n4\n5\n6\n7\n8\n"]
TEXTS = st.lists(st.sampled_from(LINES), max_size=30).map("".join)


@given(TEXTS, TEXTS)
def test_a_delta_gives_back_any_text(base, target):
    assert apply_delta(base, json.loads(json.dumps(make_delta(base, target)))) == target


def test_a_change_at_both_ends_does_not_store_the_middle():
    middle = "".join(f"line {n} of a long note\n" for n in range(1000))
    assert len(json.dumps(make_delta(f"day 2\n{middle}more\n", f"day 1\n{middle}"))) < 100


def patched(text, diff):
    lines = split_lines(text)
    hunks = re.findall(r"(?m)^@@ -(\d+),(\d+) .*\n((?:[-+ \\].*\n)*)", diff)
    for start, length, body in reversed(hunks):
        marked = re.findall(r"([-+ ])(.*(?=\n\\)|.*\n)(?:\n\\.*\n)?", body)
        stretch = slice(max(0, int(start) - 1), max(0, int(start) - 1) + int(length))
        assert lines[stretch] == [line for mark, line in marked if mark != "+"]
        lines[stretch] = [line for mark, line in marked if mark != "-"]
    return "".join(lines)


@given(TEXTS, TEXTS)
def test_a_diff_leads_from_any_text_to_any_other(old, new):
    assert patched(old, unified_diff(old, new, old_name="old", new_name="new")) == new


def test_every_version_reads_back_across_checkpoints(owner, monkeypatch):
    for module in ("documents.history.reversals", "documents.history.versions"):
        monkeypatch.setattr(f"{module}.CHECKPOINT_EVERY", 4)
    for n in range(1, 11):
        owner.write("/log", f"- entry {n}", mergeStrategy="append", tags=[f"t{n // 3}"])
    for n in range(1, 11):
        old = owner.read("/log", version=n)
        assert old["content"] == "\n".join(f"- entry {k}" for k in range(1, n + 1))
        assert (old["version"], old["tags"]) == (n, [f"t{n // 3}"])
    for missing in (0, 11):
        assert "versions 1 to 10" in owner.refused("read", path="/log", version=missing).message


def test_a_restore_is_a_new_version_at_the_present_path(owner):
    owner.write("/a", "one", title="First")
    owner.write("/a", "two", title="Second")
    owner.edit("/a", "move", to="/b")
    assert owner.call("restore", path="/b", version=1)["version"] == 4
    assert (owner.read("/b")["content"], owner.read("/b")["title"]) == ("one", "First")


def test_a_version_comes_with_its_diff(owner):
    owner.write("/a", "one\ntwo\n")
    owner.write("/a", "one\n2\n", tags=["x"])
    diff = owner.call("history", path="/a", version=2)["diff"]
    assert diff.startswith("--- version 1\n+++ version 2\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n")
    assert diff.endswith('+tags: ["x"]\n')


def test_the_feed_pages_newest_first_and_filters_by_actor_and_time(owner, teammate):
    for n in range(5):
        (teammate if n % 2 else owner).write(f"/{n}", "x")
    first = owner.call("history", limit=3)
    rest = owner.call("history", limit=3, cursor=first["nextCursor"])
    assert [change["path"] for change in first["changes"] + rest["changes"]] == ["/4", "/3", "/2", "/1", "/0"]
    assert "nextCursor" not in rest
    assert [change["path"] for change in owner.call("history", actor="teammate")["changes"]] == ["/3", "/1"]
    assert owner.call("history", actor="no one")["changes"] == []
    assert owner.call("history", since=first["changes"][1]["at"])["changes"] == first["changes"][:2]
    assert owner.refused("history", cursor="x").code == "INVALID_ARGUMENT"


def test_max_versions_destroys_the_oldest_and_nothing_else(owner, configure):
    configure(max_versions=2)
    for word in ("one", "two", "three", "four"):
        owner.write("/a", word * 10)
    assert [owner.read("/a", version=n)["content"] for n in (3, 4)] == ["three" * 10, "four" * 10]
    assert "versions 3 to 4" in owner.refused("read", path="/a", version=2).message
    assert "two" not in repr(list(Version.objects.values()))
