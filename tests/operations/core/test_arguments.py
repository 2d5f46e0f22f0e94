import pytest


@pytest.mark.parametrize("tags", ['["db", "ops"]', "db, ops", ["#db", "ops", "DB"]])
def test_tags_arrive_in_many_forms(owner, tags):
    owner.write("/a", "x", tags=tags)
    assert owner.read("/a")["tags"] == ["db", "ops"]


def test_numbers_and_switches_may_arrive_as_text(owner):
    owner.write("/folder/a", "x")
    reply = owner.call("list", limit="5", recursive="false")
    assert (reply["limit"], reply["documents"]) == (5, [])


@pytest.mark.parametrize("content", ['{"a":1}', "null", "404"])
def test_text_that_looks_like_json_stays_text(owner, content):
    owner.write("/a", content)
    assert owner.read("/a")["content"] == content


def test_empty_and_null_arguments_are_as_if_left_out(owner):
    owner.write("/a", "x", tags=["kept"])
    reply = owner.write("/a", "x", tags=None, metadata="", title="", mergeStrategy="null")
    assert reply["action"] == "unchanged"
    assert len(owner.call("history", since="", limit="null", path="")["changes"]) == 1


def test_a_limit_above_its_maximum_is_lowered(owner):
    assert owner.call("list", limit=10**30)["limit"] == 200


def test_a_message_names_each_argument_at_fault(owner):
    assert owner.refused("write", path="/a").message == "`content` is required."
    assert "`since` is not valid: give a time like" in owner.refused("history", since="soon").message
