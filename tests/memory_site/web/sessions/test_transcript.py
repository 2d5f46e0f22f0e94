"""The page of one session, and the links that lead to it."""

import html
import re
from urllib.parse import urlencode

import pytest

from operations.sessions.reading import PAGE_CHARACTERS, PAGE_TURNS
from tests.support.crawling import Elements, links_in
from tests.support.sessions import capture, transcript

ODD_IDS = ["a/../b ?#&%41,+é", "session:twice", '<"x">\\']


def numbers(response):
    return [int(number) for number in re.findall(r'<li id="turn-(\d+)"', response.text)]


def prose(response):
    return re.findall(r'<div class="prose">(.*?)</div>\n', response.text, re.DOTALL)


def session_links(response):
    links = (attributes.get("href", "") for _, attributes in Elements(response).found)
    return [link for link in links if link.startswith("/s/default/session?")]


def test_the_top_has_the_facts_of_the_whole_session(owner, person):
    session = transcript("s", "Hello", "Hi", "More", "Yes", title="A greeting", branch="fix-7")
    for turn in session["turns"][1::2]:
        turn |= {"model": "sonnet", "inputTokens": 1500, "outputTokens": 0}
    owner.call("add_transcripts", sessions=[session])
    person.cookies["memory_zone"] = "Asia/Tokyo"
    page = person.get("/session?id=s").text
    for words in (
        "<h1>A greeting",
        "claude-code",
        "sonnet",
        "fix-7",
        "3,000 in",
        ">0 out",
        "2 Mar 2026, 18:00",
    ):
        assert words in page


def test_what_a_person_has_pasted_stays_as_it_was(owner, person):
    pasted = (
        '<div class="x">&amp;</div>\n    File "pkg/__init__.py", C:\\_a\\*b* [[ -f x ]] a[0](b)\n'
        "- old\n+ new\n> npm test\n---\n[INFO]: started\n▸ Read: no tool"
    )
    capture(owner, "s", f"{pasted}\n\n**Why** `this`?")
    [shown] = prose(person.get("/session?id=s"))
    assert "<div" not in shown
    assert html.unescape(shown) == f"<p>{pasted}</p><p><strong>Why</strong> <code>this</code>?</p>"


def test_a_reply_is_markdown_with_its_calls_folded_and_its_failures_in_view(owner, person):
    reply = (
        "## Plan\n\n- *Look* <b>first</b> at [it](src/a.py)\n\n"
        "▸ Read: a.py\n▸ Read: b.py\n▸ Bash: make <all>\n✗ No rule\n\nDone."
    )
    capture(owner, "s", "Go", reply)
    page = person.get("/session?id=s")
    assert prose(page)[1:] == [
        "<h2>Plan</h2><ul><li><em>Look</em> &lt;b&gt;first&lt;/b&gt; at "
        '<span class="missing" title="src/a.py">it</span></li></ul>',
        "<p>Done.</p>",
    ]
    fold, _, rest = page.text.partition('<details class="calls">')[2].partition("</details>")
    assert "3 tool calls: Read ×2, Bash" in fold
    assert "make &lt;all&gt;" in fold
    assert "No rule" in rest
    assert '<details class="calls" open>' in person.get("/session?id=s&turn=1&q=make").text


def test_marks_fall_on_words_and_never_inside_tags_or_entities(owner, person):
    capture(owner, "s", "Go", "A **strong** <amp> & `code`")
    assert prose(person.get("/session?id=s&q=strong+amp+code"))[1] == (
        "<p>A <strong><mark>strong</mark></strong> &lt;<mark>amp</mark>&gt; &amp; "
        "<code><mark>code</mark></code></p>"
    )


def test_a_long_session_is_read_in_pages_that_leave_out_no_turn(owner, person):
    said = [f"Turn {number}" for number in range(2 * PAGE_TURNS)]
    said[3] = "long " * (PAGE_CHARACTERS // 5)
    capture(owner, "s", *said)
    pages, address = [], "/session?id=s"
    while address:
        pages.append(numbers(page := person.get(address)))
        address = next((one["href"] for _, one in Elements(page).found if one.get("rel") == "next"), None)
    assert pages == [[0, 1, 2, 3], [*range(4, PAGE_TURNS + 4)], [*range(PAGE_TURNS + 4, len(said))]]
    for query in ("turn=60", "turn=9999", "offset=60"):
        assert numbers(person.get(f"/session?id=s&{query}")) == pages[2]


@pytest.mark.parametrize("session", ODD_IDS)
def test_search_the_palette_and_the_feed_open_any_session_at_its_turn(owner, person, session):
    capture(owner, session, "Hello", "Hi")
    person.get("/")
    owner.write("/between", "Nothing")
    capture(owner, session, "Hello", "Hi", "The zeppelin is late")
    opened = "/s/default/session?" + urlencode({"id": session, "turn": 2})
    for address in ("/search?q=zeppelin", "/search?q=zeppelin&kind=session", "/palette?q=zeppelin"):
        assert session_links(person.get(address)) == [f"{opened}&q=zeppelin#turn-2"]
    assert session_links(person.get("/"))[0] == f"{opened}#turn-2"
    page = person.get(f"{opened}&q=zeppelin").text
    assert re.search(r'id="turn-2" class="turn typed wanted">.*<mark>zeppelin</mark>', page, re.DOTALL)


def test_a_sessions_path_leads_to_its_page_from_a_note_and_as_an_address(owner, person):
    capture(owner, "s", "Hello", "The zeppelin hangar needs a new mooring mast.")
    owner.write("/zeppelin", "# Zeppelin hangar\n\nIt needs a mooring mast. See [[session:s]].")
    assert "/s/default/session?id=s" in links_in(person.get("/documents/zeppelin"), "/")
    assert session_links(person.get("/related/zeppelin")) == ["/s/default/session?id=s&turn=1#turn-1"]
    assert person.get("/documents/session:s?turn=1")["Location"] == "/s/default/session?id=s&turn=1"


def test_posted_turns_and_logged_work_share_the_page(owner, outsider, person):
    owner.call("add_turn", id="s", role="system", content="Be brief.", userId="u1")
    owner.call("log", name="Fixed the build", session="s")
    page = person.get("/session?id=s").text
    for words in ("<strong>System</strong>", "For u1", "Be brief.", "Fixed the build", "/context?session=s"):
        assert words in page
    capture(outsider, "theirs", "Zanzibar")
    assert person.get("/session?id=theirs").status_code == 404
