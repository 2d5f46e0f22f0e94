"""One note shown inside another."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory_site.web.rendering.embeds import MAX_EMBED_DEPTH, MAX_EMBEDDED_CHARACTERS, MAX_EMBEDS
from tests.support.rendering import links, rendered, shape

PLAN = """---
owner: core
---
Intro ^intro

## Risks: `rain`
Wet

### Costs
High

## Costs
1. Rope
2. Tar ^tar
   - Black
"""


@pytest.mark.parametrize(
    ("place", "html"),
    [
        ("#^Intro", "<p>Intro</p>"),
        ("#^tar", "<ol><li>Tar<ul><li>Black</li></ul></li></ol>"),
        ("#Risks rain", "<h2>Risks: <code>rain</code></h2><p>Wet</p><h3>Costs</h3><p>High</p>"),
        ("#risks-rain#Costs", "<h3>Costs</h3><p>High</p>"),
        ("#Gone", "<p>The note has no heading “Gone”.</p>"),
        ("#^gone", "<p>The note has no block ^gone.</p>"),
    ],
)
def test_an_embed_shows_the_section_or_block_that_it_names(owner, place, html):
    owner.write("/plan", PLAN)
    assert shape(owner, f"![[plan{place}|Plan]]") == f"<div><a>Plan</a>{html}</div>"


def test_an_embed_splits_its_paragraph_and_is_only_a_link_in_a_heading(owner):
    owner.write("/plan", "---\nowner: core\n---\n<div>Ship</div><div>")
    embed = "<div><a>it</a><div>Ship</div><div></div></div>"
    assert (
        shape(owner, "a ![it](plan.md) b\n## ![[plan]]") == f"<p>a </p>{embed}<p> b</p><h2><a>plan</a></h2>"
    )


def test_an_embedded_note_keeps_its_own_links_and_takes_none_of_the_pages_anchors(owner):
    owner.write("/shop/plan", "## Risks\n[a](api.md) [[#Risks]][^1]\n\n[^1]: Rain")
    for folder in ("shop", "yard"):
        owner.write(f"/{folder}/api", "Routes")
    page = rendered(owner, "![[plan]]\n## Risks", path="/yard/index")
    assert [address for address, _ in links(page.html)] == [
        "/s/default/documents/shop/plan",
        "/s/default/documents/shop/api",
        "/s/default/documents/shop/plan#h-risks",
        "#e1-note-1",
    ]
    assert re.findall(r'id="([^"]*)"', page.html) == ["e1-h-risks", "e1-note-1", "h-risks"]
    assert page.outline == [(0, "h-risks", "Risks")]


def test_a_draft_can_embed_a_part_of_itself(owner):
    assert rendered(owner, "Rain ^a\n\n![[#^a]]", path="/new").html.count("Rain") == 2


def test_a_cycle_is_shown_once(owner):
    owner.write("/a", "Alpha ![[b]]")
    owner.write("/b", "Beta ![[a]] ![[b]]")
    html = rendered(owner, "Alpha ![[b]]", path="/a").html
    assert (html.count("Alpha"), html.count("Beta"), html.count("embeds itself")) == (1, 1, 2)


def test_a_chain_ends_at_the_limit_of_depth(owner):
    for number in range(1, MAX_EMBED_DEPTH + 2):
        owner.write(f"/n{number}", f"Text ![[n{number + 1}]]")
    html = rendered(owner, "![[n1]]").html
    assert html.count("Text") == MAX_EMBED_DEPTH
    assert "levels deep" in html


def test_embeds_that_multiply_take_a_bounded_number_of_queries(owner):
    for number in range(1, 5):
        owner.write(f"/n{number}", "Text ![[a.png]]" + f"![[n{number + 1}]]" * 30)
    with CaptureQueriesContext(connection) as queries:
        html = rendered(owner, "![[n1]]" * 30).html
    assert html.count("Text") == MAX_EMBEDS
    assert "embeds too much" in html
    assert len(queries) < 6 * MAX_EMBEDS


def test_the_size_of_what_a_page_embeds_is_limited(owner):
    for name, share in (("half", 0.45), ("long", 1.1)):
        owner.write(
            f"/{name}", f"```\n{name.upper()}\n" + "word\n" * int(MAX_EMBEDDED_CHARACTERS * share / 5)
        )
    html = rendered(owner, "![[long]]" + "![[half]]" * 3).html
    assert (html.count("LONG"), html.count("HALF")) == (0, 2)
    assert "too long" in html


def test_an_intricate_note_does_not_spoil_the_page_that_embeds_it(owner):
    owner.write("/deep", "> " * 200 + "a")
    assert shape(owner, "*a* ![[deep]]").startswith(
        "<p><em>a</em> </p><div><a>deep</a><p>This is too intricate"
    )


def test_a_note_in_the_trash_or_in_another_space_is_not_embedded(owner, outsider):
    owner.write("/plan", "Secret")
    assert "Secret" not in rendered(outsider, "![[plan]]").html
    owner.call("delete", path="/plan")
    assert shape(owner, "![[plan]]") == "<p><a>plan</a></p>"
