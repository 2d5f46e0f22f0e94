import pytest

from memory_site.oauth import endpoints
from spaces import oauth_clients
from spaces.models import OAuthClient
from tests.support.oauth import CALLBACK, ORIGIN, App, register, web

pytestmark = pytest.mark.django_db

RESOURCE = "/.well-known/oauth-protected-resource"


@pytest.mark.parametrize(
    ("typed", "resource"), [("", "/mcp"), ("/mcp", "/mcp"), ("/mcp/", "/mcp/"), ("/mcp/graph", "/mcp/graph")]
)
def test_the_resource_is_the_address_that_the_user_typed(typed, resource):
    metadata = web().get(RESOURCE + typed).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (ORIGIN + resource, [ORIGIN])


@pytest.mark.parametrize("path", ["/api", "/mcp/nothing", "/mcp/project"])
def test_nothing_else_is_a_resource(path):
    assert web().get(RESOURCE + path).status_code == 404


def test_discovery_names_the_public_address_whatever_host_the_proxy_passes_on(configure):
    configure(public_url="https://memory.example.com")
    metadata = web().get("/.well-known/oauth-authorization-server").json()
    assert metadata["issuer"] == "https://memory.example.com"
    assert metadata["registration_endpoint"] == "https://memory.example.com/oauth/register"
    assert metadata["code_challenge_methods_supported"] == ["S256"]
    assert "none" in metadata["token_endpoint_auth_methods_supported"]


@pytest.mark.parametrize(
    "uri",
    [
        "https://chatgpt.com/connector_platform_oauth_redirect",
        "http://localhost/callback",
        "http://[::1]:5000/callback",
        "cursor://anysphere.cursor-mcp/oauth/callback",
        "com.example.app:/callback",
    ],
)
def test_the_callbacks_of_real_clients_work(person, uri):
    app = App(redirect_uris=[uri], logo_uri="https://example.com/logo.png")
    assert app.ask(person).headers["Location"].startswith(f"{uri}?code=")


@pytest.mark.parametrize(
    "uris",
    [
        [],
        [CALLBACK] * 11,
        ["http://example.com/callback"],
        ["http://localhost.example.com/callback"],
        ["https://claude.ai@example.com/"],
        ["https://example.com\\.claude.ai/"],
        ["https://clаude.ai/"],
        ["https://example.com/#fragment"],
        ["https://example.com:port/"],
        ["https://example.com/" + "a" * 1000],
        ["https:///callback"],
        ["javascript:alert(1)"],
        ["/callback"],
    ],
)
def test_an_unsafe_callback_is_refused(uris):
    answer = register(redirect_uris=uris)
    assert (answer.status_code, answer.json()["error"]) == (400, "invalid_redirect_uri")
    assert not OAuthClient.objects.exists()


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{", b"\xff", b"[" * 9000, b'{"redirect_uris": "a"}', b'{"redirect_uris": [1]}']
)
def test_malformed_metadata_is_refused(body):
    answer = web().post("/oauth/register", body, content_type="application/json")
    assert (answer.status_code, answer.json()["error"]) == (400, "invalid_client_metadata")


@pytest.mark.parametrize(
    ("given", "shown"), [(None, "claude.ai"), (" A\x00\n\u202eB ", "A B"), ("x" * 500, "x" * 60)]
)
def test_a_name_is_made_fit_to_show(given, shown):
    assert register(client_name=given).json()["client_name"] == shown


def test_a_large_registration_is_refused():
    assert register(client_name="x" * 40_000).status_code == 413


def test_an_address_can_only_register_so_often(monkeypatch):
    monkeypatch.setattr(endpoints, "REGISTRATIONS_AN_HOUR", 2)
    answers = [register() for _ in range(3)]
    assert [answer.status_code for answer in answers] == [201, 201, 429]
    assert int(answers[-1].headers["Retry-After"]) > 0


def test_only_the_newest_unapproved_clients_are_kept(person, monkeypatch):
    monkeypatch.setattr(oauth_clients, "MAX_UNAPPROVED_CLIENTS", 2)
    approved = App()
    approved.connect(person)
    others = [App().id for _ in range(4)]
    assert set(OAuthClient.objects.values_list("client_id", flat=True)) == {approved.id, *others[-2:]}
