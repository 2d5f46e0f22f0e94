"""A note looks as it does on GitHub."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.lexers import find_lexer_class_by_name

from memory_site.web.rendering.bounds import PART_CHARACTERS
from memory_site.web.rendering.code import LEXERS
from tests.support.agent import Agent
from tests.support.rendering import links, rendered, shape

SHAPES = {
    "- a\n  - b\n    - c\n- d": "<ul><li>a<ul><li>b<ul><li>c</li></ul></li></ul></li><li>d</li></ul>",
    "Steps:\n- a\n- b": "<p>Steps:</p><ul><li>a</li><li>b</li></ul>",
    "Steps:\n1. a\n   - b\n2) c": "<p>Steps:</p><ol><li>a<ul><li>b</li></ul></li></ol><ol><li>c</li></ol>",
    "- a\n\n- b": "<ul><li><p>a</p></li><li><p>b</p></li></ul>",
    "1. Run\n   ```\n   a < b\n   ```": "<ol><li>Run<pre><code>a &lt; b\n</code></pre></li></ol>",
    "Sizes\n| a |\n|---|\n| `x\\|y` |": "<p>Sizes</p><div><table><thead><tr><th>a</th></tr></thead>"
    "<tbody><tr><td><code>x|y</code></td></tr></tbody></table></div>",
    "- [x] done\n- [ ] open": "<ul><li><input>done</li><li><input>open</li></ul>",
    "max_retry_count and ~~old~~ **new**": "<p>max_retry_count and <s>old</s> <strong>new</strong></p>",
    "#ops is a tag": "<p><a>#ops</a> is a tag</p>",
    "one\r\ntwo  \r\nthree": "<p>one\ntwo<br>three</p>",
    "See https://example.com/a_(b), or not.": "<p>See <a>https://example.com/a_(b)</a>, or not.</p>",
    "&amp; &lt;b&gt; `&amp;` List<T>": "<p>&amp; &lt;b&gt; <code>&amp;amp;</code> List&lt;T&gt;</p>",
    "> [!WARNING]\n> Hot": "<div><div>Warning</div><p>Hot</p></div>",
    "`[[ -f x ]]`": "<p><code>[[ -f x ]]</code></p>",
    "---\ntitle: Plan\n---\nText": "<p>Text</p>",
    "\t- a\n\t\t- b": "<ul><li>a<ul><li>b</li></ul></li></ul>",
    "[TOC]": "<p>[TOC]</p>",
    "Fast.[^a]\n\n[^a]: Measured.": "<p>Fast.<a>a</a></p><div><sup>a</sup><p>Measured.</p></div>",
    "| a<br>b |\n|---|": "<div><table><thead><tr><th>a<br>b</th></tr></thead></table></div>",
}


def test_markdown_has_the_shape_that_github_gives_it(owner):
    assert {content: shape(owner, content) for content in SHAPES} == SHAPES


def test_code_is_highlighted_tasks_are_ticked_and_columns_are_aligned(owner):
    html = rendered(owner, "```python\nreturn '<b>'\n```\n\n- [x] done\n\n| a |\n|--:|").html
    assert '<span class="k">return</span>' in html
    assert "&lt;b&gt;" in html
    assert 'checked="' in html
    assert '<th class="right">' in html


def test_headings_get_githubs_anchors_and_make_the_outline(owner):
    page = rendered(owner, "# Plan\n## Risks & `costs`\n### 缓存\n## Risks & costs", title="Plan")
    assert page.outline == [
        (0, "h-risks--costs", "Risks & costs"),
        (1, "h-缓存", "缓存"),
        (0, "h-risks--costs-1", "Risks & costs"),
    ]
    assert "<h1" not in page.html


@pytest.mark.parametrize(
    ("link", "address", "label"),
    [
        ("[[plan]]", "/s/default/documents/drafts/plan", "plan"),
        ("[[drafts/plan#Big Risks|risks]]", "/s/default/documents/drafts/plan#h-big-risks", "risks"),
        ("[it](../drafts/plan.md#big-risks)", "/s/default/documents/drafts/plan#h-big-risks", "it"),
        ("[[C# notes]]", "/s/default/documents/C%23%20notes", "C# notes"),
        ("[[plan#Risks#Rain]]", "/s/default/documents/drafts/plan#h-rain", "plan › Risks › Rain"),
        ("[[plan#^Key]]", "/s/default/documents/drafts/plan#b-key", "plan › ^Key"),
        ("[it](../drafts/plan.md#^key)", "/s/default/documents/drafts/plan#b-key", "it"),
        ("[[See the plan|plan]]", "/s/default/documents/drafts/plan", "See the plan"),
        ("[it](Release Plan.md) [no](such note)", "/s/default/documents/Release%20Plan", "it"),
        ("[up](#top)", "#h-top", "up"),
        ("[[budget]]", "/s/default/new?path=%2Fshop%2Fbudget", "budget"),
    ],
)
def test_a_link_leads_to_its_page_or_offers_to_create_it(owner, link, address, label):
    owner.write("/drafts/plan", "Ship")
    owner.write("/C# notes", "Sharp")
    owner.write("/Release Plan", "Friday")
    html = rendered(owner, link, path="/shop/index").html
    assert links(html) == [(address, label)]


def test_a_reader_is_not_offered_to_create_a_page(owner):
    assert "href" not in rendered(Agent(owner.access.space, "reader", read_only=True), "[[budget]]").html


def test_a_link_to_a_trashed_note_offers_to_restore_it(owner, person, reader):
    owner.write("/shop/plan", "Ship")
    owner.write("/index", "[[plan]]")
    owner.call("delete", path="/shop/plan")
    link = r'<a class="missing[^>]* href="([^"]*)" title="([^"]*)"'
    assert re.findall(link, person.get("/documents/index").text) == [
        ("/s/default/documents/shop/plan", "Restore this page from the trash")
    ]
    assert 'action="/s/default/restore/shop/plan"' in person.get("/documents/shop/plan").text
    assert "Restore this" not in reader.get("/documents/index").text


def test_a_remote_image_is_fetched_only_when_asked_for(owner, person):
    owner.write("/plan", "![Chart](https://example.com/chart.png)")
    withheld, shown = person.get("/documents/plan"), person.get("/documents/plan?images=on")
    assert 'src="https://example.com' not in withheld.text
    assert "https:" not in withheld["Content-Security-Policy"]
    assert 'src="https://example.com/chart.png"' in shown.text
    assert "https:" in shown["Content-Security-Policy"]


def test_the_parts_of_a_long_note_add_up_to_the_whole(owner):
    content = "".join(f"Paragraph {number} {'x' * 990}\n\n" for number in range(250))
    numbers, offset = [], 0
    while offset is not None:
        part = rendered(owner, content, offset=offset)
        numbers += re.findall(r"<p>Paragraph (\d+) x{990}</p>", part.html)
        assert len(part.html) < 2 * PART_CHARACTERS
        offset = part.next_offset
    assert numbers == [str(number) for number in range(250)]


def test_text_that_is_too_intricate_is_shown_plain_and_whole(owner):
    assert "&gt; " * 200 + "&lt;deep&gt;" in rendered(owner, "> " * 200 + "<deep>").html


PIECES = [
    *"\n\n *_`[]()<>#|!-\\&\x02\x03",
    "[[",
    "]]",
    "```",
    "[^a]",
    ": ",
    "<br>",
    "javascript:",
    "<script>",
    *[
        "%%",
        "<!--",
        "-->",
        "==",
        "$",
        "$$",
        " ^a",
        "^[",
        "![[#^a]]",
        "> [!a]-",
        "---\n",
        "|-|\n",
        "- ",
        "a b",
    ],
    *[
        "<div>",
        "</div>",
        "<p>",
        "</p>",
        "<table>",
        "<td>",
        "</table>",
        "<a href='",
        "'>",
        "</a>",
        "<img src=a",
    ],
]


@settings(max_examples=150)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_markdown_renders_without_a_script(owner, pieces):
    html = rendered(owner, "".join(pieces)).html
    assert "<script" not in html
    assert 'href="javascript' not in html
    assert html.count("<div") == html.count("</div>")


def test_pygments_knows_every_language_that_is_highlighted():
    assert [name for name in LEXERS.values() if not find_lexer_class_by_name(name)] == []
