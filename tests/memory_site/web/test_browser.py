"""What a person does, in real Chromium. A console error or a CSP violation fails any of these."""

import re

from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.files import make_zip

PLAN = (
    "# Plan\n\nShip on Friday.\n\n## Risks\n\n- [x] Tides\n\n## Code\n\n```python\nreturn 'a'  # Why\n```\n"
)


def write(tab, path, content, **fields):
    tab.api.post("/api/documents", json={"path": path, "content": content, **fields}).raise_for_status()


def read(tab, path):
    return tab.api.get(f"/api/documents{path}").json()


def press(tab, name):
    tab.page.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.page.get_by_role("link", name=name, exact=True).click()
    tab.page.wait_for_load_state()


def expect_notice(tab, text):
    expect(tab.page.locator("#notices")).to_contain_text(text)
    tab.page.wait_for_load_state()


def test_from_the_set_up_link_to_an_agents_first_note_and_a_second_login(chromium, start_server):
    server = start_server()
    tab = Tab(chromium, server.url)
    page = tab.page
    page.goto(re.search(r"/setup/\w+", server.output)[0])
    tab.check_accessibility()
    for label in ("Password", "Once more"):
        page.get_by_label(label).fill("pässwörd 密码")
    press(tab, "Start")

    expect(page.get_by_text("Waiting for the first call")).to_be_visible()
    press(tab, "Fill in a new token")
    tab.api = server.client(page.locator("#secret").inner_text())
    tab.check_accessibility()
    tab.api.get("/api/index")
    expect(page.get_by_text("Connected: my-agent")).to_be_visible()
    write(tab, "/plan", PLAN)
    expect(page.locator("#feed")).to_contain_text("Created by my-agent")

    press(tab, "Log out owner")
    page.wait_for_url("/login")
    page.goto("/documents/plan")
    for password in ("a guess", "pässwörd 密码"):
        page.get_by_label("Password").fill(password)
        press(tab, "Log in")
        if password == "a guess":
            expect(page.get_by_role("alert")).to_have_text("That password is wrong.")
            tab.check_accessibility()
    expect(page.get_by_role("heading", level=1)).to_have_text("Plan")
    tab.close()


def test_a_document_is_created_with_completion_a_preview_and_metadata(tab):
    page = tab.page
    write(tab, "/shop/plan", PLAN, tags=["release"])
    page.goto("/")
    page.keyboard.press("Control+k")
    page.keyboard.insert_text("shop/Budget 2027")
    page.get_by_role("option", name="Create /shop/Budget 2027").click()
    page.wait_for_url(tab.at("/new?*"))

    page.get_by_label("Content", exact=True).press_sequentially("See [[pl")
    expect(page.get_by_role("option", name="Plan")).to_be_visible()
    tab.check_accessibility()
    page.keyboard.press("Enter")
    expect(page.locator("#preview a")).to_have_attribute("href", tab.at("/documents/shop/plan"))
    page.get_by_label("Tags").fill("rel")
    page.get_by_role("option", name="release").click()
    page.locator("summary", has_text="Metadata").click()
    press(tab, "Add a row")
    page.keyboard.type("priority")
    page.keyboard.press("Tab")
    page.keyboard.type("2")
    page.keyboard.press("Control+s")

    expect_notice(tab, "Saved as version 1")
    budget = read(tab, "/shop/Budget 2027")
    assert budget["content"] == "# Budget 2027\n\nSee [[shop/plan]]"
    assert (budget["tags"], budget["metadata"]) == (["release"], {"priority": 2})
    page.locator(".prose a").click()
    expect(page.locator(".backlinks")).to_contain_text("Budget 2027")
    expect(page.get_by_label("Outline").get_by_role("link")).to_have_text(["Risks", "Code"])
    expect(page.locator(".latency")).to_have_text(re.compile(r"\d+\.\d ms"))
    tab.check_accessibility()


def test_an_untouched_note_keeps_every_byte_and_unsaved_work_is_guarded(tab):
    page, content = tab.page, "\ufeff\r\n# Plan\r\none\ntwo\rthree\x85\u2028 &amp;\t\r\n"
    write(tab, "/plan", content, metadata={"zip": "01234"})
    page.goto("/documents/plan")
    page.keyboard.press("e")
    page.wait_for_url(tab.at("/edit/plan"))
    expect(page.locator("#unsaved")).to_be_hidden()
    press(tab, "Save")
    expect_notice(tab, "Nothing had changed")

    follow(tab, "Edit")
    page.get_by_label("Content", exact=True).press("Control+End")
    page.keyboard.type("four")
    with page.expect_event("dialog") as warning:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Cancel").click(no_wait_after=True)
    assert warning.value.type == "beforeunload"
    page.keyboard.press("Control+s")
    expect_notice(tab, "Saved as version 2")
    assert read(tab, "/plan")["content"] == content + "four"


def test_a_version_is_restored_from_the_history_and_a_document_from_the_trash(tab):
    page = tab.page
    for day in ("Friday", "Monday"):
        write(tab, "/plan", f"Ship on {day}")
    page.goto("/history/plan")
    expect(page.locator(".diff del, .diff ins")).to_have_text(["Friday", "Monday"])
    tab.check_accessibility()
    page.get_by_role("link", name="1 Created").click()
    press(tab, "Restore this version")
    expect_notice(tab, "Restored version 1")
    assert read(tab, "/plan")["content"] == "Ship on Friday"

    page.get_by_label("More").click()
    press(tab, "Delete")
    expect_notice(tab, "to the trash")
    follow(tab, "Trash")
    page.get_by_label("Choose plan").check()
    press(tab, "Restore")
    expect_notice(tab, "Restored 1 item")
    assert read(tab, "/plan")["version"] == 5


def test_an_agents_work_is_undone_after_a_preview(tab):
    page = tab.page
    write(tab, "/plan", PLAN)
    write(tab, "/mistake", "Oops")
    page.goto("/")
    tab.check_accessibility()
    follow(tab, "Undo an agent's work")
    page.get_by_label("Who").select_option("agent")
    press(tab, "Preview")
    expect(page.locator("main .row-title")).to_have_text(["mistake", "Plan"])
    assert read(tab, "/plan")["content"] == PLAN
    tab.check_accessibility()

    press(tab, "Undo these changes")
    expect_notice(tab, "Took back the changes to 2 items")
    assert read(tab, "/plan")["error"]["code"] == "NOT_FOUND"
    press(tab, "Undo")
    expect(page.locator("#feed")).to_contain_text("Changed back in an undo by user:owner")
    assert read(tab, "/plan")["content"] == PLAN


def test_documents_are_found_in_the_tree_and_tagged_and_moved_together(tab):
    page = tab.page
    for path in ("/shop/old/a", "/shop/old/b"):
        write(tab, path, "Text")
    page.goto("/")
    press(tab, "Contents of shop")
    page.locator(".tree").get_by_role("link", name="old 2").click()
    page.wait_for_url(tab.at("/folders/shop/old"))
    for button, field, text, notice in [
        ("Tag…", "Tags", "ops", "Tagged 2"),
        ("Move…", "To the folder", "/done", "Moved 2"),
    ]:
        page.get_by_label("Choose all").check()
        press(tab, button)
        page.get_by_label(field).fill(text)
        page.keyboard.press("Enter")
        expect_notice(tab, notice)
    assert read(tab, "/done/b")["tags"] == ["ops"]

    page.goto("/documents/done/a")
    page.get_by_label("More").click()
    press(tab, "Duplicate…")
    page.keyboard.press("Enter")
    expect_notice(tab, "This is the copy")
    assert read(tab, "/done/a copy")["content"] == "Text"


def test_search_answers_while_typing_and_survives_a_reload(tab):
    page = tab.page
    write(tab, "/shop/backups", "Backups run nightly.", tags=["ops"])
    write(tab, "/home/photos", "Backups of the photos.")
    page.goto("/")
    page.keyboard.press("/")
    page.wait_for_url(tab.at("/search"))
    page.get_by_role("searchbox").press_sequentially("backu")
    expect(page.locator(".snippet mark")).to_have_text(["Backups", "Backups"])
    page.get_by_label("Folder", exact=True).fill("/shop")
    page.wait_for_url(tab.at("/search?q=backu&folder=%2Fshop"))
    page.reload()
    expect(page.locator(".results .row-title")).to_have_text(["backups"])
    expect(page.locator(".latency")).to_be_visible()
    tab.check_accessibility()

    page.keyboard.press("Control+k")
    page.keyboard.insert_text("phot")
    expect(page.locator("#palette").get_by_role("option").nth(1)).to_have_text("Create /phot")
    tab.check_accessibility()
    page.keyboard.press("Enter")
    page.wait_for_url(tab.at("/documents/home/photos"))


def test_a_token_is_shown_once_and_stops_working_when_revoked(tab, server):
    page = tab.page
    page.goto("/settings")
    page.get_by_label("Name", exact=True).fill("cursor")
    press(tab, "Create token")
    cursor = server.client(secret := page.locator("#secret").inner_text())
    tab.check_accessibility()
    assert cursor.get("/api/index").status_code == 200

    page.reload()
    assert secret not in page.content()
    expect(page.get_by_role("alert")).to_have_count(0)
    row = page.get_by_role("row", name="cursor")
    expect(row).not_to_contain_text("never")
    row.get_by_role("button", name="Revoke cursor").click()
    press(tab, "Revoke")
    expect_notice(tab, "Revoked the token cursor")
    assert cursor.get("/api/index").status_code == 401


def test_a_file_is_imported_and_the_space_is_exported(tab):
    page = tab.page
    notes = {"plan.md": PLAN, "logo.md": "![[logo.png]]", "logo.png": b"PNG"}
    page.goto("/settings/import")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "notes.zip", "mimeType": "application/zip", "buffer": make_zip(notes)}
    )
    press(tab, "Import")
    expect(page.locator(".report")).to_contain_text(re.compile(r"Created\s*2.*Attachments\s*1", re.DOTALL))
    assert read(tab, "/plan")["content"] == PLAN
    with page.expect_download() as download:
        page.get_by_label("Download markdown").click()
    assert download.value.path().read_bytes().startswith(b"PK")


def test_the_other_pages_are_accessible_in_the_dark_and_fit_a_phone(tab):
    write(tab, f"/shop/{'long' * 30}", f"{PLAN}\n{'word' * 80}", tags=["tag" * 20])
    tab.page.emulate_media(color_scheme="dark")
    tab.page.set_viewport_size({"width": 375, "height": 700})
    settings = [f"/settings/{section}" for section in ("members", "spaces", "health", "import")]
    for address in [
        "/documents",
        f"/documents/shop/{'long' * 30}",
        "/tags",
        *settings,
        "/admin/documents/document/",
    ]:
        assert tab.page.goto(address).status == 200
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= 375, address
        tab.check_accessibility()


def test_a_visitor_reads_and_searches_the_demo_on_a_phone(chromium, server):
    tab = Tab(chromium, server.url, width=375)
    page = tab.page
    page.goto("/")
    follow(tab, "Open the demo")
    tab.check_accessibility()
    press(tab, "Menu")
    follow(tab, "Search")
    page.get_by_role("searchbox").fill("who gets a berth")
    follow(tab, "One berth, one boat")

    expect(page).to_have_url("/demo/documents/projects/tidepool/decisions/one-berth-one-boat")
    expect(page.get_by_label("Demo")).to_contain_text("read-only demo")
    expect(page.get_by_role("link", name="Edit")).to_have_count(0)
    tab.check_accessibility()
    tab.close()
