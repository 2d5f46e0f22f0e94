"""Declaring what a document supersedes, and what becomes of that as documents change."""

import pytest

from documents.models import Document, StaleDocument
from documents.reindexing import misindexed_documents, refresh_stale_documents, reindex_documents
from search.models import Supersession
from tests.support.sessions import capture

OLD = (
    "# Hosting\n\n## Database\n\nIt runs on kestrel.\n\n### Port\n\n5432.\n\n## Cache\n\nIt runs on osprey.\n"
)


@pytest.fixture
def old(owner):
    owner.write("/ops/old", OLD)


@pytest.fixture
def new(owner, old):
    return owner.write("/ops/new", "We moved to heron.", supersedes=["/ops/old"])


def successor(agent, path="/ops/old", **more):
    return agent.read(path, **more).get("supersededBy")


def test_a_read_names_both_ends(owner, new):
    assert successor(owner) == "/ops/new"
    assert owner.read("/ops/old")["content"] == OLD
    assert owner.read("/ops/new")["supersedes"] == ["/ops/old"]
    assert successor(owner, "/ops/new") is None


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("append", {"content": "More."}),
        ("prepend", {"content": "More."}),
        ("replace_text", {"find": "heron", "content": "crane"}),
        ("replace_section", {"section": "Now", "content": "More."}),
        ("move", {"to": "/ops/newer"}),
        ("set", {}),
        ("set", {"addTags": ["db"]}),
    ],
)
def test_every_edit_declares_in_one_version(owner, old, operation, arguments):
    owner.write("/ops/new", "# Now\n\nWe moved to heron.")
    reply = owner.edit("/ops/new", operation, supersedes="ops/OLD.md", **arguments)
    assert (reply["version"], successor(owner)) == (2, reply["path"])


def test_a_later_write_keeps_it_and_an_empty_list_clears_it(owner, new):
    owner.write("/ops/new", "We moved to crane.")
    assert successor(owner) == "/ops/new"
    assert owner.edit("/ops/new", "set", supersedes=["/ops/old"])["action"] == "unchanged"
    assert owner.edit("/ops/new", "set", supersedes=[])["action"] == "updated"
    assert successor(owner) is None
    assert owner.edit("/ops/new", "set", supersedes=[])["action"] == "unchanged"
    owner.call("restore", path="/ops/new", version=2)
    assert successor(owner) == "/ops/new"


def test_one_can_be_added_to_those_that_exist(owner, new):
    owner.write("/ops/other", "Other.")
    owner.edit("/ops/new", "set", addSupersedes=["/ops/other"])
    assert owner.read("/ops/new")["supersedes"] == ["/ops/old", "/ops/other"]
    owner.edit("/ops/new", "set", supersedes=["/ops/other"])
    assert owner.read("/ops/new")["supersedes"] == ["/ops/other"]


def test_deleting_the_successor_lifts_it_until_it_is_restored(owner, new):
    owner.call("delete", path="/ops/new")
    assert successor(owner) is None
    owner.call("restore", path="/ops/new")
    assert successor(owner) == "/ops/new"
    owner.call("delete", path="/ops/new", permanent=True)
    assert (successor(owner), Supersession.objects.count()) == (None, 0)


def test_an_undo_lifts_it(owner, teammate, old):
    owner.write("/ops/new", "We moved to heron.")
    teammate.edit("/ops/new", "set", supersedes=["/ops/old"])
    assert '+supersedes: ["/ops/old"]' in owner.call("history", path="/ops/new", version=2)["diff"]
    owner.call("undo", actor="teammate", since="1h")
    assert successor(owner) is None


def test_a_new_document_at_a_purged_path_is_not_superseded(owner, new):
    owner.call("delete", path="/ops/old", permanent=True)
    owner.write("/ops/old", "Something else.")
    reindex_documents(owner.access)
    assert successor(owner) is None


@pytest.mark.parametrize(
    ("named", "reason"),
    [
        ("/ops/olf", "Did you mean /ops/old"),
        ("/ops/old#Queue", "The headings are: # Hosting, ## Database"),
        ("#Queue", "no such heading"),
        ("/OPS/new.md", "itself"),
        ("", "itself"),
        ("entry:unknown", "no entry unknown"),
        ("session:unknown", "no session unknown"),
        ("/a/../b", "segments"),
    ],
)
def test_an_argument_that_names_nothing_is_refused_and_nothing_is_written(owner, old, named, reason):
    assert reason in owner.refused("write", path="/ops/new", content="New.", supersedes=[named]).message
    assert owner.listed() == ["/ops/old"]


def test_a_chain_leads_to_its_end_and_cannot_become_a_circle(owner, new):
    owner.write("/ops/newest", "We moved to crane.", supersedes=["/ops/new"])
    assert successor(owner) == successor(owner, "/ops/new") == "/ops/newest"
    refusal = owner.refused("edit", path="/ops/old", operation="set", supersedes=["/ops/newest"])
    assert "circle" in refusal.message
    assert owner.read("/ops/old")["version"] == 1


def test_a_section_is_superseded_with_its_subsections(owner, old):
    owner.write("/ops/new", "We moved to heron.", supersedes=["/ops/old#database"])
    whole = owner.read("/ops/old")
    assert "supersededBy" not in whole
    assert whole["supersededSections"] == [{"heading": "Database", "supersededBy": "/ops/new"}]
    read = [successor(owner, section=name) for name in ("Database", "Port", "Cache")]
    assert read == ["/ops/new", "/ops/new", None]


def test_a_path_and_a_heading_may_hold_a_number_sign(owner):
    owner.write("/C#/issue#12", "## F# too\n\nOld.")
    owner.write("/a", "New.", supersedes=["/C#/issue#12"])
    owner.write("/b", "New.", supersedes=["/C#/issue#12#F# too"])
    assert [owner.read(path)["supersedes"] for path in ("/a", "/b")] == [
        ["/C#/issue#12"],
        ["/C#/issue#12#F# too"],
    ]


def test_entries_and_sessions_can_be_superseded(owner):
    entry = owner.call("log", name="Move the database")["path"]
    capture(owner, "s1", "The database is on kestrel.", "Noted.")
    owner.write("/new", "We moved to heron.", supersedes=[entry, "session:s1"])
    assert successor(owner, entry) == successor(owner, "session:s1") == "/new"
    assert owner.read("/new")["supersedes"] == [entry, "session:s1"]


@pytest.mark.parametrize("text", ["New.", "---\nsupersedes: /ops/old\n---\nNew."])
def test_it_follows_moves_of_both_ends_even_when_the_old_path_is_taken(owner, old, text):
    owner.write("/ops/new", text, supersedes=None if "---" in text else ["/ops/old"])
    owner.edit("/ops/old", "move", to="/archive/2025")
    owner.edit("/ops/new", "move", to="/ops/current")
    owner.write("/ops/old", "Something else.")
    reindex_documents(owner.access)
    assert (successor(owner, "/archive/2025"), successor(owner)) == ("/ops/current", None)


def test_naming_a_path_again_means_the_document_that_has_it_now(owner, new):
    owner.edit("/ops/old", "move", to="/archive/2025")
    owner.write("/ops/old", "Something else.")
    owner.edit("/ops/new", "set", addSupersedes=["/ops/old"])
    assert successor(owner, "/archive/2025") == successor(owner) == "/ops/new"


def test_merging_projects_keeps_it(owner):
    entry = owner.call("log", name="Move the database", project="shop")["path"]
    owner.write("/projects/shop/db", "Old.")
    owner.write("/projects/store/db", "Another.")
    owner.write("/projects/shop/new", "New.", supersedes=["/projects/shop/db", entry])
    owner.call("merge_projects", old="shop", new="store")
    assert owner.read("/projects/store/new")["supersedes"] == ["/projects/store/db (from shop)", entry]


@pytest.mark.parametrize(
    "line",
    [
        "supersedes: /ops/old",
        "Supersedes: old.md",
        "supersedes: [[Hosting]]",
        'supersedes: "[[ops/old|the old one]]"',
        'supersedes: "[[gone]], [[old]]"',
        "supersedes:\r\n  - [[old]]",
        "supersedes: [./old]",
    ],
)
@pytest.mark.parametrize("target_comes_later", [False, True])
def test_front_matter_names_it_as_a_link_would(owner, line, target_comes_later):
    writes = [("/ops/old", OLD), ("/ops/new", f"---\n{line}\n---\n# Hosting\n\nWe moved to heron.")]
    for path, content in writes[:: -1 if target_comes_later else 1]:
        owner.write(path, content)
    assert successor(owner) == "/ops/new"
    owner.write("/ops/new", "We moved to heron.")
    assert successor(owner) is None


def test_front_matter_that_names_nothing_or_a_circle_is_stored_with_a_warning(owner, new):
    reply = owner.write(
        "/ops/old", "---\nsupersedes: [/ops/new, /ops/old, gone, 'entry:x', 7, {a: b}]\n---\nOld."
    )
    assert ["circle" in warning for warning in reply["warnings"]] == [True, False, False, False, False]
    assert (successor(owner), successor(owner, "/ops/new")) == ("/ops/new", None)


def test_an_empty_list_overrules_front_matter_until_it_is_derived_again(owner, old):
    owner.write("/ops/new", text := "---\nsupersedes: old\n---\nNew.")
    assert "no effect" in owner.edit("/ops/new", "set", supersedes=[])["warnings"][0]
    assert successor(owner) is None
    owner.write("/ops/new", text, derive=["supersedes"])
    assert successor(owner) == "/ops/new"


@pytest.mark.parametrize("damage", [lambda rows: rows.delete(), lambda rows: rows.update(stop=9)])
def test_doctor_finds_a_damaged_table_and_reindex_mends_it(owner, old, damage):
    owner.write("/ops/new", "New.", supersedes=["/ops/old#Cache"])
    assert list(misindexed_documents(owner.access)) == []
    damage(Supersession.objects.all())
    assert len(list(misindexed_documents(owner.access))) == 1
    reindex_documents(owner.access)
    assert (list(misindexed_documents(owner.access)), successor(owner, section="Cache")) == ([], "/ops/new")


def test_an_upgrade_finds_the_front_matter_that_was_stored_before(owner, old):
    owner.write("/ops/new", "---\nsupersedes: old\n---\nNew.")
    Supersession.objects.all().delete()
    StaleDocument.objects.create(document=Document.objects.get(path="/ops/new"))
    refresh_stale_documents()
    assert successor(owner) == "/ops/new"


TEAM = "# Team\n\n- Kim leads.\n- Sam is on call.\n\n## Rooms\n\n- We sit upstairs.\n- Lunch is at noon.\n"


@pytest.mark.parametrize(("name", "count"), [("/team", 4), ("/team#Rooms", 2)])
@pytest.mark.parametrize("way", ["write", "edit", "front matter"])
def test_superseding_several_statements_warns_once(owner, name, count, way):
    def declare(text):
        if way == "edit":
            return owner.edit("/news", "append", content=text, supersedes=[name])
        if way == "write":
            return owner.write("/news", text, supersedes=[name])
        return owner.write("/news", f"---\nsupersedes: {name}\n---\n{text}")

    owner.write("/team", TEAM)
    owner.write("/news", "News.")
    [warning] = declare("Lunch is at one.")["warnings"]
    assert all(part in warning for part in (f"{count} statements of {name}", "“Lunch is at noon.”", "undo"))
    assert not any(declare("Lunch is at two.").get("warnings") for _ in range(2))


def test_superseding_one_statement_gives_no_warning(owner, old):
    assert not owner.write("/ops/new", "We moved to heron.", supersedes=["/ops/old#Cache"]).get("warnings")


def test_deleting_the_middle_of_a_chain_makes_the_oldest_current(owner, new):
    owner.write("/ops/newest", "We moved to crane.", supersedes=["/ops/new"])
    owner.call("delete", path="/ops/new")
    assert successor(owner) is None
