import pytest

from base.limits import MAX_DOCUMENT_BYTES
from documents.models import Version
from spaces.grants import new_token


def test_content_comes_back_byte_for_byte(owner):
    content = "\ufeff---\r\ntitle:   Plan # why\r\n---\r\n\r\n\tĐà ✓ 日本  \r\n\n\n"
    owner.write("/plan", content)
    assert owner.read("/plan")["content"] == content


def test_writing_what_is_there_makes_no_version(owner):
    owner.write("/plan", "x", tags=["a"], metadata={"done": 1})
    assert owner.write("/plan", "x", tags=["a"])["action"] == "unchanged"
    assert owner.write("/plan", "x", metadata={"done": True})["version"] == 2
    assert owner.read("/plan")["metadata"]["done"] is True


@pytest.mark.parametrize(
    ("content", "given", "title"),
    [
        ("---\ntitle: Front\n---\n# Heading", {"title": "CI/CD: basics"}, "CI/CD: basics"),
        ("---\ntitle: Front\n---\n# Heading", {}, "Front"),
        ("```\n# comment\n```\n## Second\n# Heading", {}, "Heading"),
        ("Just text", {}, "launch"),
    ],
)
def test_the_title_is_the_given_one_else_the_best_that_the_content_has(owner, content, given, title):
    owner.write("/plans/launch.md", content, **given)
    assert owner.read("/plans/launch")["title"] == title


def test_a_given_value_stays_and_a_derived_one_follows_the_content(owner):
    owner.write("/a", "---\ntags: [one]\ntype: plan\nrev: 1\n---\nx", type="decision")
    owner.write("/a", "---\ntags: [two]\ntype: idea\nrev: 2\n---\nx")
    note = owner.read("/a")
    assert (note["tags"], note["type"], note["metadata"]) == (["two"], "decision", {"rev": 2})

    owner.write("/a", note["content"], tags=[], metadata={}, derive="type")
    note = owner.read("/a")
    assert (note["tags"], note["type"], note["metadata"]) == ([], "idea", {})


def test_the_first_source_stays_beside_the_last(owner):
    owner.write("/a", "one", source="chat")
    owner.write("/a", "two", source="review")
    assert (owner.read("/a")["source"], owner.read("/a")["lastWriteSource"]) == ("chat", "review")
    owner.write("/a", "three")
    assert owner.read("/a")["lastWriteSource"] == "owner"


def test_a_stale_write_is_a_conflict_that_names_the_current_version(owner, teammate):
    owner.write("/a", "one", expectedVersion=0)
    teammate.write("/a", "two", expectedVersion=1)
    for stale in (0, 1, 3):
        refusal = owner.refused("write", path="/a", content="three", expectedVersion=stale)
        assert (refusal.code, refusal.details["currentVersion"]) == ("CONFLICT", 2)
        assert "at version 2" in refusal.message
    assert owner.read("/a")["content"] == "two"


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ({"content": " \n"}, "INVALID_ARGUMENT", "blank"),
        ({"content": "a\0b"}, "INVALID_ARGUMENT", "NUL"),
        ({"content": "\ud800"}, "INVALID_ARGUMENT", "surrogate"),
        ({"content": "é" * (MAX_DOCUMENT_BYTES // 2 + 1)}, "TOO_LARGE", "5 MiB"),
        ({"tags": [str(n) for n in range(101)]}, "INVALID_ARGUMENT", "100 tags"),
        ({"metadata": {"a": "x" * 66_000}}, "TOO_LARGE", "64 KiB"),
        ({"metadata": '{"a":' * 17 + "1" + "}" * 17}, "INVALID_ARGUMENT", "16 levels"),
        ({"metadata": {"a": float("nan")}}, "INVALID_ARGUMENT", "nan"),
        ({"tag": "x"}, "INVALID_ARGUMENT", "Did you mean `tags`?"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(owner, arguments, code, named):
    owner.write("/a", "kept")
    refusal = owner.refused("write", **{"path": "/a", "content": "new"} | arguments)
    assert refusal.code == code
    assert named in refusal.message
    assert Version.objects.count() == 1


def test_what_looks_like_an_access_key_is_stored_with_one_warning(owner):
    key = "AKIA" + "EXAMPLE0" * 2
    assert "AWS access key" in owner.write("/a", f"Use {key}")["warnings"][0]
    assert "warnings" not in owner.edit(
        "/a", "append", content="A task-management-for-all-the-team-members note"
    )
    assert key in owner.read("/a")["content"]


def test_a_deleted_document_waits_in_the_trash(owner):
    owner.write("/a", "one", tags=["kept"])
    assert owner.call("delete", path="/a")["action"] == "deleted"
    assert "trash" in owner.refused("read", path="/a").message
    assert (owner.listed(), owner.listed(trashed=True, tags="kept")) == ([], ["/a"])
    assert (owner.call("tags")["tags"], owner.found("one")) == ([], [])

    assert owner.call("restore", path="/a")["action"] == "restored"
    assert (owner.read("/a")["content"], owner.listed(tags="kept")) == ("one", ["/a"])


def test_writing_to_a_trashed_path_continues_its_history(owner):
    owner.write("/a", "one", tags=["old"])
    owner.call("delete", path="/a")
    assert owner.write("/a", "two", expectedVersion=0, mergeStrategy="append")["version"] == 3
    assert (owner.read("/a")["content"], owner.read("/a")["tags"]) == ("two", [])
    assert owner.read("/a", version=1)["content"] == "one"


def test_only_a_purge_token_destroys_and_the_feed_says_who_did(owner, teammate):
    owner.write("/a", "secret")
    assert teammate.refused("delete", path="/a", permanent=True).code == "FORBIDDEN"
    assert owner.call("delete", path="/a", permanent=True)["action"] == "purged"
    assert owner.refused("restore", path="/a").code == "NOT_FOUND"
    changes = owner.call("history")["changes"]
    assert [(c["path"], c["action"], c["actor"]) for c in changes] == [("/a", "purged", "owner")]


def test_a_move_never_overwrites(owner):
    owner.write("/a", "one")
    owner.write("/b", "two")
    assert owner.refused("edit", path="/a", operation="move", to="/B").code == "CONFLICT"

    owner.call("delete", path="/b")
    assert "/b (2)" in owner.edit("/a", "move", to="/b")["warnings"][0]
    owner.call("restore", path="/b (2)")
    assert [owner.read(path)["content"] for path in ("/b", "/b (2)")] == ["one", "two"]


def test_a_move_can_change_the_case_alone(owner):
    owner.write("/readme", "x")
    assert owner.edit("/readme", "move", to="/README")["action"] == "moved"
    assert owner.listed() == ["/README"]


@pytest.mark.parametrize(
    ("secret", "kind"),
    [
        ("postgres://app:S3cr3tPassw0rd@db/shop", "a password in an address"),
        ("redis://:S3cr3tPassw0rd@cache:6379", "a password in an address"),
        (new_token(), "a Memory token"),
    ],
    ids=["postgres", "redis", "oauth"],
)
def test_a_password_in_an_address_and_memorys_own_token_get_the_warning(owner, secret, kind):
    assert kind in owner.write("/a", f"Use {secret} here.")["warnings"][0]
