"""The toolset `knowledge`."""

import pytest

from tests.support.agent import Agent


@pytest.fixture
def base(owner, mcp_client):
    return mcp_client(owner, "knowledge")


def test_it_has_two_tools_and_a_reader_sees_one(base, owner, mcp_client):
    tools = base.tools()
    assert list(tools["memory_query"].input_schema["properties"]) == ["query", "n_results", "category"]
    assert set(tools["memory_add"].input_schema["required"]) == {"content", "title", "category"}
    assert len(tools) == 2
    reader = Agent(owner.access.space, "reader", read_only=True)
    assert list(mcp_client(reader, "knowledge").tools()) == ["memory_query"]


def test_what_is_added_is_a_document_and_is_quoted_with_its_source(base, owner):
    added = base.text(
        "memory_add", content="## Schedule\n\nThey run nightly.", title="Backups", category="ops"
    )
    assert added == 'Added "Backups" with the id /knowledge/ops/Backups'
    assert owner.read("/knowledge/ops/Backups")["type"] == "ops"
    assert base.text("memory_query", query="when do backups run") == (
        "## 1. Backups › Schedule\n\nSource: /knowledge/ops/Backups (category: ops)\n\nThey run nightly."
    )


def test_a_query_gives_three_passages_unless_told_otherwise(base, owner):
    for number in range(5):
        owner.write(f"/n{number}", f"Cache {number}", type="howto" if number == 4 else "decision")
    assert base.text("memory_query", query="cache").count("Source:") == 3
    assert base.text("memory_query", query="cache", n_results=5).count("Source:") == 5
    assert base.text("memory_query", query="cache", category="howto").endswith("Cache 4")
    assert base.text("memory_query", query="smoothie").startswith("No results")


def test_adding_never_overwrites_and_can_be_repeated(base, owner):
    for content in ("First", "Second", "First", "Second"):
        base.text("memory_add", content=content, title="Note", category="ops")
    contents = {path: owner.read(path)["content"] for path in owner.listed()}
    assert contents == {"/knowledge/ops/Note": "First", "/knowledge/ops/Note (2)": "Second"}


@pytest.mark.parametrize("title", ["../../up", "a/b\\c", "...", "notes.md", "x" * 400])
def test_any_title_stays_in_its_category(base, owner, title):
    base.text("memory_add", content="Text", title=title, category="ops")
    [path] = owner.listed()
    assert path.rpartition("/")[0] == "/knowledge/ops"
    assert owner.read(path)["title"] == title


def test_blank_content_and_a_blank_query_are_refused(base, owner):
    assert base.refused("memory_add", content=" ", title="Note", category="ops")["code"] == "INVALID_ARGUMENT"
    assert base.refused("memory_query", query=" ")["code"] == "INVALID_QUERY"
    assert owner.listed() == []
