"""The search page."""

import pytest

from tests.support.crawling import links_in


@pytest.mark.parametrize("kind", ["", "session"])
def test_a_search_points_to_the_turns_of_posted_conversations(owner, person, kind):
    owner.call("add_turn", id="chat", role="user", content="Marmalade delivery tomorrow")
    page = person.get("/search", {"q": "marmalade", "kind": kind})
    assert ("Show 1 matching turn" in page.text, "Nothing found" in page.text) == (True, False)
    (link,) = [one for one in links_in(page, "/") if one.endswith("kind=turn")]
    assert "delivery" in person.get(link).text
