import json

import pytest
from mcp import MCPError

from tests.support.agent import Agent

READING = {"memory_search", "memory_read", "memory_index", "memory_list", "memory_history"}
WRITING = {"memory_write", "memory_edit", "memory_delete", "memory_restore"}
RUNBOOK = "# Runbook\n\n## Backups\n\nBackups run nightly.\n\n## Risks\n\nNone.\n"


@pytest.fixture
def client(mcp_client, owner):
    return mcp_client(owner)


def test_an_agent_finds_reads_edits_deletes_and_restores_a_page(client):
    assert client.call("memory_write", path="ops/runbook", content=RUNBOOK)["action"] == "created"
    path = client.call("memory_search", query="when do backups run")["results"][0]["path"]
    assert client.call("memory_read", path=path)["content"] == RUNBOOK
    client.call(
        "memory_edit", path=path, operation="replace_section", section="Risks", content="A full disk."
    )
    assert client.call("memory_delete", path=path)["action"] == "deleted"
    assert client.refused("memory_read", path=path)["code"] == "NOT_FOUND"
    assert client.call("memory_restore", path=path)["action"] == "restored"
    assert "A full disk." in client.call("memory_read", path=path)["content"]
    changes = client.call("memory_history", path=path)["changes"]
    assert [change["action"] for change in changes] == ["restored", "deleted", "updated", "created"]
    assert client.call("memory_index")["stats"]["totalDocuments"] == 1
    assert client.call("memory_list", folder="/ops")["documents"][0]["path"] == "/ops/runbook"


def test_a_reply_holds_the_operations_whole_answer_twice(client, owner):
    owner.write("/notes/é", "Đà ✓ 日本")
    result = client.result("memory_read", path="/notes/é")
    [block] = result.content
    assert json.loads(block.text) == result.structured_content
    assert "Đà ✓ 日本" in block.text
    assert result.structured_content | {"latencyMs": 0} == owner.read("/notes/é") | {"latencyMs": 0}


def test_a_refusal_is_the_same_object_as_over_rest(client, owner):
    owner.write("/plan", "One")
    result = client.result("memory_write", path="/plan", content="Two", expectedVersion=7)
    assert result.is_error
    expected = owner.refused("write", path="/plan", content="Two", expectedVersion=7).as_json()
    assert json.loads(result.content[0].text) == result.structured_content == expected


def test_annotations_say_which_tools_read_and_which_one_removes(client):
    hints = {name: tool.annotations for name, tool in client.tools().items() if name in READING | WRITING}
    assert {name for name in hints if hints[name].read_only_hint} == READING
    assert {name for name in hints if not hints[name].read_only_hint} == WRITING
    assert {name for name in hints if hints[name].destructive_hint} == {"memory_delete"}
    assert {hint.open_world_hint for hint in hints.values()} == {False}


def test_a_read_only_token_is_shown_only_the_tools_that_read(mcp_client, owner):
    tools = mcp_client(Agent(owner.access.space, "reader", read_only=True)).tools()
    assert set(tools) >= READING
    assert all(tool.annotations.read_only_hint for tool in tools.values())


def test_the_tool_list_is_small_and_declares_no_output_schema(client):
    listed = client.ask("list_tools")
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True).encode()) <= 13_000
    assert not any(tool.output_schema for tool in listed.tools)
    assert "search it before you start" in client.client.instructions


@pytest.mark.parametrize(
    ("tool", "arguments", "name"),
    [
        ("memory_search", {"query": "x"}, "userId"),
        ("memory_search", {"query": "x"}, "user_id"),
        ("memory_write", {"path": "/a", "content": "x"}, "derive"),
    ],
)
def test_an_argument_for_rest_alone_is_neither_shown_nor_taken(client, tool, arguments, name):
    assert name not in client.tools()[tool].input_schema["properties"]
    error = client.refused(tool, **arguments, **{name: "title"})
    assert error["code"] == "INVALID_ARGUMENT"
    assert error["message"].count(name) == 1


def test_an_unknown_argument_is_refused_with_the_nearest_known_one(client, owner):
    error = client.refused("memory_write", path="/a", content="x", tag=["db"])
    assert "Did you mean `tags`?" in error["message"]
    assert owner.listed() == []


def document_resources(client):
    found, cursor = [], None
    while True:
        page = client.ask("list_resources", cursor=cursor)
        found += [one for one in page.resources if one.uri.startswith("memory://documents/")]
        if not (cursor := page.next_cursor):
            return found


def test_every_document_is_a_resource_that_reads_back(client, owner, monkeypatch):
    monkeypatch.setattr("mcp_bridge.resources.PAGE_SIZE", 2)
    paths = ["/C# notes", "/C++ notes", "/a/100%25", "/a/why?offset=1", "/🚀", "/gone"]
    for path in paths:
        owner.write(path, f"About {path}")
    owner.call("delete", path=paths.pop())
    contents = {one.name: client.resource(one.uri) for one in document_resources(client)}
    assert contents == {path: f"About {path}" for path in paths}
    [template] = client.ask("list_resource_templates").resource_templates
    assert template.uri_template == "memory://documents/{+path}"
    assert client.resource("memory://documents/C++ notes") == "About /C++ notes"


def test_resources_keep_to_the_tokens_space_and_folder(mcp_client, owner, outsider):
    owner.write("/private/plan", "Secret")
    for agent in (outsider, Agent(owner.access.space, "app", folder="/shared")):
        client = mcp_client(agent)
        assert document_resources(client) == []
        with pytest.raises(MCPError) as caught:
            client.resource("memory://documents/private/plan")
        assert caught.value.data["error"]["code"] == "NOT_FOUND"


def test_a_made_up_cursor_is_refused(client):
    with pytest.raises(MCPError, match="not a cursor"):
        client.ask("list_resources", cursor="-1")
