"""The list of sessions, and the preview of recall."""

import html
import re

from tests.support.crawling import links_in, row_texts
from tests.support.sessions import capture, transcript


def headings(response):
    main = response.text.partition("<main")[2].partition("</main>")[0]
    return [re.sub("<[^>]+>", "", text) for text in re.findall(r"<h[23]>(.*?)</h[23]>", main)]


def test_sessions_are_listed_by_the_readers_day_and_then_by_project(owner, outsider, person):
    for name, project, at in (("A", "shop", "09:00"), ("B", "", "10:00"), ("C", "shop", "23:30")):
        capture(owner, name, name, project=project, at=f"2026-03-02T{at}:00Z")
    capture(outsider, "theirs", "Zanzibar")
    page = person.get("/sessions")
    assert headings(page) == ["Monday 2 March 2026", "shop", "No project"]
    assert [row[0] for row in row_texts(page)] == ["C", "A", "B"]
    person.cookies["memory_zone"] = "Asia/Tokyo"
    page = person.get("/sessions")
    assert headings(page) == ["Tuesday 3 March 2026", "shop", "Monday 2 March 2026", "No project", "shop"]
    assert row_texts(page)[0] == "C claude-code 1 turn 08:30"


def test_a_project_lists_only_its_own_sessions_of_both_sorts(owner, person):
    capture(owner, "own", "Imported", project="shop")
    owner.call("add_turn", id="posted", role="user", content="Posted", project="shop")
    capture(owner, "general", "General")
    capture(owner, "other", "Other", project="blog")
    for address in ("/sessions?project=Shop", "/conversations?project=shop", "/projects/shop"):
        assert [row.split()[0] for row in row_texts(person.get(address))] == ["Posted", "Imported"], address
    assert owner.call("list_sessions", project="shop")["total"] == 3


def test_the_list_is_paged_and_says_what_to_do_when_it_is_empty(owner, person):
    assert "memory sessions import" in (empty := person.get("/sessions").text)
    assert "memory setup" in empty
    owner.call("add_transcripts", sessions=[transcript(f"s{n}", "Hello", project="shop") for n in range(51)])
    assert "/s/default/sessions?project=shop&offset=50" in links_in(
        person.get("/sessions?project=shop"), "/s/default/sessions"
    )
    assert len(row_texts(person.get("/sessions?project=shop&offset=50"))) == 1
    assert person.get("/sessions?offset=100").url == "/s/default/sessions?offset=50"


def test_the_preview_of_recall_is_exactly_what_an_agent_gets_and_says_why(owner, reader):
    capture(owner, "s", "Hello", "The <tide> tables are pinned because version 3 gives feet.", project="shop")
    asked = {"prompt": "Why are the tide tables pinned?", "project": "shop"}
    page, reply = reader.get("/recall", asked), owner.call("recall", explain=True, **asked)
    shown = re.search(r'<pre id="recalled"[^>]*>(.*?)</pre>', page.text, re.DOTALL)
    assert html.unescape(shown[1]) == reply["text"]
    [considered] = reply["considered"]
    assert f"Recalled Confidence {considered['confidence']:.2f} {considered['reason']}" in row_texts(page)[0]
    assert any(link.startswith("/s/default/session?id=s&turn=1&q=Why") for link in links_in(page, "/recall"))
    assert "would say nothing" in reader.get("/recall", asked | {"project": "blog"}).text
    refused = reader.get("/recall", asked | {"project": "a/b"})
    assert (refused.status_code, asked["prompt"] in refused.text) == (400, True)
