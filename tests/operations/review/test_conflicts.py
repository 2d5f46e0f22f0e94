"""Conflicts in the review, and superseding and dismissing them."""

import io

import pytest
from django.utils import timezone

from ledger.models import Change
from memory_site.web.demo import open_demo
from operations.review import findings
from operations.transfer.sources.archives import upload_source
from search.embedding.loading import _loader, status
from search.querying.filters import Filters
from tests.support.agent import Agent
from tests.support.model import model_folder
from tests.support.review import NEW_HOST, OLD_HOST, items, listed, settle, take_back
from tests.support.sessions import capture

HOSTS = f"# Hosts\n\n## Production\n\n### Database\n\nAsk Kim.\n\n## Staging\n\n### Database\n\n{OLD_HOST}\n"
STAGING = f"# Staging database\n\n{OLD_HOST}"


def newer(agent):
    results = agent.call("search", query="staging database", mode="keyword")["results"]
    return [one["path"] for result in results for one in result.get("newer", [])]


def test_the_later_supersedes_just_the_section_that_holds_the_earlier(owner, teammate):
    owner.write("/hosts", HOSTS)
    teammate.write("/move", NEW_HOST)
    [item] = items(owner)
    assert (item["kind"], item["paths"], item["snippets"]) == (
        "conflict",
        ["/hosts", "/move"],
        [OLD_HOST, NEW_HOST],
    )
    assert [side["supersedes"] for side in item["sides"]] == ["/move", "/hosts#Staging#Database"]
    reply = settle(owner, "supersede")
    assert (reply["message"], listed(owner)) == ("/move now supersedes /hosts#Staging#Database.", [])
    take_back(owner, reply)
    assert [one["id"] for one in items(owner)] == [item["id"]]


def test_the_earlier_can_be_kept_instead(owner):
    owner.write("/hosts", STAGING)
    owner.write("/move", NEW_HOST)
    settle(owner, "supersede", keep="earlier")
    assert (owner.read("/move")["supersededBy"], listed(owner)) == ("/hosts", [])


@pytest.mark.parametrize("place", ["log", "session"])
def test_a_statement_in_an_entry_or_a_session_supersedes_through_a_new_note(owner, place):
    owner.write("/projects/shop/hosts", STAGING)
    if place == "log":
        owner.call("log", name="Move", solution=NEW_HOST, project="shop")
    else:
        capture(owner, "7f3c", NEW_HOST, project="shop", at=timezone.now().isoformat())
    reply = settle(owner, "supersede")
    assert reply["path"].startswith("/projects/shop/updates/")
    assert NEW_HOST in owner.read(reply["path"])["content"]
    assert (owner.read("/projects/shop/hosts")["supersededBy"], listed(owner)) == (reply["path"], [])
    take_back(owner, reply)
    assert owner.listed() == ["/projects/shop/hosts"]


def test_a_later_section_supersedes_an_earlier_one_of_the_same_note(owner):
    owner.write("/hosts", HOSTS)
    owner.edit("/hosts", "append", content=f"## March\n\n{NEW_HOST}")
    assert (settle(owner, "supersede")["path"], listed(owner)) == ("/hosts", [])


def test_two_statements_of_one_section_cannot_supersede_each_other(owner):
    owner.write("/hosts", f"{HOSTS}\n{'Lorem ipsum dolor. ' * 28}\n")  # So that it takes several passages.
    owner.edit("/hosts", "append", content=NEW_HOST)
    [item] = items(owner)
    assert not any("supersedes" in side for side in item["sides"])
    assert "Edit the text" in owner.refused("settle", id=item["id"], action="supersede").message
    assert "Only duplicates" in owner.refused("settle", id=item["id"], action="merge").message


def test_a_dismissed_pair_stays_out_of_search_results_after_a_move_and_an_edit_elsewhere(owner):
    owner.write("/hosts", HOSTS)
    owner.write("/move", NEW_HOST)
    assert newer(owner) == ["/move"]
    reply = settle(owner, "dismiss")
    owner.edit("/move", "move", to="/news")
    owner.edit("/hosts", "replace_text", find="Ask Kim.", content="Ask Sam.")
    assert (listed(owner), newer(owner)) == ([], [])
    take_back(owner, reply)
    assert newer(owner) == ["/news"]


def test_a_project_sees_its_own_conflicts_and_a_template_has_none(owner):
    owner.write("/projects/shop/templates/hosts", STAGING)
    owner.write("/projects/shop/hosts", STAGING)
    owner.write("/projects/shop/move", NEW_HOST)
    assert listed(owner, project="shop") == [["/projects/shop/hosts", "/projects/shop/move"]]
    assert listed(owner, project="blog") == []


@pytest.mark.parametrize("evidence", [3, 8])
def test_statements_from_one_import_need_more_evidence(owner, monkeypatch, evidence):
    for name, text in {"hosts": STAGING, "move": NEW_HOST}.items():
        owner.call("import", source=upload_source(io.BytesIO(text.encode()), f"{name}.md"))
    found = [
        one._replace(evidence=evidence) for one in findings.find_conflicts(owner.access, Filters(), limit=9)
    ]
    monkeypatch.setattr(findings, "find_conflicts", lambda *_, limit: found)
    assert listed(owner) == [["/hosts", "/move"]]
    Change.objects.update(ended_at=timezone.now())  # As if the first import had brought both.
    assert len(listed(owner)) == (evidence == 8)


@pytest.mark.parametrize(
    "layout",
    [
        "# Staging database\n\n{}\n\nBackups are kept for a month.\n",
        "\ufeff# Hosts\r\n\r\n## Staging database\r\n\r\n- Ask Kim.\r\n- {}\r\n- Be kind.\r\n",
        "# Staging database\n\n{}\n\n## Access\n\nAsk Kim.\n",
        "# Staging database\n\n{}\n\n```sh\nmake connect\n```\n",
    ],
    ids=["paragraphs", "list", "subsection", "code"],
)
def test_a_statement_with_neighbours_is_replaced_and_they_stay(owner, person, layout):
    owner.write("/hosts", layout.format(OLD_HOST.replace(" runs", "\n  runs")))
    before = owner.read("/hosts")["content"]
    owner.write("/move", NEW_HOST)
    assert "Replace the other statement" in person.get("/review").text
    reply = settle(owner, "supersede")
    note = owner.read("/hosts")
    assert note["content"] == layout.format(f"{NEW_HOST} (from [[/move]])")
    assert (note.keys() & {"supersededBy", "supersededSections"}, listed(owner, kind="conflict")) == (
        set(),
        [],
    )
    take_back(owner, reply)
    assert owner.read("/hosts")["content"] == before


def test_a_projects_statement_does_not_replace_one_in_a_general_note(owner):
    owner.write("/hosts", f"{STAGING}\n\nAsk Kim.")
    owner.write("/projects/shop/move", NEW_HOST)
    [item] = items(owner)
    assert "for all projects" in owner.refused("settle", id=item["id"], action="supersede").message


def test_a_session_that_says_more_is_not_superseded(owner):
    owner.write("/hosts", STAGING)
    capture(owner, "7f3c", f"{NEW_HOST}\n\nAsk Kim.", at=timezone.now().isoformat())
    [item] = items(owner)
    refusal = owner.refused("settle", id=item["id"], action="supersede", keep="earlier")
    assert "cannot be edited" in refusal.message


def test_the_review_loads_a_model_that_is_on_disk(owner, configure):
    configure(embedding_model=str(model_folder()))
    _loader.cache_clear()
    items(owner)
    assert status() == "ready"


def test_the_review_does_not_download_the_model(owner, configure, monkeypatch):
    configure(embedding_model="example/absent")
    monkeypatch.setattr("search.embedding.files.download", lambda _: pytest.fail("It was downloaded."))
    owner.write("/hosts", STAGING)
    owner.write("/move", NEW_HOST)
    assert (listed(owner), status()) == ([["/hosts", "/move"]], "loading")


def test_the_demo_has_one_item_of_each_kind_and_no_false_conflict(db):
    """Its runbooks, to-do lists and log entries share many words and numbers, and change none of them."""
    found = items(Agent(open_demo(), "reviewer"))
    assert [(item["kind"], item["paths"][-1].rpartition("/")[2]) for item in found] == [
        ("conflict", "staging-move"),
        ("duplicate", "restore-steps"),
        ("broken-link", "roadmap"),
    ]


@pytest.mark.parametrize("touch", ["tag", "append", "rename", "restore"])
def test_a_statement_is_credited_to_whoever_wrote_it(owner, teammate, touch):
    paths = ["/projects/shop/hosts", "/projects/shop/move"]
    owner.write(paths[0], "# Staging database")
    teammate.write(paths[0], STAGING)
    teammate.write(paths[1], NEW_HOST)
    for path in paths:
        if touch == "tag":
            owner.call("edit", path=path, operation="set", addTags=["infra"])
        elif touch == "append":
            owner.call("edit", path=path, operation="append", content="Ask Kim.")
        elif touch == "restore":
            owner.call("delete", path=path)
            owner.call("restore", path=path)
    if touch == "rename":
        owner.call("merge_projects", old="shop", new="store")
    [item] = items(owner)
    assert [side["actor"] for side in item["sides"]] == ["teammate", "teammate"]
    results = owner.call("search", query="staging database runs", mode="keyword")["results"]
    assert [one["actor"] for result in results for one in result.get("newer", [])] == ["teammate"]


def test_nobody_is_credited_with_a_statement_that_is_older_than_the_history(owner, teammate, configure):
    configure(max_versions=1)
    teammate.write("/hosts", STAGING)
    teammate.write("/move", NEW_HOST)
    owner.call("edit", path="/hosts", operation="set", addTags=["infra"])
    assert [side["actor"] for side in items(owner)[0]["sides"]] == ["someone", "teammate"]


def test_nothing_outdates_an_entry_of_the_work_log(owner):
    for name, text in {"Staging database": OLD_HOST, "Move": NEW_HOST}.items():
        owner.call("log", name=name, solution=text)
    owner.write("/move", NEW_HOST)
    assert listed(owner) == []


def test_a_refusal_does_not_call_an_entry_by_its_id(owner):
    owner.write("/hosts", STAGING)
    owner.call("log", name="Move", problem="The disk was full.", solution=NEW_HOST)
    [item] = items(owner)
    assert item["sides"][0]["refusal"] == "The entry “Move” says more than that, and cannot be edited."


def test_each_dismissal_shortens_the_list_by_one(owner):
    owner.write("/hosts", STAGING)
    owner.call("log", name="Move", solution=NEW_HOST)
    owner.call("log", name="Again", solution=NEW_HOST.replace("db-new", "db-third"))
    for left in (2, 1):
        found = items(owner)
        assert len(found) == left
        owner.call("settle", id=found[0]["id"], action="dismiss")
    assert items(owner) == []


@pytest.mark.parametrize(
    ("path", "text", "conflicts"),
    [("/scratch", "old", 0), ("/old", "old", 0), ("/job queue", "rabbit-old.internal", 1)],
)
def test_a_lone_word_states_nothing_unless_its_title_gives_it_a_subject(owner, path, text, conflicts):
    owner.write(path, text)
    owner.write("/move", "We moved the job queue from rabbit-old.internal to rabbit-new.internal.")
    assert len(items(owner)) == conflicts


def test_an_entry_of_the_work_log_outdates_a_note_only_by_reporting_a_change(owner):
    owner.write("/hosts", STAGING)
    said = OLD_HOST.replace("db-old", "db-new")
    owner.call("log", name="Staging database", solution=said)
    assert listed(owner, kind="conflict") == []
    owner.write("/later", f"# Staging database\n\n{said}")
    assert listed(owner, kind="conflict") == [["/hosts", "/later"]]
