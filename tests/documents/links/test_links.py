import pytest

from operations.core.operation import run
from operations.documents.navigation import resolve_links
from tests.support.agent import Agent


@pytest.mark.parametrize(
    "link",
    [
        "[[drafts/the plan]]",
        "[[The Plan]]",
        "[[drafts/the plan#Risks|risks]]",
        "| [[the plan\\|risks]] |",
        "![[the plan.md]]",
        "[[Launch: CI/CD]]",
        "[[roadmap]]",
        "[x](../drafts/the%20plan.md#risks)",
        "[x](</drafts/the plan>)",
        "[x][p]\n\n[p]: ../drafts/the%20plan.md",
        '---\nsee:\n  - "[[the plan]]"\n---\nx',
    ],
)
def test_a_link_finds_a_page_written_later_and_survives_its_move(owner, link):
    owner.write("/notes/today", link)
    assert owner.read("/notes/today")["links"] == []
    owner.write("/drafts/the plan", "---\naliases: [roadmap]\n---\n# Launch: CI/CD")
    assert owner.read("/notes/today")["links"] == ["/drafts/the plan"]

    owner.edit("/drafts/the plan", "move", to="/final/launch")
    assert owner.read("/final/launch")["backlinks"] == ["/notes/today"]
    assert owner.read("/notes/today")["version"] == 1
    assert "moved to /final/launch" in owner.refused("read", path="/drafts/the plan").message


@pytest.mark.parametrize(
    "text", ["`[[plan]]`", "``a ` [[plan]]``", "```\n[[plan]]\n```", "\\[[plan]]", "[x](https://h.test/plan)"]
)
def test_code_and_outside_addresses_are_no_links(owner, text):
    owner.write("/plan", "x")
    owner.write("/note", text)
    assert owner.read("/plan")["backlinks"] == []


@pytest.mark.parametrize("code", ["`[[ -f x ]]`", "```sh\n[[ -f x ]] && echo there\n```"])
def test_a_shell_test_in_code_is_no_link_even_to_a_page_of_that_name(owner, code):
    owner.write("/-f x", "x")
    owner.write("/prose", "[[ -f x ]]")
    owner.write("/script", code)
    assert owner.read("/-f x")["backlinks"] == ["/prose"]


def test_a_path_beats_the_nearest_ending_which_beats_a_title(owner):
    owner.write("/a/b/note", "[[setup]]")
    for path in ("/titled", "/z/setup", "/a/c/setup", "/setup"):
        owner.write(path, "# Setup")
        assert owner.read("/a/b/note")["links"] == [path]
    owner.call("delete", path="/setup")
    assert owner.read("/a/b/note")["links"] == ["/a/c/setup"]


def test_an_old_path_is_an_alias_until_something_else_takes_it(owner):
    owner.write("/old", "first")
    owner.write("/note", "[[old]]")
    owner.edit("/old", "move", to="/new")
    owner.write("/old", "second")
    assert owner.read("/note")["links"] == ["/old"]
    owner.call("delete", path="/old", permanent=True)
    assert owner.read("/note")["links"] == []


def test_a_moved_notes_relative_links_lead_where_they_did(owner):
    for path in ("/a/deep/setup", "/b/setup"):
        owner.write(path, "x")
    owner.write("/a/deep/note", "[setup](setup.md)")
    owner.edit("/a/deep/note", "move", to="/c/note")
    assert owner.read("/c/note")["links"] == ["/a/deep/setup"]


def test_a_trashed_note_links_to_nothing_until_it_is_restored(owner):
    owner.write("/C# notes", "x")
    owner.write("/note", "[[C# notes]]")
    owner.call("delete", path="/note")
    assert owner.read("/C# notes")["backlinks"] == []
    owner.call("restore", path="/note")
    assert owner.read("/C# notes")["backlinks"] == ["/note"]


def test_a_folder_token_sees_no_link_that_crosses_its_border(owner):
    owner.write("/private/pay", "[[guide]]")
    owner.write("/public/guide", "[[pay]]")
    guide = Agent(owner.access.space, "guest", folder="/public").read("/public/guide")
    assert (guide["links"], guide["backlinks"]) == ([], [])


def resolved(agent, source, text):
    reply = run(resolve_links, agent.access, {"source": source, "targets": [[text, False]]})
    return [path for _, path in reply.destinations], [path for _, path in reply.trashed]


def test_a_page_learns_that_a_link_leads_to_the_trash(owner):
    owner.write("/a/plan", "x")
    owner.call("delete", path="/a/plan")
    assert resolved(owner, "/note", "plan") == ([], ["/a/plan"])
