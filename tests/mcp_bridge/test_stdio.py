import json
from concurrent.futures import ThreadPoolExecutor

import pytest

TEXT = "Đà ✓ 日本"


def message(method, number=None, **params):
    sent = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": number} if number else {})
    return json.dumps(sent, ensure_ascii=False) + "\n"


def test_a_piped_conversation_is_answered_in_utf8_and_the_process_ends_with_its_input(installation):
    client = {"name": "Zed\n✓", "version": "1"}
    conversation = [
        message("initialize", 1, protocolVersion="2025-06-18", capabilities={}, clientInfo=client),
        message("notifications/initialized"),
        message("tools/call", 2, name="memory_write", arguments={"path": "/a", "content": TEXT}),
        "not JSON\n",
        message("tools/call", 3, name="memory_read", arguments={"path": "/a"}),
    ]
    printed = installation.run("mcp", stdin="".join(conversation), PYTHONIOENCODING="cp1252", LC_ALL="C")
    replies = {reply["id"]: reply for reply in map(json.loads, printed.splitlines())}
    read = replies[3]["result"]["structuredContent"]
    assert (read["content"], read["updatedBy"]) == (TEXT, "local:Zed✓")


def test_flags_choose_the_space_the_actor_and_the_rights(mcp_client, server):
    server.installation.run("space", "create", "stdio")
    writer = mcp_client.stdio(server.installation, "--space", "stdio", "--actor", "nightly-job")
    writer.call("memory_write", path="/flags", content="In its own space")
    assert writer.call("memory_history")["changes"][0]["actor"] == "nightly-job"
    assert writer.refused("memory_delete", path="/flags", permanent=True)["code"] == "FORBIDDEN"
    default_space = mcp_client.stdio(server.installation, "--read-only")
    assert default_space.refused("memory_read", path="/flags")["code"] == "NOT_FOUND"
    assert default_space.refused("memory_write", path="/flags", content="x")["code"] == "FORBIDDEN"


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--toolset", "grahp"], "default"),
        (["--space", "nowhere"], "nowhere"),
        (["--actor", "env"], "reserved"),
    ],
)
def test_a_wrong_flag_stops_the_start_with_the_reason(server, flags, named):
    done = server.installation.attempt("mcp", *flags)
    assert (done.returncode, done.stdout) == (1, "")
    assert named in done.stderr


def test_parallel_appends_from_http_and_two_stdio_processes_all_survive(mcp_client, server):
    clients = {
        "env": mcp_client.http(f"{server.url}/mcp", server.api_key),
        "local:one": mcp_client.stdio(server.installation, name="one"),
        "local:two": mcp_client.stdio(server.installation, name="two", mode="legacy"),
    }
    lines = [(actor, f"{actor} line {n}") for n in range(30) for actor in clients]

    def append(actor, line):
        return clients[actor].call("memory_write", path="/stdio/shared", content=line, mergeStrategy="append")

    with ThreadPoolExecutor(9) as pool:
        replies = list(pool.map(append, *zip(*lines, strict=True)))

    assert sorted(reply["version"] for reply in replies) == list(range(1, 91))
    content = clients["env"].call("memory_read", path="/stdio/shared")["content"]
    assert sorted(filter(None, content.splitlines())) == sorted(line for _, line in lines)
    changes = clients["env"].call("memory_history", path="/stdio/shared", limit=100)["changes"]
    assert sorted(change["actor"] for change in changes) == sorted(actor for actor, _ in lines)


def test_a_running_process_follows_a_rename_and_says_when_its_space_is_deleted(mcp_client, installation):
    installation.run("space", "create", "shop")
    client = mcp_client.stdio(installation, "--space", "shop")
    client.call("memory_write", path="/plan", content="Ship")
    installation.run("space", "rename", "shop", "store")
    assert client.call("memory_read", path="/plan")["content"] == "Ship"
    installation.run("space", "delete", "store", "--confirm", "store")
    assert "has been deleted" in client.refused("memory_list")["message"]
