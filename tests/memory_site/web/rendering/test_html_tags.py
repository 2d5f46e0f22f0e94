"""The HTML that a note may hold."""

import pytest

from tests.support.rendering import links, rendered, shape

SHAPES = {
    "<kbd>C</kbd><br/>H<SUB>2</SUB>O": "<p><kbd>C</kbd><br>H<sub>2</sub>O</p>",
    "<details>\n<summary>More</summary>\n\n- a\n\n</details>\n\nb": "<details><summary>More</summary>"
    "<ul><li>a</li></ul></details><p>b</p>",
    "<details><summary>S</summary>\n**a**</details>": "<details><summary>S</summary>"
    " <strong>a</strong></details>",
    "<details>\n\na</details>\n\nb": "<details><p>a</p></details><p>b</p>",
    "<table><tr><td>*<td>*<!-- a --></table>": "<div><table><tbody><tr><td>*</td><td>*</td></tr>"
    "</tbody></table></div>",
    "<pre>\n *a* &lt;\n\n b</pre>": "<pre> *a* &lt;\n\n b</pre>",
    "a <b>b\n\nc</b> d": "<p>a <b>b</b></p><p>c d</p>",
    "</div></div>\n\na": "<p>a</p>",
    "cp <source> <dir>, a <table> or List<T>": "<p>cp &lt;source&gt; &lt;dir&gt;,"
    " a &lt;table&gt; or List&lt;T&gt;</p>",
    "<thinking>\n**a**\n</thinking>": "<p>&lt;thinking&gt;\n<strong>a</strong>\n&lt;/thinking&gt;</p>",
    "<script>a</script><style>b</style>": "<p>&lt;script&gt;a&lt;/script&gt;&lt;style&gt;b&lt;/style&gt;</p>",
    "<div><form>a</form></div>": "<div>&lt;form&gt;a&lt;/form&gt;</div>",
    '<a href="https://a.example">https://b.example #c</a>': "<p><a>https://b.example #c</a></p>",
}


def test_allowed_tags_are_followed_and_any_other_stays_text(owner):
    assert {content: shape(owner, content) for content in SHAPES} == SHAPES


@pytest.mark.parametrize(
    ("content", "html"),
    [
        (
            '<div class="bar" id="content" style="position:fixed" onclick="a()" hx-get="/">a</div>',
            '<div id="h-content">a</div>',
        ),
        ('<p align="CENTER" title="&quot;>">a</p>', '<p class="center" title="&quot;&gt;">a</p>'),
        ("<center>a</center>", '<div class="center">a</div>'),
        ("<details open>a</details>", '<details open="">a</details>'),
        ('<a name="Top"/>a', '<p><span id="h-top"></span>a</p>'),
        ('<a href=" javascript:a()">a</a>', '<p><span class="missing" title="javascript:a()">a</span></p>'),
    ],
)
def test_only_harmless_attributes_are_kept(owner, content, html):
    assert rendered(owner, content).html == html


def test_links_and_headings_in_html_work_as_those_in_markdown(owner):
    owner.write("/shop/api", "Routes")
    page = rendered(owner, '<h2>Use</h2>\n<a href="api.md#top">API</a>', path="/shop/index")
    assert links(page.html) == [("/s/default/documents/shop/api#h-top", "API")]
    assert page.outline == [(0, "h-use", "Use")]


def test_the_sentence_of_a_backlink_has_no_tags(owner, person):
    owner.write("/api", "Routes")
    owner.write("/index", 'See <a href="api.md">it</a><!-- soon --> for List<T>')
    assert '<p class="meta">See it for List&lt;T&gt;</p>' in person.get("/s/default/documents/api").text
