"""Undo in real Chromium."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browser import Tab


def write(tab, path, content):
    tab.api.post("/api/documents", json={"path": path, "content": content}).raise_for_status()


def paths(tab):
    return sorted(one["path"] for one in tab.api.get("/api/documents").json()["documents"])


def test_an_undo_does_no_more_than_its_preview_showed_though_the_agent_writes_on(tab):
    page = tab.page
    for name in ("shown", "unticked", "rewritten"):
        write(tab, f"/{name}", "Text")
    page.goto("/undo?actor=agent")
    page.get_by_label("Undo unticked").uncheck()
    expect(page.get_by_text("2 chosen")).to_be_visible()
    tab.check_accessibility()
    write(tab, "/later", "Text")
    write(tab, "/rewritten", "Text\n\nMore")
    page.get_by_role("button", name="Undo these changes").dblclick()
    expect(page.locator("#notices")).to_contain_text("Took back the changes to 1 item.")
    expect(page.locator("#notices")).to_contain_text("/rewritten stays: agent changed it in the meantime")
    assert paths(tab) == ["/later", "/rewritten", "/unticked"]


def test_a_double_click_on_a_rows_undo_takes_back_that_change_alone(tab):
    page = tab.page
    write(tab, "/first", "Text")
    page.goto("/")
    write(tab, "/second", "Text")
    page.get_by_role("button", name="Undo: second").dblclick(delay=100)
    expect(page.locator("#feed li").first).to_contain_text("Deleted in an undo by user:owner")
    assert paths(tab) == ["/first"]


def test_times_are_shown_and_read_in_the_browsers_zone(tab, chromium, server):
    write(tab, "/plan", "Text")
    cookies = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies()}
    tokyo = Tab(chromium, server.url, cookies=cookies, timezone_id="Asia/Tokyo")
    page = tokyo.page
    page.goto("/undo?actor=agent&since=2020-03-01T00:00:00Z")
    expect(page.get_by_text("Times are in the time zone Asia/Tokyo")).to_be_visible()
    expect(page.get_by_label("Since")).to_have_value("2020-03-01 09:00:00")
    for minutes, heading in ((-5, "Would be taken back (1)"), (5, "There is nothing to take back")):
        moment = datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(minutes=minutes)
        page.get_by_label("Since").fill(f"{moment:%Y-%m-%d %H:%M}")
        page.get_by_role("button", name="Preview").click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    tokyo.close()


def test_a_project_is_renamed_in_its_dialog_and_the_notice_undoes_it(tab):
    page = tab.page
    write(tab, "/projects/shop/plan", "Text")
    page.goto("/projects/shop")
    tab.check_accessibility()
    page.get_by_role("button", name="Rename or merge").click()
    page.get_by_label("New name").fill("Store")
    page.get_by_role("button", name="Move everything").dblclick()
    expect(page).to_have_url(tab.at("/projects/store"))
    assert paths(tab) == ["/projects/store/plan"]
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page).to_have_url(tab.at("/projects"))
    expect(page.locator("main .row-title")).to_have_text(["shop"])
