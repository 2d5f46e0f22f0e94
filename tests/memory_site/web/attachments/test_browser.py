"""Attachments in real Chromium: adding them in the editor, and opening them."""

import re

import pytest
from playwright.sync_api import expect

from base.limits import MAX_ATTACHMENT_BYTES
from tests.memory_site.web.test_browser import expect_notice, press, read, write
from tests.support.attachments import png

SEND = """(field, [kind, files, texts]) => {
  const data = new DataTransfer();
  for (const [name, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name));
  for (const type of texts) data.setData(type, "text");
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  return field.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""


@pytest.fixture
def text(tab):
    """The editor's text area, with the caret after `Before `."""
    write(tab, "/trip/plan", "Before after")
    tab.page.goto("/edit/trip/plan")
    text = tab.page.get_by_label("Content", exact=True)
    text.evaluate("field => field.setSelectionRange(7, 7)")
    return text


def send(text, kind, files, texts=()):
    """Paste or drop files, each given by its bytes or its size. Return whether the editor left the event."""
    contents = [[name, list(one) if isinstance(one, bytes) else one] for name, one in files.items()]
    return text.evaluate(SEND, [kind, contents, list(texts)])


def test_a_pasted_picture_is_stored_and_linked_where_the_caret_was(tab, text):
    held = []
    tab.page.route("**/attach?*", lambda route: held.append(route))
    with tab.page.expect_request("**/attach?*"):
        send(text, "paste", {"image.png": png()})
    tab.page.keyboard.type(" typed")
    tab.page.keyboard.press("Control+s")
    expect_notice(tab, "still being uploaded")
    held[0].continue_()
    expect(text).to_have_value(re.compile(r"^Before !\[Pasted image \d{14}.png\]\(\S+\) typedafter$"))
    tab.page.keyboard.type(" on ")
    press(tab, "Save")
    expect_notice(tab, "Saved as version 2")
    address = re.search(r"\((\S+)\) typed on after", read(tab, "/trip/plan")["content"])[1]
    assert tab.api.get(f"/api/files/trip/{address}").content == png()


def test_files_are_dropped_or_chosen_and_copied_text_stays_text(tab, text):
    assert send(text, "paste", {"image.png": png()}, ["text/html", "text/plain"])
    assert not send(text, "drop", {"a.txt": b"one", "b.txt": b"two"})
    links = "[a.txt](attachments/a.txt)\n[b.txt](attachments/b.txt)"
    expect(text).to_have_value(f"Before {links}after")
    with tab.page.expect_file_chooser() as choosing:
        press(tab, "Attach")
    choosing.value.set_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"other"})
    expect(text).to_have_value(f"Before {links}[a (2).txt](attachments/a%20%282%29.txt)after")


def test_a_file_goes_below_the_text_until_the_caret_has_been_placed(tab):
    write(tab, "/film", note := "---\nyear: 1982\n---\n")
    tab.page.goto("/edit/film")
    send(text := tab.page.get_by_label("Content", exact=True), "drop", {"a.txt": b"one"})
    expect(text).to_have_value(f"{note}\n[a.txt](attachments/a.txt)")


def test_a_failed_upload_says_why_and_leaves_the_text_as_it_was(tab, text):
    send(text, "drop", {"film.mp4": MAX_ATTACHMENT_BYTES + 1})
    expect_notice(tab, "film.mp4 is too large. An attachment may have 50 MiB at most.")
    send(text, "drop", {"note.md": b"# Note"})
    expect_notice(tab, "note.md was not stored. A file that ends in .md is a note.")
    tab.page.route("**/attach?*", lambda route: route.abort())
    send(text, "drop", {"a.png": png()})
    expect_notice(tab, "a.png was not stored. The server cannot be reached.")
    expect(text).to_have_value("Before after")
    expect(tab.page.locator("#unsaved")).to_be_hidden()
    tab.problems[:] = [problem for problem in tab.problems if "/attach?" not in problem]


def test_an_svg_is_shown_and_runs_no_script_and_html_is_only_downloaded(tab):
    script = "<script>document.documentElement.setAttribute('id', 'ran')</script>"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" id="idle" width="9" height="9">{script}</svg>'
    for name, content in (("a.svg", svg), ("a.html", script)):
        tab.api.put(f"/api/files/{name}", content=content)
    tab.page.goto("/attachments/a.svg")
    expect(tab.page.get_by_alt_text("a.svg")).to_have_js_property("naturalWidth", 9)
    tab.check_accessibility()
    tab.page.goto("/attachments/a.html")
    expect(tab.page.locator("pre")).to_have_text(script)
    with tab.page.expect_download():
        tab.page.evaluate("location = '/files/a.html'")
    assert not tab.problems
    tab.page.goto("/files/a.svg")
    expect(tab.page.locator("svg")).to_have_id("idle")
    assert any("sandboxed" in problem for problem in tab.problems)
    tab.problems.clear()
