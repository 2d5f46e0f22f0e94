"""The editor in real Chromium, while an agent works on the same note."""

import pytest
from playwright.sync_api import expect

from tests.memory_site.web.test_browser import expect_notice, press, read, write

PLAN = "# Plan\n\nShip on Friday\n\nAsk Legal\n"


@pytest.fixture
def text(tab):
    return start_editing(tab)


def start_editing(tab):
    """Return the editor's text area on /plan, with a line typed at its end."""
    write(tab, "/plan", PLAN, tags=["ops"])
    tab.page.goto("/edit/plan")
    text = tab.page.get_by_label("Content", exact=True)
    text.fill(PLAN + "Mine\n")
    return text


def agent_adds_a_line(tab):
    write(tab, "/plan", "Theirs\n" + read(tab, "/plan")["content"])


def test_saving_again_after_back_keeps_an_agents_line(tab, text):
    press(tab, "Save")
    expect_notice(tab, "Saved as version 2")
    agent_adds_a_line(tab)
    tab.page.go_back()
    expect(text).to_have_value(f"Theirs\n{PLAN}Mine\n")
    text.press("Control+End")
    tab.page.keyboard.type("More")
    press(tab, "Save")
    expect_notice(tab, "Saved as version 4")
    assert read(tab, "/plan")["content"] == f"Theirs\n{PLAN}Mine\nMore"


@pytest.mark.parametrize("way", ["reload", "back"])
def test_an_unsaved_draft_returns_together_with_its_start(tab, text, way):
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.get_by_label("Tags").fill("ops, mine")
    agent_adds_a_line(tab)
    if way == "reload":
        tab.page.reload()
    else:
        tab.page.get_by_role("link", name="Cancel").click()
        tab.page.wait_for_url(tab.at("/documents/plan"))
        tab.page.go_back()
    expect(text).to_have_value(PLAN + "Mine\n")
    press(tab, "Save")
    expect_notice(tab, "Merged with the changes by agent")
    plan = read(tab, "/plan")
    assert (plan["content"], plan["tags"]) == (f"Theirs\n{PLAN}Mine\n", ["ops", "mine"])


def test_what_is_typed_during_a_save_stays_and_a_double_click_saves_once(tab, text):
    page, held = tab.page, []
    agent_adds_a_line(tab)
    page.route("**/edit/plan", lambda route: held.append(route), times=1)
    with page.expect_request("**/edit/plan"):
        page.get_by_role("button", name="Save").dblclick()
    text.press("Control+End")
    page.keyboard.type("More")
    held[0].continue_()
    expect_notice(tab, "not saved yet")
    expect(text).to_have_value(PLAN + "Mine\nMore")
    assert read(tab, "/plan")["version"] == 3
    page.get_by_role("button", name="Save").dblclick()
    expect_notice(tab, "Saved as version 4")
    assert read(tab, "/plan")["content"] == f"Theirs\n{PLAN}Mine\nMore"


def test_what_is_typed_while_the_next_page_loads_stays(tab):
    # Stopping the next page also stops a preview that is on its way.
    tab.page.route("**/preview", lambda route: None, times=1)
    text = start_editing(tab)
    # Playwright waits for a page that is on its way, so the page has to type by itself.
    text.evaluate("""area => addEventListener("beforeunload", () => setTimeout(() => {
        area.focus();
        document.execCommand("insertText", false, "More");
    }), {once: true})""")
    tab.page.route("**/documents/plan", lambda route: None)
    tab.page.keyboard.press("Control+s")
    expect_notice(tab, "not saved yet")
    expect(tab.page.get_by_role("region", name="Preview")).to_contain_text("More")
    tab.page.unroute("**/documents/plan")
    press(tab, "Save")
    expect_notice(tab, "Saved as version 3")
    assert read(tab, "/plan")["content"] == PLAN + "Mine\nMore"


def test_only_the_line_that_both_changed_is_asked_about_and_again_if_it_changes(tab, text):
    page = tab.page
    text.fill(PLAN.replace("Friday", "Monday") + "Mine\n")
    for day in ("Sunday", "Tuesday"):
        write(tab, "/plan", "Theirs\n" + PLAN.replace("Friday", day))
        page.keyboard.press("Control+s")
        expect(page.locator(".place mark")).to_have_text(["Monday", day])
        page.get_by_label("Keep both").check()
    expect(page.get_by_role("alert")).to_contain_text("You and agent changed the same place.")
    tab.check_accessibility()
    press(tab, "Save with this choice")
    expect_notice(tab, "Saved as version 4")
    both = PLAN.replace("Friday", "Monday\nShip on Tuesday")
    assert read(tab, "/plan")["content"] == f"Theirs\n{both}Mine\n"


def test_a_save_finds_a_note_that_was_moved_and_then_deleted(tab, text):
    move = {"operation": "move", "to": "/old/plan"}
    tab.api.patch("/api/documents/plan", json=move).raise_for_status()
    tab.api.delete("/api/documents/old/plan").raise_for_status()
    write(tab, "/plan", "Another")
    press(tab, "Save")
    expect_notice(tab, "moved to /old/plan. agent had deleted it")
    plan = read(tab, "/old/plan")
    assert (plan["content"], plan["tags"]) == (PLAN + "Mine\n", ["ops"])
    assert read(tab, "/plan")["content"] == "Another"


def reload_without_a_document(tab):
    assert tab.page.reload().status == 404
    tab.problems[:] = [problem for problem in tab.problems if "404" not in problem]


@pytest.mark.parametrize(
    ("fate", "path", "notice"),
    [("moved", "/old/plan", "moved to /old/plan"), ("deleted", "/plan", "agent had deleted it")],
)
def test_a_draft_returns_after_a_reload_although_its_document_has_gone(tab, text, fate, path, notice):
    tab.page.on("dialog", lambda dialog: dialog.accept())
    if fate == "moved":
        tab.api.patch("/api/documents/plan", json={"operation": "move", "to": path}).raise_for_status()
    else:
        tab.api.delete("/api/documents/plan").raise_for_status()
    for _ in range(2):
        reload_without_a_document(tab)
        expect(text).to_be_visible()
        expect(text).to_have_value(PLAN + "Mine\n")
    tab.check_accessibility()
    press(tab, "Save")
    expect_notice(tab, notice)
    assert read(tab, path)["content"] == PLAN + "Mine\n"


def test_without_a_draft_the_editor_only_says_where_the_document_is(tab, text):
    text.fill(PLAN)
    tab.api.delete("/api/documents/plan").raise_for_status()
    reload_without_a_document(tab)
    expect(tab.page.get_by_text("/plan is in the trash")).to_be_visible()
    expect(text).to_be_hidden()
    expect(tab.page.get_by_role("button", name="Save")).to_be_hidden()
