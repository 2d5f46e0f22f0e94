import pytest

from tests.support.agent import Agent
from tests.support.graphs import entity, pairs_in, relation, update


def pairs(agent):
    return sorted(pairs_in(agent.call("graph")))


def retitle(agent, name, title):
    agent.write(f"/entities/{name}", agent.read(f"/entities/{name}")["content"], title=title)


def last_change(agent):
    return agent.call("changes")["changes"][0]["id"]


@pytest.fixture
def undo(owner):
    return lambda **options: owner.call("undo", actor="teammate", since="1h", **options)


@pytest.fixture
def related(owner):
    update(owner, entity("a"), entity("b"), relations=[relation("a", "b")])


def test_undoing_a_move_into_the_graph_leaves_the_relations_that_named_it_before(owner, teammate, undo):
    update(owner, entity("shop"), relations=[relation("shop", "redis")])
    owner.write("/redis", "A cache.")
    teammate.edit("/redis", "move", to="/entities/redis")
    assert (undo()["reverted"], pairs(owner)) == (["/redis"], [("shop", "redis")])


def test_undoing_a_new_title_leaves_the_relations_that_named_it_before(owner, teammate, undo):
    update(owner, entity("shop"), entity("pg"), relations=[relation("shop", "redis")])
    retitle(teammate, "pg", "redis")
    assert (undo()["reverted"], pairs(owner)) == (["/entities/pg"], [("shop", "redis")])


def test_an_undo_from_a_change_brings_back_a_relation_that_the_same_call_deleted(owner, teammate, related):
    update(teammate, entity("c"), deleteRelations=[relation("a", "b")])
    owner.call("undo", actor="teammate", since=owner.call("history")["changes"][0]["at"])
    assert pairs(owner) == [("a", "b")]


def test_the_titles_at_both_ends_go_back_in_the_order_in_which_they_were_given(owner, teammate, related):
    changes = []
    for name in "ab":
        retitle(teammate, name, name.upper())
        changes.append(last_change(owner))
    for change, expected in zip(changes, [("a", "B"), ("a", "b")], strict=True):
        owner.call("undo", changeIds=[change])
        assert pairs(owner) == [expected]


def test_a_relation_is_left_out_together_with_its_entity(owner, teammate, related, undo):
    retitle(teammate, "a", "c")
    document, follower = undo(dryRun=True)["things"]
    assert (follower["follows"], follower["diff"]) == (document["key"], "-c → uses → b\n+a → uses → b\n")
    assert (undo(exclude=[document["key"]])["reverted"], pairs(owner)) == ([], [("c", "b")])


def test_a_second_undo_brings_back_no_relation_without_its_entity(owner, teammate, related, undo):
    update(teammate, deleteEntities=["a"])
    update(owner, relations=[relation("a", "b")])
    undo()
    owner.call("delete", path="/entities/a")
    assert (undo()["reverted"], pairs(owner)) == ([], [])


def test_a_click_leaves_a_relation_that_was_renamed_after_the_preview(owner, teammate, related, undo):
    retitle(teammate, "a", "c")
    preview = undo(dryRun=True)
    retitle(owner, "b", "d")
    [skipped] = undo(asOf=preview["asOf"])["skipped"]
    assert (skipped["reason"], pairs(owner)) == ("owner changed it in the meantime.", [("c", "d")])


def test_a_folder_tokens_undo_takes_its_entitys_relations_back_without_naming_them(owner, related):
    guest = Agent(owner.access.space, "guest", folder="/entities")
    guest.call("delete", path="/entities/a")
    assert guest.call("undo", actor="guest", since="1h")["reverted"] == ["/entities/a"]
    assert pairs(owner) == [("a", "b")]


def test_a_relation_that_came_back_under_another_name_is_not_in_the_trash(owner, related):
    retitle(owner, "a", "c")
    owner.call("delete", path="/entities/a")
    owner.call("restore", path="/entities/a", version=1)
    assert (pairs(owner), owner.call("trash")["items"]) == ([("a", "b")], [])


def test_an_undo_tells_a_relation_from_the_one_with_the_same_ends_that_replaced_it(owner, related):
    update(owner, deleteRelations=[relation("a", "b")], relations=[relation("a", "b")])
    replacing = last_change(owner)
    undone = owner.call("undo", changeIds=[replacing])["changeId"]
    things = owner.call("undo", changeIds=[undone], dryRun=True)["things"]
    [returning] = (thing["key"] for thing in things if thing["action"] == "restored")
    owner.call("undo", changeIds=[undone], exclude=[returning])
    assert pairs(owner) == []
    owner.call("undo", changeIds=[replacing])  # Its deletion of the first relation counts again.
    assert pairs(owner) == [("a", "b")]


def observations(agent):
    return {one["name"]: one["observations"] for one in agent.call("graph")["entities"]}


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_an_observation_outlasts_the_undone_creation_of_its_entity(owner, teammate, undo, line_break):
    teammate.write("/entities/shop", "# The Shop\n\n## Observations\n\n- is old\n".replace("\n", line_break))
    update(owner, entity("The Shop", "is new"))
    assert undo(merge=True)["reverted"] == ["/entities/shop"]
    assert observations(owner) == {"The Shop": ["is new"]}
    expected = "# The Shop\n\n## Observations\n\n- is new\n".replace("\n", line_break)
    assert owner.read("/entities/shop")["content"] == expected


def test_an_entity_goes_once_its_creation_and_then_its_last_observation_are_undone(owner, teammate, undo):
    update(teammate, entity("shop", "is old"))
    update(owner, entity("shop", "is new"))
    adding = last_change(owner)
    undo(merge=True)
    assert observations(owner) == {"shop": ["is new"]}
    owner.call("undo", changeIds=[adding], merge=True)
    assert owner.listed() == []


def test_an_observation_outlasts_the_undone_change_that_brought_the_heading(owner, teammate, undo):
    owner.write("/entities/shop", "# shop\n\nSells tea.\n")
    update(teammate, entity("shop", "is old"))
    update(owner, entity("shop", "is new"))
    undo(merge=True)
    assert owner.read("/entities/shop")["content"] == "# shop\n\nSells tea.\n\n## Observations\n\n- is new\n"


def test_a_merge_makes_no_observation_of_an_item_under_another_heading(owner, teammate, undo):
    update(owner, entity("shop", "is old"))
    teammate.edit("/entities/shop", "append", content="## Questions\n\n- Why?")
    owner.edit("/entities/shop", "append", content="- When?")
    assert [one["path"] for one in undo(merge=True)["skipped"]] == ["/entities/shop"]
    assert observations(owner) == {"shop": ["is old"]}


def test_a_relation_comes_back_with_the_ends_that_the_undone_calls_left_alone(owner, teammate):
    update(teammate, relations=[relation("a", "b")])
    making = last_change(owner)
    update(owner, entity("b"))
    retitle(teammate, "b", "c")
    renaming = last_change(owner)
    deleting = owner.call("undo", changeIds=[making])["changeId"]
    restoring = owner.call("undo", changeIds=[deleting])["changeId"]
    owner.call("undo", changeIds=[making, renaming])
    assert [one["path"] for one in owner.call("trash")["items"]] == ["relation:a -[uses]-> c"]
    owner.call("undo", changeIds=[deleting, restoring])
    assert pairs(owner) == [("a", "c")]
