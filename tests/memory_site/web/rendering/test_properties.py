"""A note's front matter on its page."""

import re

import pytest

from memory_site.web.rendering.bounds import PART_CHARACTERS
from tests.support.rendering import links, rendered


def article(owner, person, content):
    owner.write("/note", content)
    return re.search(r"<article.*</article>", person.get("/s/default/documents/note").text, re.DOTALL)[0]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("---\nplan: [one\n---\n", "plan: [one"),
        ("---\nplan: [one\n---\n", "invalid YAML in line"),
        ("---\ncreated: {{date}}\n---", "created: {{date}}"),
        ("---\nrating:\n---\n", "<dt>rating</dt>"),
        ("---\nWe ship on Friday.\n\n---\nMore", "<p>We ship on Friday.</p>"),
        ("---\nNote: we ship\non Friday.\n\n---\nMore", "Note: we ship\non Friday."),
        ("---\n\n# We ship\n\n---\nMore", "# We ship"),
        ("---\n# We ship\n\nNote: on Friday\n\n---\nMore", "# We ship"),
        ("%% Only this. %%", "no text to show"),
    ],
)
def test_nothing_between_the_opening_rules_is_lost_and_no_page_is_blank(owner, person, content, shown):
    assert shown in article(owner, person, content)


@pytest.mark.parametrize("more", ["", "created: {{date}}\n", "broken: [\n"])
def test_links_and_addresses_in_front_matter_are_live(owner, person, more):
    owner.write("/Books", "All")
    fields = (
        'in: ["[[Books|one]]", "[two](Books.md)"]\nup: [[Books]]\nurl: https://example.com/a_b_\n'
        'odd: "[x](javascript:a) <b>*c*</b>"\n'
    )
    html = article(owner, person, f"---\n{fields}{more}---\nText")
    assert [
        link for link in links(html) if link[0].startswith(("/s/default/documents/", "http", "java"))
    ] == [
        ("/s/default/documents/Books", "one"),
        ("/s/default/documents/Books", "two"),
        ("/s/default/documents/Books", "Books"),
        ("https://example.com/a_b_", "https://example.com/a_b_"),
    ]
    assert "&lt;b&gt;*c*&lt;/b&gt;" in html


@pytest.mark.parametrize("content", ["---\nrank: 1\nempty:\nday: {{date}}\n---", "rank:: 1\nempty::\n"])
def test_a_property_is_shown_once(owner, person, content):
    html = article(owner, person, content)
    assert (html.count("rank"), html.count("empty")) == (1, 1)


def test_a_title_with_markup_is_formatted(owner, person):
    page = article(owner, person, "<!-- a -->\n# Use `rope`\n\nText")
    assert "Use <code>rope</code></h1>" in page
    assert page.count("<h1") == 1


def test_very_long_front_matter_is_shown_in_parts(owner):
    content = "---\nkey: " + "Z" * 2 * PART_CHARACTERS + "\n---\nText"
    parts = [rendered(owner, content)]
    while parts[-1].next_offset:
        parts.append(rendered(owner, content, offset=parts[-1].next_offset))
    assert len(parts) == 3
    assert sum(part.html.count("Z") for part in parts) == 2 * PART_CHARACTERS
    assert parts[-1].html.endswith("<p>Text</p>")
