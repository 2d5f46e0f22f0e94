import json

import pytest
from mcp import MCPError

from mcp_bridge.clipping import Json
from mcp_bridge.definitions import Prompt, Resource, Toolset, tool
from mcp_bridge.toolsets import http_toolsets
from operations.core.arguments import Arguments
from spaces.access import Access
from tests.support.agent import Agent


class Words(Arguments):
    words: list[str]


@tool("echo", text=lambda reply: json.dumps(reply["words"]))
def echo(access: Access, arguments: Words) -> Json:
    """Say it back."""
    return {"words": arguments.words}


@tool("shout", writes=True)
def shout(access: Access, arguments: Words) -> str:
    """Say it louder."""
    return arguments.words[0].upper()


SAMPLE = Toolset(
    instructions="Try it.",
    tools=[echo, shout],
    resources=[
        Resource(uri="memory://me", name="me", description="Who", read=lambda a: {"me": a.actor.name})
    ],
    prompts=[Prompt(name="greet", description="Hello", render=lambda access: f"Hello {access.actor.name}")],
)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_toolset_serves_its_tools_resources_and_prompts(mcp_client, owner, mode):
    client = mcp_client(owner, SAMPLE, mode=mode)
    assert client.tools()["echo"].description == "Say it back."
    assert client.call("echo", words=["a"]) == {"words": ["a"]}
    assert client.text("echo", words=["a"]) == '["a"]'
    assert client.text("shout", words=["a"]) == "A"
    assert json.loads(client.resource("memory://me")) == {"me": "owner"}
    assert client.prompt("greet") == "Hello owner"


def test_read_only_access_neither_sees_nor_reaches_a_tool_that_writes(mcp_client, owner):
    client = mcp_client(Agent(owner.access.space, "reader", read_only=True), SAMPLE)
    assert list(client.tools()) == ["echo"]
    assert client.refused("shout", words=["a"])["code"] == "FORBIDDEN"


def test_an_unknown_name_is_refused_with_the_known_ones(mcp_client, owner):
    client = mcp_client(owner, SAMPLE)
    assert "Did you mean echo?" in client.refused("eco")["message"]
    assert "Did you mean `words`?" in client.refused("echo", word=["a"])["message"]
    with pytest.raises(MCPError, match="has: greet"):
        client.prompt("wave")
    with pytest.raises(MCPError, match="no resource"):
        client.resource("memory://you")


def test_an_unforeseen_error_gives_a_request_id_and_none_of_its_own_words(mcp_client, owner, caplog):
    error = mcp_client(owner, SAMPLE).refused("shout", words=[])
    assert error["code"] == "INTERNAL_ERROR"
    assert "index" not in error["message"]
    assert error["requestId"] in error["message"]
    assert "IndexError" in caplog.text


@pytest.mark.parametrize("limit", [{"folder": "/public"}, {"project": "shop"}, {"read_only": True}, {}])
@pytest.mark.parametrize("name", http_toolsets())
def test_a_token_is_shown_the_tools_and_prompts_that_it_can_use_and_no_others(mcp_client, owner, name, limit):
    agent, toolset = Agent(owner.access.space, "limited", **limit), http_toolsets()[name]
    client = mcp_client(agent, name)

    def is_let_in(tool):
        """Rights are checked before arguments, so a wrong argument shows whether the call got past them."""
        return agent.refused(tool.runs.name, noSuchArgument=1).code != "FORBIDDEN"

    assert list(client.tools()) == [tool.name for tool in toolset.tools if is_let_in(tool)]
    for prompt in client.ask("list_prompts").prompts:
        assert client.prompt(prompt.name)
