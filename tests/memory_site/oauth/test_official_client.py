"""The official client's own OAuth flow, against a real server with two workers."""

import re
import secrets
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp.client.oauth import AuthorizationRequiredError

from tests.support.mcp_oauth import OAuthClient


@pytest.fixture
def browser(owner_session):
    """The owner's, looking at a new space."""
    owner_session.post("/settings/spaces", data={"name": f"oauth-{secrets.token_hex(4)}"})
    return owner_session


@pytest.fixture
def connect(server, mcp_client, browser):
    def connected(path="/mcp", rights="write"):
        client = OAuthClient(mcp_client, server.url + path)
        with client.connecting() as address:
            client.consent_url = httpx2.get(address, trust_env=False).headers["Location"]
            httpx2.get(allow(browser, client.consent_url, rights), trust_env=False).raise_for_status()
        return client

    return connected


def allow(browser, address, rights="write"):
    assert re.search(r"Connect <bdi>Official", browser.get(address).text)
    return browser.post(address, data={"decision": "allow", "rights": rights}).headers["Location"]


def redemption_of(client):
    request = next(seen.request for seen in client.exchanges if seen.request.url.path == "/oauth/token")
    return dict(parse_qsl(request.content.decode()))


def status_with(server, tokens, path="/mcp"):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    accept = {"Accept": "application/json, text/event-stream"}
    return server.client(tokens.access_token).post(path, json=ping, headers=accept).status_code


def test_from_the_first_401_through_consent_a_call_and_a_refresh_to_revocation(server, connect, browser):
    client = connect()
    assert [(seen.request.url.path, seen.status_code) for seen in client.exchanges[:6]] == [
        ("/mcp", 401),
        ("/.well-known/oauth-protected-resource/mcp", 200),
        ("/.well-known/oauth-authorization-server", 200),
        ("/oauth/register", 201),
        ("/oauth/token", 200),
        ("/mcp", 200),
    ]
    client.mcp.call("memory_write", path="/plan", content="Ship on Friday")

    first, second = client.ask("get_tokens"), client.ask("refresh")
    assert first.refresh_token != second.refresh_token
    assert client.mcp.call("memory_history")["changes"][0]["actor"] == "oauth:Official"
    assert client.exchanges[-1].request.headers["Authorization"] == f"Bearer {second.access_token}"

    assert browser.post("/settings/apps/disconnect", data={"name": "oauth:Official"}).status_code == 302
    assert status_with(server, second) == 401
    with pytest.raises(AuthorizationRequiredError):
        client.ask("refresh")


def test_a_toolset_can_be_granted_alone_and_the_client_can_give_it_up(server, connect):
    client = connect("/mcp/chatgpt", rights="read")
    assert client.mcp.call("search", query="anything")["results"] == []
    tokens = client.ask("get_tokens")
    assert tokens.scopes == ("read",)
    statuses = [status_with(server, tokens, path) for path in ("/mcp/chatgpt", "/mcp", "/api/documents")]
    assert statuses == [200, 401, 401]
    client.ask("delete_tokens", revoke=True)
    assert status_with(server, tokens, "/mcp/chatgpt") == 401


def test_a_reused_code_a_wrong_verifier_and_an_unregistered_redirect_are_refused(server, connect, browser):
    client = connect()
    form = redemption_of(client)

    def redeem(**changes):
        return server.client().post("/oauth/token", data=form | changes).json()

    assert redeem()["error"] == "invalid_grant"
    assert status_with(server, client.ask("get_tokens")) == 401

    code = dict(parse_qsl(urlsplit(allow(browser, client.consent_url)).query))["code"]
    assert redeem(code=code, code_verifier="w" * 43)["error"] == "invalid_grant"
    assert "access_token" in redeem(code=code)

    elsewhere = httpx2.URL(client.consent_url).copy_set_param("redirect_uri", "https://claude.ai/callback")
    refused = browser.get(elsewhere)
    assert (refused.status_code, refused.headers.get("Location")) == (400, None)
