import json
from urllib.parse import quote

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from base.limits import MAX_DOCUMENT_BYTES
from memory_site.api import views
from memory_site.api.definitions import PLACEHOLDER
from memory_site.api.routes import ROUTES
from spaces.tokens import revoke_token
from tests.support.agent import Agent

PLAN = "/api/documents/plans/launch"


def error_of(response):
    assert response["Content-Type"] == "application/json"
    return response.status_code, response.json()["error"]["code"]


def paths(response, key="documents"):
    return [item["path"] for item in response.json()[key]]


def test_a_document_lives_its_whole_life_over_rest(owner):
    created = owner.post("/api/documents", {"path": "plans/launch", "content": "# Launch\n\nFriday"})
    assert (created.status_code, created.json()["action"]) == (201, "created")
    assert created.json()["latencyMs"] > 0
    replaced = owner.put(PLAN, {"content": "# Launch\n\nMonday"})
    assert (replaced.status_code, replaced.json()["previousVersion"]) == (200, 1)
    owner.patch(PLAN, {"operation": "replace_text", "find": "Monday", "content": "Tuesday"})
    assert owner.get(PLAN).json()["content"] == "# Launch\n\nTuesday"
    assert paths(owner.get("/api/search?q=tuesday"), "results") == ["/plans/launch"]
    assert "+Monday" in owner.get("/api/history/plans/launch?version=2").json()["diff"]

    assert owner.delete(PLAN).json()["action"] == "deleted"
    assert error_of(owner.get(PLAN)) == (404, "NOT_FOUND")
    assert owner.post("/api/restore/plans/launch").json()["action"] == "restored"
    owner.post("/api/restore/plans/launch", {"version": 1})
    assert owner.get(PLAN).json()["content"].endswith("Friday")
    assert len(owner.get("/api/history?limit=3").json()["changes"]) == 3
    assert owner.delete(f"{PLAN}?permanent=true").json()["action"] == "purged"


def test_undo_previews_and_then_reverts(owner, teammate):
    teammate.write("/mistake", "Oops")
    undoing = {"actor": "teammate", "since": "1h"}
    assert owner.post("/api/undo", undoing | {"dryRun": True}).json()["reverted"] == ["/mistake"]
    assert owner.listed() == ["/mistake"]
    owner.post("/api/undo", undoing)
    assert owner.listed() == []


def test_the_overviews_show_folders_and_tags(owner):
    owner.write("/shop/db/choice", "SQLite", tags=["db"])
    assert owner.get("/api/folders").json()["folders"][0]["children"][0]["path"] == "/shop/db"
    assert owner.get("/api/tags").json()["tags"] == [{"name": "db", "count": 1}]
    assert owner.get("/api/index").json()["stats"]["totalFolders"] == 2


def test_listing_is_recursive_unless_told_otherwise(owner):
    owner.write("/shop/plan", "Text")
    for query in ("", "/", "?recursive=", "?recursive=null", "?recursive=true"):
        assert paths(owner.get(f"/api/documents{query}")) == ["/shop/plan"]
    assert paths(owner.get("/api/documents?recursive=false")) == []


@pytest.mark.parametrize(
    "query",
    [
        "tags=db&tags=ops",
        "tags=db,+ops",
        'tags=["db","ops"]',
        "tags=db,ops&tags=&limit=null&type=",
        'metadata={"rank":{"$gte":2}}',
    ],
)
def test_a_query_string_carries_lists_and_objects(owner, query):
    owner.write("/both", "Text", tags=["db", "ops"], metadata={"rank": 2})
    owner.write("/one", "Text", tags=["db"], metadata={"rank": 1})
    assert paths(owner.get(f"/api/documents?{query}")) == ["/both"]


def test_what_looks_like_a_number_or_json_stays_text(owner):
    owner.put("/api/documents/404", {"content": '{"error": 404}'})
    assert owner.get("/api/documents/404").json()["content"] == '{"error": 404}'
    assert paths(owner.get("/api/search?q=404"), "results") == ["/404"]


def test_similar_names_are_separate_documents(owner):
    names = ["run_log", "run-log", "run log", "🚀", "C++ notes", "C# notes"]
    assert {owner.put(f"/api/documents/{quote(name)}", {"content": name}).status_code for name in names} == {
        201
    }
    for name in names:
        document = owner.get(f"/api/documents/{quote(name)}").json()
        assert (document["path"], document["content"]) == (f"/{name}", name)


@pytest.mark.parametrize("spelling", ["Guides/cafe\u0301", "guides/CAFÉ.md", "/Guides//Café/"])
def test_other_spellings_reach_the_same_document(owner, spelling):
    owner.write("/Guides/Café", "Text")
    assert owner.get(f"/api/documents/{quote(spelling)}").json()["path"] == "/Guides/Café"


def test_markdown_can_be_sent_as_it_is(owner):
    text = "\ufeff---\r\ntags: [db]\r\n---\r\n# Đà ✓\r\n"
    owner.generic("PUT", f"{PLAN}?source=upload", text.encode(), "text/markdown; charset=utf-8")
    document = owner.get(PLAN).json()
    assert (document["content"], document["tags"], document["source"]) == (text, ["db"], "upload")


@pytest.mark.parametrize("label", ["application/x-www-form-urlencoded", "text/plain", "multipart/form-data"])
def test_json_is_read_whatever_it_is_labelled(owner, label):
    assert owner.generic("PUT", PLAN, '{"content": "a=b&c"}', label).status_code == 201


def test_a_long_document_is_never_cut(owner):
    owner.write("/plans/launch", "word " * 60_000)
    assert len(owner.get(PLAN).json()["content"]) == 300_000


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"content": "x"', "line 1, column 16"),
        (b'["content"]', "JSON object"),
        (b'{"content": "caf\xe9"}', "UTF-8"),
        (b'{"content": "\\ud800"}', "content"),
        (b'{"content": "x", "\\ud800": 1}', "argument"),
        (b'{"content": "x", "metadata": {"a": NaN}}', "NaN"),
        (b'{"content": "x", "metadata": {"a": 1e999}}', "metadata"),
        (b'{"content": "x", "expectedVersion": ' + b"9" * 5000 + b"}", "too long"),
        (b"[" * 100_000, "nested"),
        (b'{"content": ' + b"[" * 200 + b"]" * 200 + b"}", "levels"),
        (b'{"contents": "x"}', "Did you mean `content`?"),
        (b'{"content": "x", "path": "/elsewhere"}', "given twice"),
        (b"", "`content` is required"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_told_what_is_wrong_and_changes_nothing(owner, body, cause):
    response = owner.generic("PUT", PLAN, body, "application/json")
    assert error_of(response) == (400, "INVALID_ARGUMENT")
    assert cause in response.json()["error"]["message"]
    assert owner.listed() == []


@pytest.mark.parametrize(
    ("method", "url", "error"),
    [
        ("GET", "/api", (404, "NOT_FOUND")),
        ("GET", "/api/document", (404, "NOT_FOUND")),
        ("DELETE", "/api/documents", (405, "INVALID_ARGUMENT")),
        ("BREW", PLAN, (405, "INVALID_ARGUMENT")),
        ("GET", "/api/documents/../outside", (400, "INVALID_PATH")),
        ("GET", "/api/search?q=+", (400, "INVALID_QUERY")),
        ("GET", "/api/search?q=caf%E9", (400, "INVALID_ARGUMENT")),
        ("GET", "/api/documents?limit=1&limit=2", (400, "INVALID_ARGUMENT")),
        ("GET", "/api/documents?metadata={", (400, "INVALID_ARGUMENT")),
        ("GET", "/api/documents?format=api", (400, "INVALID_ARGUMENT")),
        ("GET", "/api/documents?" + "tags=a&" * 2000, (400, "INVALID_ARGUMENT")),
    ],
    ids=lambda value: str(value)[:40],
)
def test_every_error_is_json_even_for_a_browser(owner, method, url, error):
    assert error_of(owner.generic(method, url, HTTP_ACCEPT="text/html")) == error


def test_the_body_may_repeat_the_path(owner):
    assert owner.put(PLAN, {"path": "/Plans/launch.md", "content": "Text"}).status_code == 201


def test_a_stale_or_oversized_write_has_its_own_status(owner):
    owner.write("/plans/launch", "Text")
    assert error_of(owner.put(PLAN, {"content": "New", "expectedVersion": 0})) == (409, "CONFLICT")
    assert error_of(owner.put(PLAN, {"content": "x" * (MAX_DOCUMENT_BYTES + 1)})) == (413, "TOO_LARGE")


def test_a_crash_names_the_request_id_and_nothing_else(owner, monkeypatch):
    def crash(*arguments):
        raise RuntimeError("something private")

    monkeypatch.setattr(views, "run", crash)
    response = owner.get(PLAN)
    assert error_of(response) == (500, "INTERNAL_ERROR")
    error = response.json()["error"]
    assert error["requestId"] in error["message"]
    assert "private" not in json.dumps(error)


def test_an_outsider_cannot_tell_that_a_document_exists(owner, outsider):
    before = outsider.get(PLAN).json()
    owner.write("/plans/launch", "Ship on Friday")
    assert outsider.get(PLAN).json() == before


def test_a_read_only_token_cannot_write(owner):
    reader = Agent(owner.access.space, "reader", read_only=True)
    assert error_of(reader.put(PLAN, {"content": "Text"})) == (403, "FORBIDDEN")


@pytest.mark.parametrize("scheme", ["Bearer", "Token", "bearer "])
def test_a_token_comes_under_either_scheme_and_needs_no_csrf_token(owner, scheme):
    agent = Client(enforce_csrf_checks=True, headers={"Authorization": f"{scheme} {owner.token}"})
    response = agent.put(PLAN, {"content": "Text"}, content_type="application/json")
    assert response.status_code == 201
    assert not response.cookies


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer mem_0", "Basic {token}", "{token}", "Bearer é"])
def test_anything_else_is_unauthorized(owner, client, header):
    response = client.get("/api/tags", headers={"Authorization": header.format(token=owner.token)})
    assert error_of(response) == (401, "UNAUTHORIZED")


def test_a_revoked_token_stops_at_once(owner):
    assert owner.get("/api/tags").status_code == 200
    revoke_token(owner.access.space, name="owner")
    assert owner.get("/api/tags").status_code == 401


def test_only_health_and_the_reference_are_open_to_anyone_and_a_login_is_no_token(admin_client):
    statuses = {
        route.url: admin_client.generic(route.method, PLACEHOLDER.sub("x", route.url)).status_code
        for route in ROUTES
    }
    open_routes = {url for url, status in statuses.items() if status != 401}
    assert open_routes - {"/api/ai/health"} == {"/api/health", "/api/schema", "/api/docs"}


def test_a_read_costs_one_query_more_than_its_operation(owner, django_assert_num_queries):
    owner.write("/plans/launch", "Text")
    owner.get(PLAN)
    with CaptureQueriesContext(connection) as alone:
        owner.read("/plans/launch")
    with django_assert_num_queries(len(alone) + 1):
        owner.get(PLAN)


def test_a_token_past_its_limit_is_told_when_to_come_back(owner, teammate, configure):
    configure(rate_limit=2)
    assert [owner.get("/api/tags").status_code for _ in range(2)] == [200, 200]
    refused = owner.put(PLAN, {"content": "Text"})
    assert error_of(refused) == (429, "RATE_LIMITED")
    assert 1 <= int(refused["Retry-After"]) <= 60
    assert (refused["X-RateLimit-Limit"], refused["X-RateLimit-Remaining"]) == ("2", "0")
    assert paths(teammate.get("/api/documents")) == []


def test_rest_and_mcp_share_one_limit_across_workers(start_server):
    server = start_server(workers=2, MEMORY_RATE_LIMIT="10", MEMORY_API_KEY="key")
    agent = server.client("key", headers={"Connection": "close", "Accept": "application/json"})
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    responses = [
        response for _ in range(6) for response in (agent.get("/api/tags"), agent.post("/mcp", json=ping))
    ]
    assert [response.status_code for response in responses] == [200] * 10 + [429] * 2
    assert [int(response.headers["X-RateLimit-Remaining"]) for response in responses[:10]] == [
        *range(9, -1, -1)
    ]
    assert "Retry-After" in responses[-1].headers


def test_a_query_that_is_too_long_for_an_address_can_be_posted(owner):
    owner.put(PLAN, {"content": "星期五发布"})
    query = ("星期五发布" * 2000)[:9999]
    assert paths(owner.post("/api/search", {"q": query, "limit": 1}), "results") == ["/plans/launch"]
