"""The settings in a real browser."""

from playwright.sync_api import expect

LONG = "w" * 60


def test_a_space_is_renamed_and_deleted_on_a_phone_with_long_names(tab):
    page = tab.page
    page.set_viewport_size({"width": 375, "height": 700})

    def check():
        assert page.evaluate(
            """[document.documentElement, ...document.querySelectorAll("#content .scroller, dialog[open]")]
               .every((one) => one.scrollWidth <= one.clientWidth)"""
        ), page.url

    def submit(button, field, text):
        page.get_by_label(field, exact=True).fill(text)
        page.get_by_role("button", name=button, exact=True).click()

    page.goto(tab.at("/settings"))
    submit("Create token", "Name", LONG * 2)
    expect(page.locator("#secret")).to_be_visible()
    check()

    page.goto(tab.at("/settings/spaces"))
    page.get_by_role("button", name="Rename…").click()
    submit("Rename", "New name", "Default")
    expect(page.locator("dialog[open]")).to_contain_text("The space default exists already.")
    submit("Rename", "New name", LONG)
    page.wait_for_url(f"**/s/{LONG}/settings/spaces")
    for section in ("health", "import", "members", "apps", "redact", "spaces"):
        page.goto(f"/s/{LONG}/settings/{section}")
        check()

    page.get_by_role("button", name="Delete…").click()
    expect(page.locator("dialog[open]")).to_contain_text("It holds 2 tokens")
    submit("Delete for good", f"Type {LONG} to confirm", "another name")
    expect(page.locator("dialog[open]")).to_contain_text("Nothing was deleted.")
    check()
    tab.check_accessibility()
    assert tab.api.get("/api/index").status_code == 200
    submit("Delete for good", f"Type {LONG} to confirm", LONG)
    page.wait_for_url("**/s/default/settings/spaces")
    assert tab.api.get("/api/index").status_code == 401
    tab.problems[:] = [line for line in tab.problems if "400" not in line and "409" not in line]
