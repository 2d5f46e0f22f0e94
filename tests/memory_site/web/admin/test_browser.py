"""The admin in Chromium."""

import secrets

import pytest
from playwright.sync_api import expect

from base.limits import MAX_REQUEST_BYTES


@pytest.fixture
def name(tab):
    """The name of a document, which is too long for a phone and has no place to break."""
    name = secrets.token_hex(60)
    tab.api.put(f"/api/documents/{name}", json={"content": "Ship on Friday\n"}).raise_for_status()
    tab.page.goto(f"/admin/documents/document/?q={name}")
    return name


def test_a_double_click_back_and_a_server_that_is_down_lose_nothing(tab, name):
    page = tab.page
    page.get_by_role("link", name=name).click()
    page.get_by_label("Content").fill("Ship on Monday\n")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.get_by_role("status")).to_contain_text("Saved /")
    tab.api.put(f"/api/documents/{name}", json={"content": "By an agent\n"}).raise_for_status()
    page.go_back()
    page.get_by_label("Title").fill("Plan")
    tab.context.set_offline(True)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#notices")).to_contain_text("cannot be reached")
    tab.problems.clear()  # The console reports the failed request.
    tab.context.set_offline(False)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#result_list")).to_be_visible()
    stored = tab.api.get(f"/api/documents/{name}").json()
    assert (stored["version"], stored["title"], stored["content"]) == (4, "Plan", "By an agent\n")


@pytest.mark.parametrize(("width", "scheme"), [(375, "dark"), (1280, "light")])
def test_each_sort_of_page_fits_and_is_accessible(tab, name, width, scheme):
    page = tab.page
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)

    def check():
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
        tab.check_accessibility()

    def go(role, words):
        with page.expect_navigation():
            page.get_by_role(role, name=words).first.click()

    go("link", name)
    tab.api.put(f"/api/documents/{name}", json={"content": "Ship on Sunday\n"}).raise_for_status()
    page.get_by_label("Content").fill("Ship on Monday\n")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was saved")
    check()
    tab.problems[:] = [one for one in tab.problems if "status of 400" not in one]
    page.once("dialog", lambda asking: asking.accept())  # The text is not saved.
    go("button", "Move to the trash")
    check()  # The list, with a notice and its Undo.
    go("link", f"/{name}")
    go("link", "Destroy for good")
    check()
    page.go_back()
    go("link", "History")
    check()
    go("link", "Version 2")
    check()
    go("link", "Home")
    check()


def test_an_attachment_larger_than_other_requests_is_taken(tab):
    tab.page.goto("/admin/attachments/attachment/add/")
    tab.page.get_by_label("Space", exact=True).select_option(index=tab.page.locator("option").count() - 1)
    tab.page.get_by_label("Path").fill("/large.bin")
    file = {
        "name": "large.bin",
        "mimeType": "application/octet-stream",
        "buffer": bytes(MAX_REQUEST_BYTES + 1),
    }
    tab.page.get_by_label("File").set_input_files(file)
    tab.page.get_by_role("button", name="Save", exact=True).click()
    expect(tab.page.get_by_role("status")).to_have_text("Added /large.bin.", timeout=60_000)
