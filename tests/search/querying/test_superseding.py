"""A superseded text ranks below its successor in search, and gives way to it in a briefing and a recall."""

import pytest

from tests.support.sessions import capture

OLD = "# Hosting\n\n## Database\n\nThe staging database runs on kestrel.\n\n## Cache\n\nIt is osprey.\n"
NEW = "We moved everything to heron."
QUESTION = "Where does the staging database run?"


def results(agent, query, **more):
    found = agent.call("search", query=query, **more)["results"]
    return [(one["path"], one.get("supersededBy")) for one in found]


@pytest.fixture
def old(owner):
    owner.write("/ops/old", OLD)


def test_the_successor_comes_first_without_sharing_a_word(owner, old):
    assert results(owner, "kestrel") == [("/ops/old", None)]
    owner.write("/new", NEW, supersedes=["/ops/old"])
    assert (
        results(owner, "kestrel") == results(owner, '"on kestrel"') == [("/new", None), ("/ops/old", "/new")]
    )
    assert results(owner, "heron") == [("/new", None)]
    owner.call("delete", path="/new")
    assert results(owner, "kestrel") == [("/ops/old", None)]


def test_filters_and_exclusions_hold_for_the_successor_too(owner, old):
    owner.write("/new", NEW, supersedes=["/ops/old"])
    assert (
        results(owner, "kestrel", folder="/ops") == results(owner, "kestrel -heron") == [("/ops/old", "/new")]
    )


def test_a_chain_leads_to_its_end(owner, old):
    owner.write("/middle", "It is crane now.", supersedes=["/ops/old"])
    owner.write("/new", NEW, supersedes=["/middle"])
    assert results(owner, "kestrel") == [("/new", None), ("/ops/old", "/new")]


def test_a_chain_goes_on_past_a_successor_whose_only_section_is_superseded(owner, old):
    owner.write("/middle", "# Now\n\nIt is crane.", supersedes=["/ops/old"])
    owner.write("/new", NEW, supersedes=["/middle#Now"])
    assert owner.found("kestrel") == ["/new", "/ops/old"]


def test_only_the_named_section_is_superseded_wherever_it_moves(owner, old):
    owner.write("/new", NEW, supersedes=["/ops/old#Database"])
    owner.edit("/ops/old", "prepend", content="An introduction. " * 80)
    assert results(owner, "kestrel") == [("/new", None), ("/ops/old", "/new")]
    assert results(owner, "osprey") == [("/ops/old", None)]


def test_a_section_gives_way_to_a_later_one_of_its_document(owner, old):
    owner.edit("/ops/old", "replace_section", section="Cache", content=NEW, supersedes=["#Database"])
    [result] = owner.call("search", query="kestrel")["results"]
    assert (result["snippet"], result.get("supersededBy")) == (NEW, None)


def test_the_successor_shows_its_text_and_not_the_front_matter_that_names_the_old_note(owner):
    owner.write("/kestrel", "The host is kestrel.")
    owner.write("/new", f"---\nsupersedes: kestrel\n---\n# Move\n\n{NEW}")
    assert owner.call("search", query="kestrel")["results"][0]["snippet"] == NEW


def test_entries_and_sessions_sink_below_their_successor(owner):
    entry = owner.call("log", name="Put the database on kestrel")["path"]
    capture(owner, "s1", "The database is on kestrel.", "Noted.")
    owner.write("/new", NEW, supersedes=[entry, "session:s1"])
    first, *rest = results(owner, "kestrel")
    assert (first, set(rest)) == (("/new", None), {(entry, "/new"), ("session:s1", "/new")})
    briefing = owner.call("context")
    assert (briefing["sources"], "kestrel" in briefing["text"]) == (["/new"], False)


def test_a_search_in_one_project_is_not_sent_to_another(owner, old):
    owner.write(new := "/projects/shop/db", NEW, supersedes=["/ops/old"])
    assert results(owner, "kestrel", project="bank") == [("/ops/old", None)]
    assert results(owner, "kestrel", project="shop") == [(new, None), ("/ops/old", new)]
    assert owner.call("context", query="kestrel", project="bank")["sources"] == ["/ops/old"]


@pytest.mark.parametrize("named", ["/ops/old", "/ops/old#Database"])
def test_the_briefing_and_recall_give_the_successor_in_its_place(owner, old, named):
    assert owner.call("recall", prompt=QUESTION)["sources"] == ["/ops/old"]
    owner.write("/new", NEW, supersedes=[named])
    for reply in (owner.call("context", query=QUESTION), owner.call("recall", prompt=QUESTION)):
        assert (NEW in reply["text"], "kestrel" in reply["text"]) == (True, False)


@pytest.mark.parametrize("place", [{"path": "/preferences/hosting"}, {"path": "/a", "tags": ["pinned"]}])
@pytest.mark.parametrize("heading", ["", "#Database"])
def test_preferences_and_pinned_notes_give_way_too(owner, place, heading):
    owner.write(content=OLD, **place)
    owner.write("/new", NEW, supersedes=[place["path"] + heading])
    reply = owner.call("context")
    assert [word in reply["text"] for word in (NEW, "kestrel", "osprey")] == [True, False, bool(heading)]
    assert "warnings" not in reply


def test_a_write_is_not_told_of_what_it_supersedes(owner):
    owner.write("/old", "# Staging database\n\nThe staging database listens on port 5432.")
    text = "We changed the staging database to port 6543, instead of 5432."
    assert [one["path"] for one in owner.write("/new", text)["related"]] == ["/old"]
    owner.call("delete", path="/new")
    assert not owner.write("/newer", text, supersedes=["/old"]).get("related")
