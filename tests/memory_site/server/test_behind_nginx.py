"""A server whose only setting for the proxy is MEMORY_PUBLIC_URL, used through nginx with TLS."""

import re

import pytest

from tests.support.browser import Tab, open_chromium
from tests.support.mcp_oauth import OAuthClient
from tests.support.nginx import HOST, Nginx

pytestmark = pytest.mark.engine("sqlite")

PASSWORD = "a password of some length"


@pytest.fixture
def proxy(tmp_path, start_server):
    nginx = Nginx(tmp_path)
    nginx.server = start_server(MEMORY_PUBLIC_URL=nginx.url)
    with nginx.in_front_of(nginx.server):
        yield nginx


@pytest.fixture
def tab(proxy):
    with open_chromium(f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server") as chromium:
        opened = Tab(chromium, proxy.url, ignore_https_errors=True)
        yield opened
        opened.close()


def test_setup_the_editor_login_oauth_and_mcp_all_work(proxy, tab, mcp_client):
    page = tab.page
    page.goto(re.search(rf"{proxy.url}/setup/\S+", proxy.server.output)[0])
    for field in ("password", "again"):
        page.fill(f"[name={field}]", PASSWORD)
    page.get_by_role("button", name="Start").click()
    assert f"{proxy.url}/mcp" in page.inner_text("#entry-claude-code")
    assert {cookie["secure"] for cookie in tab.context.cookies()} == {True}

    page.goto(f"http://{HOST}:{proxy.plain_port}/new")
    assert page.url == f"{proxy.url}/s/default/new"
    page.fill("[name=path]", "/plans/Đà 100%")
    page.fill("[name=content]", "Ship on Friday")
    page.click("#save")
    page.wait_for_url(f"{proxy.url}/s/default/documents/plans/*")
    cited = page.url

    tab.context.clear_cookies()
    client = OAuthClient(mcp_client, f"{proxy.url}/mcp/chatgpt", transport=proxy.transport)
    with client.connecting() as address:
        page.goto(address)
        page.fill("[name=password]", PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(f"{proxy.url}/oauth/authorize?*")
        tab.check_accessibility()
        page.get_by_role("button", name="Allow").click()
    [found] = client.mcp.call("search", query="Friday")["results"]
    assert found["url"] == cited
    assert client.mcp.call("fetch", id=found["id"])["text"] == "Ship on Friday"

    response = page.goto("/settings/apps")
    assert "max-age" in response.headers["strict-transport-security"]
    assert "oauth:Official" in page.inner_text("table")
    tab.check_accessibility()

    async def write_with_a_fixed_token():
        async with client.http(headers={"Authorization": f"Bearer {proxy.server.token('script')}"}) as http:
            note = {"path": "/large", "content": " " * 1_100_000 + "More than nginx takes by default."}
            return await http.post(f"{proxy.url}/api/documents", json=note)

    assert mcp_client.wait(write_with_a_fixed_token).status_code == 201
