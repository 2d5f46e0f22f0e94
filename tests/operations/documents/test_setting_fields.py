import pytest

TEXT = "---\ntags: [db, Ops]\nowner: ann\n---\n# Plan\n\nUse SQLite.\n"


@pytest.fixture
def plan(owner):
    owner.write("/plan", TEXT)
    return lambda **fields: owner.edit("/plan", "set", **fields)


def test_set_changes_the_given_fields_and_leaves_the_text(owner, plan):
    assert plan(title="Launch", type="decision", metadata={"due": 3})["version"] == 2
    read = owner.read("/plan")
    assert [read[name] for name in ("title", "type", "metadata")] == [
        "Launch",
        "decision",
        {"owner": "ann", "due": 3},
    ]
    assert (read["content"], read["tags"]) == (TEXT, ["db", "Ops"])
    assert owner.found("launch", type="decision") == ["/plan"]


@pytest.mark.parametrize(
    ("given", "tags"),
    [
        ({"addTags": "pinned, DB"}, ["db", "Ops", "pinned"]),
        ({"removeTags": ["ops", "absent"]}, ["db"]),
        ({"tags": ["a", "b"], "addTags": ["c"], "removeTags": ["a"]}, ["b", "c"]),
        ({"tags": []}, []),
    ],
)
def test_tags_are_replaced_added_and_removed(owner, plan, given, tags):
    plan(**given)
    assert owner.read("/plan")["tags"] == tags


def test_a_field_that_does_not_change_goes_on_following_the_text(owner, plan):
    assert plan(title="Plan", addTags=["db"])["action"] == "unchanged"
    plan(type="decision")
    owner.edit("/plan", "replace_text", find="db, Ops", content="cache")
    assert owner.read("/plan")["tags"] == ["cache"]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"operation": "set"}, "INVALID_ARGUMENT"),
        ({"operation": "set", "title": "New", "content": "Text"}, "INVALID_ARGUMENT"),
        ({"operation": "append", "content": "Text", "addTags": ["a"]}, "INVALID_ARGUMENT"),
        ({"operation": "set", "title": "New", "expectedVersion": 7}, "CONFLICT"),
        ({"operation": "set", "title": "New", "path": "/absent"}, "NOT_FOUND"),
    ],
)
def test_an_edit_that_cannot_be_done_whole_is_refused(owner, plan, given, code):
    assert owner.refused("edit", **{"path": "/plan"} | given).code == code
    assert owner.read("/plan")["version"] == 1
