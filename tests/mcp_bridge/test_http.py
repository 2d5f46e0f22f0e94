import asyncio
import json
import re

import httpx2
import pytest

from mcp_bridge.plain_calls import plain_call
from mcp_bridge.toolsets import load_toolset, toolset_names
from memory_site.server.router import Router

HANDSHAKE_HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.fixture
def http(server):
    return server.client(server.api_key, headers=HANDSHAKE_HEADERS)


@pytest.mark.parametrize("path", ["/mcp", "/mcp/", "/mcp/chatgpt", "/mcp/chatgpt/"])
def test_a_post_is_answered_in_json_without_a_redirect_or_a_session(http, path):
    response = http.post(path, json=request("tools/list"))
    assert (response.status_code, response.headers["content-type"]) == (200, "application/json")
    assert "mcp-session-id" not in response.headers
    assert response.json()["result"]["tools"]


def test_clients_outlive_a_restart_between_two_calls(mcp_client, start_server):
    server = start_server(MEMORY_API_KEY="key-for-the-restart")
    clients = [
        mcp_client.http(f"{server.url}/mcp", "key-for-the-restart", mode=m) for m in ("auto", "legacy")
    ]
    for client in clients:
        client.call("memory_write", path="/a", content="Before", mergeStrategy="append")
    server.restart()
    assert [client.call("memory_read", path="/a")["version"] for client in clients] == [2, 2]


@pytest.mark.parametrize("method", ["tools/list", "tools/call"])
@pytest.mark.parametrize("token", [None, "mem_" + "0" * 32])
def test_a_caller_without_a_valid_token_gets_401(server, token, method):
    client = server.client(token, headers=HANDSHAKE_HEADERS)
    response = client.post("/mcp", json=request(method, name="memory_list"))
    assert (response.status_code, response.json()["error"]["code"]) == (401, "UNAUTHORIZED")
    assert response.headers["www-authenticate"].startswith("Bearer")


def test_an_unlisted_host_is_refused_with_the_name_of_the_setting(http):
    response = http.post("/mcp", json=request("tools/list"), headers={"Host": "memory.example"})
    assert response.status_code == 403
    assert "MEMORY_ALLOWED_HOSTS" in response.json()["error"]["message"]


def test_an_unknown_toolset_is_refused_with_the_known_ones(http):
    response = http.post("/mcp/chat", json=request("tools/list"))
    assert response.status_code == 404
    assert "/mcp/chatgpt" in response.json()["error"]["message"]


def test_a_toolset_for_local_files_is_not_served(http):
    statuses = {
        name: http.post(f"/mcp/{name}", json=request("tools/list")).status_code for name in toolset_names()
    }
    assert statuses == {name: 404 if load_toolset(name).stdio_only else 200 for name in statuses}


def test_there_is_no_event_stream_to_open(http):
    assert http.get("/mcp").status_code == 405


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff",
        b"[" * 5000,
        b'{"jsonrpc": "2.0", "id": 1, "method": "tools/call"}',
        json.dumps(request("tools/call", name=5)),
        json.dumps(request("tools/call", name="memory_list", arguments=5)),
    ],
    ids=range(8),
)
def test_a_malformed_message_gets_a_json_rpc_error(http, body):
    response = http.post("/mcp", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (200, 400)
    assert response.json()["error"]["code"] in (-32700, -32600, -32602)


def test_the_limit_on_a_document_is_reached_before_any_of_the_sdk(mcp_client, server):
    client = mcp_client.http(f"{server.url}/mcp", server.api_key)
    error = client.refused("memory_write", path="/mcp-tests/huge", content="x" * (5 * 1024 * 1024 + 1))
    assert error["code"] == "TOO_LARGE"


@pytest.mark.parametrize("version", ["2024-11-05", "2025-11-25", "2026-07-28"])
@pytest.mark.parametrize("arguments", [{"path": "/mcp-tests/same"}, {"path": "/mcp-tests/missing"}, {}])
def test_a_plain_call_gets_the_very_answer_that_the_sdk_gives(http, version, arguments):
    written = {"path": "/mcp-tests/same", "content": "Đà ✓ 日本"}
    http.post("/mcp", json=request("tools/call", name="memory_write", arguments=written))
    envelope = {
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    call = request(
        "tools/call", name="memory_read", arguments=arguments, _meta=envelope if version > "2026" else {}
    )
    headers = {"mcp-protocol-version": version, "mcp-method": "tools/call", "mcp-name": "memory_read"}
    headers["accept"] = HANDSHAKE_HEADERS["Accept"]

    answers = {}
    for content_type in ("application/json", "application/json; charset=utf-8"):
        sent = headers | {"content-type": content_type}
        text = http.post("/mcp", json=call, headers=sent).text
        answers[bool(plain_call(sent, json.dumps(call).encode()))] = json.loads(
            re.sub(r'(Ms\\?":)[\d.]+', r"\g<1>0", text)
        )
    assert answers[True] == answers[False]


def test_the_sdks_internal_classifier_still_tells_a_modern_call_from_a_mismatched_one():
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    body = json.dumps(request("tools/call", name="memory_read", _meta=envelope)).encode()
    headers = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call"}
    headers |= dict.fromkeys(("accept", "content-type"), "application/json")
    assert plain_call(headers | {"mcp-name": "memory_read"}, body).params.name == "memory_read"
    assert plain_call(headers | {"mcp-name": "memory_list"}, body) is None


def test_a_call_whose_headers_and_body_disagree_is_left_to_the_sdk_to_refuse(http):
    headers = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "memory_read"}
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    response = http.post(
        "/mcp", json=request("tools/call", name="memory_list", _meta=envelope), headers=headers
    )
    assert response.status_code == 400


def test_an_unforeseen_error_names_the_id_of_its_own_request(owner, monkeypatch):
    monkeypatch.setattr("memory_site.server.router.admit", lambda headers, path: owner.access)
    monkeypatch.setattr("mcp_bridge.tools.call_tool", lambda *_: 1 / 0)
    monkeypatch.setattr("memory_site.server.router.observers", [])
    client = httpx2.AsyncClient(transport=httpx2.ASGITransport(Router()), headers=HANDSHAKE_HEADERS)
    response = asyncio.run(
        client.post("http://localhost/mcp", json=request("tools/call", name="memory_list"))
    )
    error = response.json()["result"]["structuredContent"]["error"]
    assert (error["code"], error["requestId"]) == ("INTERNAL_ERROR", response.headers["x-request-id"])
