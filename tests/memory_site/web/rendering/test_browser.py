"""A note's page and the completion of links, in Chromium."""

from urllib.parse import quote

from playwright.sync_api import expect

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="300"/>'
NOTE = """# All
==Hot== #ops <kbd>C</kbd> $\\frac{a}{b}$ ![[wide.svg]] ![[gone.png]]

> [!warning]- Folded
> Inside

> [!tip] Tip

> [!bug] Bug

<table><tr><td style="color: red" align="right">Cell</td></tr></table>

![[plan#Risks]]
"""


def write(tab, path, content):
    tab.api.put(f"/api/documents{quote(path)}", json={"content": content}).raise_for_status()


def test_a_note_with_everything_works_within_the_content_policy_on_a_phone(tab):
    page = tab.page
    tab.api.put("/api/files/wide.svg", content=PICTURE).raise_for_status()
    write(tab, "/plan", "## Risks\nRain")
    write(tab, "/all", NOTE)
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto("/documents/all")
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 900)
    expect(page.locator(".embed")).to_contain_text("Rain")
    above, below = (page.locator("mi", has_text=letter).bounding_box() for letter in "ab")
    assert above["y"] + above["height"] <= below["y"]
    expect(page.get_by_text("Inside")).to_be_hidden()
    page.get_by_text("Folded").click()
    expect(page.get_by_text("Inside")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    tab.check_accessibility()


def test_completion_writes_a_link_that_works_and_keeps_the_rest_of_one_that_is_there(tab):
    write(tab, "/plan", "## Risks\nRain")
    write(tab, "/[draft] a|b #1", "Odd")
    tab.page.goto("/new")
    field = tab.page.get_by_label("Content", exact=True)
    for before, after, option, result in [
        ("[[plan#r", "", "Risks", "[[plan#Risks]]"),
        ("[[pl", "ot#Risks|see]] x", "/plan", "[[plan#Risks|see]] x"),
        ("[[pl", "]] [[x]]", "/plan", "[[plan]] [[x]]"),
        ("[[x]] [[[dr", "", "draft", r"[[x]] [draft a\|b #1](/%5Bdraft%5D%20a%7Cb%20%231)"),
    ]:
        field.fill(before[:-1] + after)
        field.evaluate("(field, at) => field.setSelectionRange(at, at)", len(before) - 1)
        tab.page.keyboard.type(before[-1])
        tab.page.get_by_role("option", name=option).click()
        expect(field).to_have_value(result)
    expect(tab.page.locator("#preview a:not(.missing)")).to_have_text("draft a|b #1")
