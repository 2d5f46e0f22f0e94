import json

import pytest

DEFAULT_TOOLS = [
    *("context", "search", "read", "write", "edit", "index", "list", "delete", "history", "restore"),
    *("graph", "graph_update", "task", "log"),
]


def test_the_default_toolset_is_these_fourteen_tools_in_13000_bytes(mcp_client, owner):
    listed = mcp_client(owner).ask("list_tools")
    assert [tool.name for tool in listed.tools] == [f"memory_{name}" for name in DEFAULT_TOOLS]
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True).encode()) <= 13_000


def test_what_memory_log_stores_the_worklog_tools_find(mcp_client, owner):
    default, worklog = mcp_client(owner), mcp_client(owner, "worklog")
    first = default.call("memory_log", name="Fix login", problem="Tokens expire early", tags="bug, auth")
    default.call("memory_log", name="Fix login", solution="Use UTC", causeIds=first["id"], cost="0")
    owner.write("/tokens", "Tokens expire daily.")
    owner.call("add_turn", id=first["session"], role="user", content="Thanks")

    required = {name: tool.input_schema["required"] for name, tool in worklog.tools().items()}
    assert required == {
        "search_memory": ["query"],
        "get_task_history": ["task_name"],
        "read_session": ["session_id"],
    }
    [found] = worklog.call("search_memory", query="tokens expire")["entries"]
    assert (found["id"], found["session"]) == (first["id"], first["session"])
    history = worklog.call("get_task_history", task_name="login")["entries"]
    assert [entry.get("cost") for entry in history] == [None, 0]
    session = worklog.call("read_session", session_id=found["session"])
    assert (session["entries"], session["turns"][0]["content"]) == (history, "Thanks")


def test_the_pages_of_a_long_history_add_up(mcp_client, owner):
    ids = [owner.call("log", name="Long", problem="word " * 200)["id"] for _ in range(55)]
    pages = mcp_client(owner, "worklog").pages("get_task_history", task_name="Long")
    assert [entry["id"] for page in pages for entry in page["entries"]] == ids


@pytest.mark.parametrize("toolset", ["default", "worklog"])
def test_the_resources_give_the_latest_entries_today_and_the_totals(mcp_client, owner, toolset):
    for number in range(52):
        owner.call("log", name=f"Step {number}")
    client = mcp_client(owner, toolset)
    latest = json.loads(client.resource("memory://latest"))["entries"]
    assert (len(latest), latest[0]["name"]) == (50, "Step 51")
    assert "Step 51" in client.resource("memory://summary")
    stats = json.loads(client.resource("memory://stats"))
    assert (stats["entries"], stats["cost"]) == (52, None)


def test_a_huge_entry_leaves_room_for_the_other_latest_ones(mcp_client, owner):
    for number in range(49):
        owner.call("log", name=f"Step {number}", solution="Done")
    path = owner.call("log", name="Huge", problem="trace " * 20_000, solution="Pinned it")["path"]
    latest = json.loads(mcp_client(owner).resource("memory://latest"))
    huge, *others = latest["entries"]
    assert (huge["path"], huge["isCut"], huge["solution"]) == (path, True, "Pinned it")
    assert [entry.get("isCut") for entry in others] == [None] * 49
    assert "nextOffset" not in latest


def test_catch_up_carries_the_previous_session(mcp_client, owner, teammate):
    client = mcp_client(owner)
    assert "empty" in client.prompt("catch_up")
    teammate.call("log", name="Ancient", createdAt="30d")
    teammate.call("log", name="Yesterday's work", solution="Half done", createdAt="1d")
    assert "Half done" in client.prompt("catch_up")
    owner.call("log", name="Just begun")
    assert "Half done" in client.prompt("catch_up")
    assert "Ancient" not in client.prompt("catch_up")


def test_analyze_mistakes_carries_the_last_failure_and_its_causes(mcp_client, owner):
    client = mcp_client(owner, "worklog")
    owner.call("log", id="a", name="Add a debug flag", solution="word " * 20_000)
    assert "No entry" in client.prompt("analyze_mistakes")
    assert "Add a debug flag" in client.prompt("analyze_mistakes")
    owner.call("log", name="An older crash")
    owner.call("log", id="b", name="Ship it", causeIds=["a"])
    owner.call("log", name="Checkout", problem="A TypeError in the cart", causeIds=["b"])
    for number in range(60):
        owner.call("log", name=f"Polish {number}")
    text = client.prompt("analyze_mistakes")
    assert text.index("TypeError") < text.index("Ship it") < text.index("Add a debug flag")
    assert "older crash" not in text
    assert "Polish" not in text
