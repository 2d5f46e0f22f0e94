import pytest
from django.http import HttpResponse

APP = "https://app.example.org"
PREFLIGHT = {
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "mcp-protocol-version, x-memory-project",
}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.mark.parametrize("path", ["/", "/mcp", "/api/health", "/static/api/docs.css"])
@pytest.mark.parametrize("host", ["rebound.example.org", "localhost.example.org:8000", "a b", ""])
def test_an_unlisted_host_is_told_the_setting(site, path, host):
    response = site.request("GET", path, headers={"Host": host})
    assert response.status_code == 403
    assert "MEMORY_ALLOWED_HOSTS" in response.json()["error"]["message"]
    assert "MEMORY_PUBLIC_URL" in response.json()["error"]["message"]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000"])
def test_this_machine_is_always_a_listed_host(site, host):
    site.page("", lambda request: HttpResponse())
    assert site.request("GET", "/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("origin", [APP, "null", "http://localhost:3000"])
def test_a_page_from_elsewhere_cannot_call_mcp(site, origin):
    response = site.request("POST", "/mcp", headers={"Origin": origin}, json=LIST_TOOLS)
    assert response.status_code == 403
    assert "MEMORY_CORS_ORIGINS" in response.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/mcp", "/api/documents"])
@pytest.mark.parametrize("listed", [APP, "*"])
def test_a_listed_origin_passes_the_preflight_without_a_token(site, configure, path, listed):
    configure(cors_origins=[listed])
    response = site.request("OPTIONS", path, headers={"Origin": APP} | PREFLIGHT)
    assert response.status_code == 204
    assert response.headers["Access-Control-Allow-Origin"] == APP
    assert response.headers["Access-Control-Allow-Headers"] == "mcp-protocol-version, x-memory-project"
    assert "Access-Control-Allow-Credentials" not in response.headers


def test_an_unlisted_origin_fails_the_preflight(site, configure):
    configure(cors_origins=["https://other.example.org"])
    response = site.request("OPTIONS", "/api/documents", headers={"Origin": APP} | PREFLIGHT)
    assert response.status_code == 403
    assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize("path", ["/mcp", "/api/documents"])
def test_a_listed_origin_can_read_a_refusal(site, configure, path):
    configure(cors_origins=[APP])
    response = site.request("POST", path, headers={"Origin": APP})
    assert response.status_code == 401
    assert response.headers["Access-Control-Allow-Origin"] == APP
    assert "WWW-Authenticate" in response.headers["Access-Control-Expose-Headers"]


def test_no_origin_is_let_in_to_the_pages(site, configure):
    configure(cors_origins=["*"])
    site.page("", lambda request: HttpResponse())
    assert "Access-Control-Allow-Origin" not in site.request("GET", "/", headers={"Origin": APP}).headers


def test_behind_a_tls_proxy_the_public_address_is_the_only_setting(start_server):
    public = "https://memory.example.org"
    server = start_server(MEMORY_PUBLIC_URL=public, MEMORY_API_KEY="key")
    assert public in server.output
    passing_host = {"Host": "memory.example.org"}
    naming_scheme = {"X-Forwarded-Proto": "https"}
    for forwarded in (passing_host, naming_scheme, {}):
        agent = server.client("key", headers=forwarded | {"Origin": public, "Accept": "application/json"})
        assert agent.post("/mcp", json=LIST_TOOLS).json()["result"]["tools"]
        assert agent.get("/api/schema").json()["servers"] == [{"url": public}]
        static_file = agent.get("/static/api/docs.css")
        assert static_file.status_code == 200
        assert ("Strict-Transport-Security" in static_file.headers) == bool(forwarded)
