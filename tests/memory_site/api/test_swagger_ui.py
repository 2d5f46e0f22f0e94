"""The page /api/docs in real Chromium. A console error or a CSP violation fails any of these."""

from contextlib import closing

from playwright.sync_api import expect

from memory_site.api.routes import ROUTES
from tests.support.browser import Tab


def test_the_page_shows_every_route_with_its_reply_and_asks_no_other_site(chromium, server):
    with closing(Tab(chromium, server.url)) as tab:
        page, asked = tab.page, []
        page.on("request", lambda request: asked.append(request.url))
        page.goto("/api/docs")
        expect(page.locator(".opblock")).to_have_count(len(ROUTES), timeout=30_000)
        methods = page.locator(".opblock-summary-method").all_inner_texts()
        urls = page.locator(".opblock-summary-path").evaluate_all("all => all.map(one => one.dataset.path)")
        assert set(zip(methods, urls, strict=True)) == {(route.method, route.url) for route in ROUTES}

        listing = page.locator("#operations-documents-get_documents")
        listing.locator(".opblock-summary-control").click()
        expect(listing).to_contain_text("updatedAt", timeout=30_000)
        assert [url for url in asked if not url.startswith(server.url)] == []


def test_a_person_with_a_token_can_try_a_path_with_slashes_at_any_address(chromium, start_server):
    server = start_server(MEMORY_API_KEY="key-for-swagger-ui", MEMORY_PUBLIC_URL="http://localhost:1")
    agent = server.client("key-for-swagger-ui")
    agent.put("/api/documents/shop/db/choice", json={"content": "We chose SQLite."}).raise_for_status()
    with closing(Tab(chromium, server.url)) as tab:
        page = tab.page
        page.goto("/api/docs")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill("key-for-swagger-ui")
        page.get_by_role("button", name="Apply credentials").click()
        page.locator(".modal-ux .btn-done").click()

        reading = page.locator("#operations-documents-get_documents_path")
        reading.locator(".opblock-summary-control").click()
        expect(reading).to_contain_text("entry:<id>", timeout=30_000)
        reading.get_by_role("button", name="Try it out").click()
        reading.get_by_placeholder("path").fill("/shop/db/choice")
        reading.get_by_role("button", name="Execute").click()
        expect(reading.locator(".live-responses-table")).to_contain_text("We chose SQLite.", timeout=30_000)
