"""A connection's default project, over stdio and over HTTP."""

import json
import os
import subprocess

import pytest
from mcp_types import INTERNAL_ERROR, ErrorData, ListRootsResult, Root

from tests.support.installation import MEMORY

PROJECTS = ("shop", "blog", "café")


@pytest.fixture(scope="module")
def token(server):
    server.installation.run("space", "create", "defaults")
    token = server.token("agent", "--space", "defaults")
    for folder in ("", *(f"/projects/{name}" for name in PROJECTS)):
        server.client(token).put(f"/api/documents{folder}/db", json={"content": "The database"})
    return token


@pytest.fixture
def checkouts(repositories):
    return {name: repositories.create(f"my {name}", f"git@example.com:acme/{name}") for name in PROJECTS}


@pytest.fixture
def environment(server, token, repositories):
    own = server.installation.environment.items()
    return os.environ | {name: value for name, value in own if name.startswith(("MEMORY_", "TURSO_"))}


@pytest.fixture
def start(mcp_client, environment):
    def start(project, folder, **options):
        words = [*MEMORY, "mcp", "--space", "defaults", "--project", project]
        return mcp_client.program(words, environment, folder, **options)

    return start


def projects_in(reply):
    assert "/db" in [result["path"] for result in reply["results"]]
    return {result.get("project") for result in reply["results"]} - {None}


def seen_by(client, **arguments):
    return projects_in(client.call("memory_search", query="database", **arguments))


def test_a_named_project_is_the_default_and_an_argument_overrules_it(start, checkouts):
    client = start("Shop", checkouts["blog"])
    assert seen_by(client) == {"shop"}
    assert seen_by(client, project="blog") == {"blog"}
    assert seen_by(client, project="*") == set(PROJECTS)


@pytest.mark.filterwarnings("ignore:The roots capability is deprecated")
def test_auto_follows_the_clients_roots_and_else_the_working_folder(start, checkouts, repositories):
    async def list_roots(context):
        return answers.pop(0)

    def roots(*folders):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in folders])

    answers = [roots(checkouts["café"], checkouts["blog"]), roots(), roots(repositories.home)]
    answers.append(ErrorData(code=INTERNAL_ERROR, message="No"))
    client = start("auto", checkouts["shop"], mode="legacy", list_roots_callback=list_roots)
    for expected in ({"café"}, {"shop"}, set(PROJECTS), {"shop"}):
        assert seen_by(client) == seen_by(client) == expected
        client.ask("send_roots_list_changed")


def test_auto_uses_the_working_folder_in_a_protocol_without_roots(start, checkouts, repositories):
    assert seen_by(start("auto", repositories.worktree(checkouts["blog"], "tree"))) == {"blog"}


def test_a_client_that_never_gives_its_roots_is_answered_in_order(environment, checkouts):
    opening = {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}}
    search = {"name": "memory_search", "arguments": {"query": "database"}}
    messages = [
        {"id": 0, "method": "initialize", "params": opening | {"clientInfo": {"name": "a", "version": "1"}}},
        {"method": "notifications/initialized"},
        *({"id": number, "method": "tools/call", "params": search} for number in (1, 2, 3)),
    ]
    printed = subprocess.check_output(
        [*MEMORY, "mcp", "--space", "defaults", "--project", "auto"],
        input="".join(json.dumps({"jsonrpc": "2.0"} | one) + "\n" for one in messages).encode(),
        env=environment,
        cwd=checkouts["shop"],
    )
    received = [json.loads(line) for line in printed.splitlines()[1:]]
    assert received[0]["method"] == "roots/list"
    replies = [(one["id"], projects_in(one["result"]["structuredContent"])) for one in received[-3:]]
    assert replies == [(number, {"shop"}) for number in (1, 2, 3)]


def test_a_name_that_no_project_can_have_stops_the_start(server):
    done = server.installation.attempt("mcp", "--project", "a/b")
    assert (done.returncode, "cannot name a project" in done.stderr) == (1, True)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_header_is_the_default_for_mcp(mcp_client, server, token, mode):
    client = mcp_client.http(f"{server.url}/mcp", token, {"X-Memory-Project": "shop"}, mode=mode)
    assert (seen_by(client), seen_by(client, project="blog")) == ({"shop"}, {"blog"})


def test_the_header_also_reaches_a_call_that_the_sdk_answers(server, token):
    # A content type with a parameter does not count as a plain call.
    headers = {"X-Memory-Project": "blog", "Content-Type": "application/json; charset=utf-8"}
    params = {"name": "memory_search", "arguments": {"query": "database"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    reply = server.client(token, headers=headers).post("/mcp", content=json.dumps(call)).json()
    assert projects_in(reply["result"]["structuredContent"]) == {"blog"}


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Shop", {"shop"}), ("caf%C3%A9", {"café"}), ("café".encode(), {"café"}), ("*", set(PROJECTS))],
)
def test_the_header_is_the_default_for_rest(server, token, header, expected):
    client = server.client(token, headers={"X-Memory-Project": header})
    assert projects_in(client.get("/api/search?q=database").json()) == expected
    assert projects_in(client.get("/api/search?q=database&project=blog").json()) == {"blog"}


@pytest.mark.parametrize("header", ["a/b", "%ff", "a%00", "x" * 1000], ids=lambda header: header[:4])
def test_a_header_that_names_no_project_is_refused(server, token, header):
    response = server.client(token, headers={"X-Memory-Project": header}).get("/api/search?q=database")
    assert response.status_code == 400
    assert "X-Memory-Project" in response.json()["error"]["message"]


def test_a_default_follows_a_merge(owner):
    owner.write("/db", "The database")
    owner.write("/projects/old/db", "The database")
    owner.call("merge_projects", old="old", new="new")
    reply = owner.get("/api/search?q=database", headers={"X-Memory-Project": "old"}).json()
    assert projects_in(reply) == {"new"}
