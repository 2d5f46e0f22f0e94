"""What the pages show of superseded texts, and the history page's search by words and by day."""

import re

import pytest


def text_of(person, address):
    return person.get(address, follow=True).content.decode()


@pytest.fixture
def old(owner):
    owner.write(
        "/old",
        "---\na: b\n---\n# Hosting\n\n## Live\n\n### Host\n\nosprey\n\n## Test\n\n### Host\n\nkestrel\n",
    )


def test_both_pages_and_the_search_name_the_other_end(owner, person, old):
    owner.write("/new", "We moved to heron.", supersedes=["/old"])
    assert re.search(
        r'document is superseded by <a href="[^"]*/new">.*<h1>', text_of(person, "/documents/old"), re.S
    )
    assert re.search(
        r'<dt>supersedes</dt><dd><a href="[^"]*/old">/old</a>', text_of(person, "/documents/new")
    )
    assert text_of(person, "/search?q=kestrel").count(">superseded</span>") == 1


def test_a_superseded_section_says_so_at_its_heading(owner, person, old):
    owner.write("/<b>new", "We moved to heron.", supersedes=["/old#Test#Host"])
    page = text_of(person, "/documents/old")
    assert page.count("is superseded by") == 1
    assert re.search(
        r"osprey.*Host</h3><p [^>]*>This section is superseded by <a [^>]*>/&lt;b&gt;new", page, re.S
    )


def test_a_superseded_entry_says_so(owner, person):
    entry = owner.call("log", name="Use kestrel")["path"]
    owner.write("/new", "We moved to heron.", supersedes=[entry])
    assert "This entry is superseded by" in text_of(person, f"/documents/{entry}")


def test_the_history_page_finds_versions_by_words_and_by_day(owner, person, old):
    owner.edit("/old", "replace_text", find="kestrel", content="heron")
    assert "Removed: kestrel" in text_of(person, "/history/old?q=kestrel")
    assert "No version added or removed" in text_of(person, "/history/old?q=crane")
    assert "no version from 2001-01-01 or earlier" in text_of(person, "/history/old?at=2001-01-01")
    assert "Give a day" in text_of(person, "/history/old?at=soon")
    first = owner.call("history", path="/old")["changes"][-1]["at"]
    assert "Version 1: created" in text_of(person, f"/history/old?at={first}")
