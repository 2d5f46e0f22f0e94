"""What Obsidian adds to Markdown."""

import re

import pytest

from memory_site.web.rendering.code import MAX_FORMULA_CHARACTERS
from tests.support.rendering import links, rendered, shape

SHAPES = {
    "==hot **now**== and [==a==](#b)": "<p><mark>hot <strong>now</strong></mark>"
    " and <a><mark>a</mark></a></p>",
    "很==热==的": "<p>很<mark>热</mark>的</p>",
    "a==b or c==d, x == y == z, ===e===": "<p>a==b or c==d, x == y == z, ===e===</p>",
    "==a `b==` c": "<p>==a <code>b==</code> c</p>",
    "a %%hidden%%b <!-- hidden -->c": "<p>a b c</p>",
    "a\n%%\none\n\n# two\n%% b\n\nc": "<p>a</p><p>b</p><p>c</p>",
    "a\n<!--\none\n\ntwo\n-->\nb": "<p>a</p><p>b</p>",
    "a %%one\n%%\nb\n\n%%two%%": "<p>a\nb</p>",
    "%%one%% **a**\n\n<!-- two --> *b*": "<p> <strong>a</strong></p><p> <em>b</em></p>",
    "%% never closed\n\n<!-- nor this\n\na": "<p>%% never closed</p><p>&lt;!-- nor this</p><p>a</p>",
    "5%% here\n\nand 6%% there": "<p>5%% here</p><p>and 6%% there</p>",
    "`%%a%%`\n```\n<!-- b -->\n```": "<p><code>%%a%%</code></p><pre><code>&lt;!-- b --&gt;\n</code></pre>",
    "#a/b, #12, C#, `#c` and [#d](#e)": "<p><a>#a/b</a>, #12, C#, <code>#c</code> and <a>#d</a></p>",
    "> [!tip] Use *rope*\n> Text": "<div><div>Use <em>rope</em></div><p>Text</p></div>",
    "> [!faq]- Why?\n> - So": "<details><summary>Why?</summary><ul><li>So</li></ul></details>",
    "> [!a]\n> > [!b]+\n> > c\n>\n> > d": "<div><div>A</div><details><summary>B</summary><p>c</p></details>"
    "<blockquote><p>d</p></blockquote></div>",
    "- [/] half\n- [ ]\n- [1] cited": "<ul><li><input>half</li><li><input></li><li>[1] cited</li></ul>",
    "Fast.^[We *timed* it.] ^[a-z]+": "<p>Fast.<small>We <em>timed</em> it.</small> ^[a-z]+</p>",
    "x^2 and \\^a\n\n`b ^c`": "<p>x^2 and ^a</p><p><code>b ^c</code></p>",
    "$5 or $6, $HOME/bin:$PATH": "<p>$5 or $6, $HOME/bin:$PATH</p>",
    "[app](obsidian://open) <xs:element>": "<p><span>app</span> &lt;xs:element&gt;</p>",
    "$\\sin x$": "<p><math><mrow><mo>sin</mo><mi>x</mi></mrow></math></p>",
    "$5, see `$x`": "<p>$5, see <code>$x</code></p>",
    "$a_1<b$": "<p><math><mrow><msub><mi>a</mi><mn>1</mn></msub><mo>&lt;</mo><mi>b</mi></mrow></math></p>",
    "$$\na\n- b\n$$": "<span><math><mrow><mi>a</mi><mo>−</mo><mi>b</mi></mrow></math></span>",
    "```math\n\\mathbb R\n```": "<span><math><mrow><mi>ℝ</mi></mrow></math></span>",
    "```mermaid\na-->b\n```": "<p>A Mermaid diagram, shown as its source</p>"
    "<pre><code>a--&gt;b\n</code></pre>",
}


def test_obsidians_markup_is_formatted_and_what_only_looks_like_it_stays_text(owner):
    assert {content: shape(owner, content) for content in SHAPES} == SHAPES


def test_a_callout_has_the_tone_of_its_kind_and_is_open_only_with_a_plus(owner):
    html = rendered(owner, "> [!BUG]-\n\n> [!tip]+\n\n> [!mine|wide]").html
    assert re.findall(r'<(\w+) class="(alert(?: \w+)?)"( open)?', html) == [
        ("details", "alert bad", ""),
        ("details", "alert good", " open"),
        ("div", "alert", ""),
    ]


@pytest.mark.parametrize(
    ("content", "tag"),
    [
        ("One\ntwo ^Key", "p"),
        ("- a\n- b ^key\n  - c", "li"),
        ("- a\n- b\n\n^key", "ul"),
        ("> a\n\n^key", "blockquote"),
        ("> [!note]\n> a ^key", "div"),
        ("| a |\n|---|\n| b |\n\n^key", "table"),
        ("| a | b |\n|---|---|\n| c | d |\n^key", "table"),
        ("```\na\n```\n^key", "div"),
        ("## Risks ^key", "span"),
    ],
)
def test_a_blocks_name_is_hidden_and_becomes_its_anchor(owner, content, tag):
    html = rendered(owner, content).html
    assert re.findall(r'<(\w+) [^>]*id="b-key"', html) == [tag]
    assert "^" not in html


def test_a_tag_leads_to_the_documents_that_have_it(owner):
    assert links(rendered(owner, "Rotate #ops/keys.").html) == [
        ("/s/default/documents?tag=ops%2Fkeys", "#ops/keys")
    ]


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{",
        r"\sideset{_a}{_b}{" * 9 + "x" + "}" * 9,
        r"\def\a{\a\a}\a",
        "{" * 1500 + "x" + "}" * 1500,
        "x" * (MAX_FORMULA_CHARACTERS + 1),
    ],
    ids=["invalid", "doubling", "a macro", "too deep", "too long"],
)
def test_a_formula_that_cannot_be_converted_is_shown_as_its_source(owner, latex):
    assert shape(owner, f"${latex}$") == f"<p><code>{latex}</code></p>"


def test_a_formula_brings_in_no_html_address_or_style(owner):
    latex = r"\text{<img src=x>} \href{https://example.com}{a} \style{color:red}{b} \class{bar}{c}"
    html = rendered(owner, f"${latex}$").html
    assert "<mtext>&lt;img" in html
    assert set(re.findall(r' (\w+)="', html)) == {"display"}
