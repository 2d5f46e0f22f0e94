"""The current task in a real browser."""

from playwright.sync_api import expect


def test_on_a_phone_the_task_comes_before_the_changes(tab):
    tab.api.patch("/api/task", json={"activeTask": "Ship the tide tables"})
    for number in range(15):
        tab.api.put(f"/api/documents/note-{number}", json={"content": "Text"})
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.goto(tab.at("/"))
    expect(tab.page.locator(".panels").get_by_text("Ship the tide tables")).to_be_in_viewport()
