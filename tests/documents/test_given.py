"""Fields that a call or the editor has set, beside those in the text."""

import pytest

TEXT = "---\ntags: [ops, db]\nowner: core\nstatus: open\n---\nText."
DERIVED = {"owner": "core", "status": "open"}


@pytest.fixture(autouse=True)
def note(owner):
    owner.write("/a", TEXT)


def fields(agent):
    note = agent.read("/a")
    return note["tags"], note["metadata"]


def save_in_editor(agent, **changes):
    stored = agent.call("locate", path="/a")["document"]
    values = {name: stored[name] for name in ("content", "tags", "metadata")}
    start = {"document": stored["identity"], "version": stored["version"], "values": values}
    agent.call("save_draft", path="/a", start=start, draft=values | changes)


def edit_by_call(agent, old, new):
    agent.edit("/a", "replace_text", find=old, content=new)


def edit_on_page(agent, old, new):
    save_in_editor(agent, content=agent.read("/a")["content"].replace(old, new))


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ({"rank": 1}, DERIVED | {"rank": 1}),
        ({"owner": "web"}, DERIVED | {"owner": "web"}),
        ({"owner": None, "rank": None}, {"status": "open", "rank": None}),
        ({}, {}),
    ],
)
def test_given_metadata_lies_over_the_derived(owner, given, shown):
    owner.edit("/a", "set", metadata={"earlier": 1})
    owner.edit("/a", "set", metadata=given)
    owner.edit("/a", "append", content="More.")
    assert owner.read("/a")["metadata"] == shown
    assert owner.listed(metadata={"owner": "core"}) == ["/a"] * (shown.get("owner") == "core")


@pytest.mark.parametrize("edit", [edit_by_call, edit_on_page])
def test_a_later_edit_of_the_texts_tags_shows(owner, edit):
    save_in_editor(owner, tags=["ops", "pinned"])
    edit(owner, "Text.", "Other text.")
    assert fields(owner)[0] == ["ops", "pinned"]
    edit(owner, "[ops, db]", "[db, web]")
    assert fields(owner)[0] == ["pinned", "web"]
    edit(owner, "text.", "text. #urgent")
    assert fields(owner)[0] == ["pinned", "web", "urgent"]


@pytest.mark.parametrize("edit", [edit_by_call, edit_on_page])
@pytest.mark.parametrize(
    ("given", "others"), [({"status": "x", "rank": 1}, {"owner": "core", "rank": 1}), ({}, {})]
)
def test_a_later_edit_of_a_key_in_the_text_shows(owner, edit, given, others):
    owner.edit("/a", "set", metadata=given)
    edit(owner, "open", "done")
    assert fields(owner)[1] == others | {"status": "done"}


def test_the_editor_can_remove_a_key_of_the_text(owner):
    save_in_editor(owner, metadata={"status": "open"})
    assert fields(owner)[1] == {"status": "open"}


def test_one_save_may_change_both_the_fields_and_the_front_matter(owner):
    content = TEXT.replace("db]", "web]").replace("open", "done")
    save_in_editor(owner, content=content, tags=["ops", "db", "pinned"], metadata=DERIVED | {"rank": 1})
    tags, metadata = fields(owner)
    assert (set(tags), metadata) == ({"ops", "web", "pinned"}, {"owner": "core", "status": "done", "rank": 1})


def test_tags_that_a_write_gives_win_over_its_own_text(owner):
    for action in ("updated", "unchanged"):
        assert owner.write("/a", "Now #urgent", tags=["ops"])["action"] == action
        assert fields(owner)[0] == ["ops"]


def test_an_undo_gives_back_the_tags_that_an_edit_changed(owner, teammate):
    owner.edit("/a", "set", addTags=["pinned"])
    edit_by_call(teammate, "db]", "web]")
    owner.call("undo", actor="teammate", since="1h")
    assert fields(owner)[0] == ["ops", "db", "pinned"]


def test_a_tag_in_a_new_observation_joins_an_entitys_given_tags(owner):
    owner.write("/entities/Kim", "# Kim\n", tags=["pinned"])
    entity = {"name": "Kim", "entityType": "person", "observations": ["Leads #ops"]}
    owner.call("graph_update", entities=[entity])
    assert owner.read("/entities/Kim")["tags"] == ["pinned", "ops"]
