"""Off the straight path, in real Chromium: a second tab, Back, a double click and a server that is down."""

from playwright.sync_api import expect

from tests.memory_site.web.test_browser import expect_notice, press, read, write
from tests.support.browser import Tab


def test_a_tab_stays_in_its_space_when_another_tab_leaves_it(tab):
    write(tab, "/plan", "A zeppelin")
    page = tab.page
    page.goto("/search")
    tab.context.new_page().goto("/s/default")
    page.get_by_role("searchbox").fill("zeppelin")
    page.get_by_role("main").get_by_role("link", name="plan").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Content").fill("Two zeppelins")
    press(tab, "Save")
    expect_notice(tab, "Saved as version 2")
    assert read(tab, "/plan")["content"] == "Two zeppelins"


def test_a_double_click_makes_one_token_and_a_double_enter_one_space(tab):
    page = tab.page
    page.goto("/settings")
    page.get_by_label("Name", exact=True).fill("cursor")
    page.get_by_role("button", name="Create token").dblclick()
    expect(page.locator("#secret")).to_be_visible()
    expect(page.get_by_role("row", name="cursor")).to_have_count(1)
    expect(page.get_by_role("alert")).to_have_count(0)

    page.goto("/settings/spaces")
    name = tab.at().rpartition("/")[2] + "-2"
    field = page.locator("form", has_text="Create space").get_by_label("Name")
    field.fill(name)
    field.evaluate("field => { field.form.requestSubmit(); field.form.requestSubmit(); }")
    page.wait_for_url(f"/s/{name}")


def test_back_shows_the_list_as_it_is_now_and_puts_no_tick_on_another_row(tab):
    write(tab, "/b", "Text")
    page = tab.page
    page.goto("/documents?sort=path")
    page.get_by_label("Choose /b").check()
    page.goto("/tags")
    write(tab, "/a", "Text")
    page.go_back()
    expect(page.get_by_label("Choose /a")).not_to_be_checked()


def test_a_server_that_is_down_and_a_stale_form_lose_nothing_that_was_typed(tab):
    write(tab, "/plan", "Ship")
    page = tab.page
    page.goto("/documents/plan")
    page.wait_for_load_state("networkidle")
    tab.context.set_offline(True)
    page.keyboard.press("Control+k")
    expect(page.locator("#palette").get_by_role("alert")).to_contain_text("cannot be reached")
    page.keyboard.press("Escape")
    page.get_by_label("More").click()
    press(tab, "Move or rename…")
    dialog = page.get_by_role("dialog", name="Move")
    dialog.get_by_label("New path").fill("/done/plan")
    press(tab, "Move")
    expect(dialog.get_by_role("alert")).to_contain_text("cannot be reached")

    tab.context.set_offline(False)
    tab.api.delete("/api/documents/plan").raise_for_status()
    press(tab, "Move")
    expect(dialog.get_by_role("alert")).to_contain_text("trash")
    expect(dialog.get_by_label("New path")).to_have_value("/done/plan")
    tab.problems.clear()  # The console reports each failed request.


def test_the_home_page_leaves_its_welcome_and_goes_on_refreshing_around_the_focus(tab):
    page = tab.page
    page.goto("/")
    expect(page.get_by_role("heading", name="Connect your first agent")).to_be_visible()
    write(tab, "/first", "Text")
    expect(page.locator(".tree")).to_contain_text("first", timeout=15_000)
    expect(page.get_by_role("heading", name="Connect your first agent")).to_have_count(0)

    link = page.locator("#feed").get_by_role("link", name="first", exact=True)
    link.focus()
    write(tab, "/second", "Text")
    expect(page.locator("#feed")).to_contain_text("second", timeout=15_000)
    expect(link).to_be_focused()

    page.get_by_role("button", name="Undo: second").hover()
    write(tab, "/third", "Text")
    expect(page.locator("#notices")).to_contain_text("newer changes", timeout=15_000)
    expect(page.locator("#feed")).not_to_contain_text("third")


def test_the_first_page_is_already_in_the_browsers_time_zone(chromium, server, owner_session):
    tab = Tab(chromium, server.url, cookies=dict(owner_session.cookies), timezone_id="Asia/Kolkata")
    tab.page.goto("/undo")
    expect(tab.page.locator("#times")).to_contain_text("time zone Asia/")
    tab.close()
