"""Sessions in a real browser."""

from playwright.sync_api import expect

from tests.support.sessions import transcript


def test_a_match_deep_in_a_long_reply_is_opened_and_its_session_is_deleted_and_forgotten(tab):
    said = ["Go on", "Filler.\n\n" * 80 + "The zeppelin is late.\n\n▸ Read: a\n▸ Bash: b\n✗ No rule"]
    tab.api.post("/api/transcripts", json={"sessions": [transcript("a/b #1", *["Hello", "Hi"] * 30, *said)]})
    page = tab.page
    page.goto("/sessions")
    tab.check_accessibility()
    page.get_by_label("Search the sessions").fill("zeppelin")
    page.keyboard.press("Enter")
    page.locator(".results .row-title").click()
    expect(page.locator(".wanted mark")).to_be_in_viewport()
    tab.check_accessibility()

    page.get_by_label("More").click()
    page.get_by_role("button", name="Delete", exact=True).dblclick()
    page.get_by_role("button", name="Undo").click()
    page.locator(".sessions .row-title").click()
    page.get_by_label("More").click()
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Forget for good").dblclick()
    expect(page.get_by_text("Forgot 1 session.")).to_be_visible()
    expect(page.get_by_text("No sessions yet")).to_be_visible()


def test_two_turns_are_deleted_in_a_row_and_the_last_comes_back(tab):
    tab.api.post("/api/transcripts", json={"sessions": [transcript("s", "Zero", "One", "Two", "Three")]})
    page = tab.page
    page.goto(tab.at("/session?id=s"))
    for number, left in ((2, ["Zero", "One", "Three"]), (1, ["Zero", "Three"])):
        page.get_by_label(f"Delete turn {number}").click()
        expect(page.locator(".turn .prose")).to_have_text(left)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".turn .prose")).to_have_text(["Zero", "One", "Three"])
