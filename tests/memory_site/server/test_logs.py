import json

from django.http import HttpResponse

from tests.support.server import wait_until

PRIVATE = "wombat"


def line_for(server, response):
    request_id = response.headers["X-Request-Id"]
    return wait_until(lambda: [line for line in server.log() if line.get("requestId") == request_id])[-1]


def call_tool(agent, name, **arguments):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    return agent.post("/mcp", json=call, headers={"Accept": "application/json"})


def test_a_request_is_one_line_that_says_who_did_what_and_how_fast(server):
    response = server.client(server.api_key).get("/api/documents/logs/missing")
    line = line_for(server, response)
    assert line.pop("durationMs") > 0
    assert line.pop("time").endswith("Z")
    assert line.pop("pid") in server.worker_ids()
    assert line == {
        "level": "info",
        "message": "request",
        "requestId": response.headers["X-Request-Id"],
        "method": "GET",
        "route": "/api/documents/{path}",
        "status": 404,
        "operation": "read",
        "space": "default",
        "actor": "env",
        "error": "NOT_FOUND",
    }
    assert "operation;dur=" in response.headers["Server-Timing"]


def test_the_log_holds_no_token_content_path_or_query(server):
    agent = server.client(server.api_key)
    agent.put(f"/api/documents/logs/{PRIVATE}", json={"content": PRIVATE})
    agent.get("/api/search", params={"q": PRIVATE, PRIVATE: "1"})
    agent.post("/api/documents", content=f"{{{PRIVATE}")
    agent.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": PRIVATE, "params": PRIVATE})
    server.client(PRIVATE).get("/api/tags")
    server.client().post(f"/setup/{PRIVATE}?secret={PRIVATE}")
    server.client().get("/", headers={"Host": PRIVATE})
    last = call_tool(agent, "memory_search", query=PRIVATE)
    assert line_for(server, last)["operation"] == "search"
    assert PRIVATE not in server.log_text
    assert server.api_key not in server.log_text


def test_a_page_is_logged_by_its_pattern(site, json_log):
    site.page("join/<secret>", lambda request, secret: HttpResponse())
    site.request("GET", f"/join/{PRIVATE}")
    assert '"route":"/join/<secret>"' in json_log.text
    assert PRIVATE not in json_log.text


def test_a_crash_is_logged_with_its_stack_but_not_its_words(site, json_log):
    def crash(request, secret):
        raise ValueError(secret)

    site.page("join/<secret>", crash)
    response = site.request("GET", f"/join/{PRIVATE}")
    [failure] = [line for line in map(json.loads, json_log.text.splitlines()) if "exception" in line]
    assert failure["requestId"] == response.headers["X-Request-Id"]
    assert failure["exception"]["type"] == "ValueError"
    assert failure["exception"]["stack"][-1].endswith("in crash")
    assert PRIVATE not in json_log.text
