import pytest

from documents.markdown.mentions import SPACED_LINK, address_target, read_wikilink


@pytest.mark.parametrize(
    ("inside", "readings"),
    [
        ("api", [("api", "", "", "")]),
        ("api#CLI#Errors", [("api", "CLI#Errors", "", "")]),
        ("api^b7", [("api", "", "b7", "")]),
        ("api#^b7", [("api", "", "b7", "")]),
        ("C# notes", [("C# notes", "", "", "")]),
        ("#Risks|risks", [(None, "Risks", "", "risks")]),
        ("^b7", [(None, "", "b7", "")]),
        ("See\\|dev.api#Use", [("See", "", "", "dev.api#Use"), ("dev.api", "Use", "", "See")]),
    ],
)
def test_a_wikilink_is_taken_apart(inside, readings):
    assert [(target and target.text, *rest) for target, *rest in read_wikilink(inside)] == readings


@pytest.mark.parametrize(
    ("address", "text"),
    [
        ("api.md?plain=1#L3", "api.md"),
        ("Why%3F%20not.md", "Why? not.md"),
        ("Why?.md", "Why?.md"),
        ("../", "../"),
    ],
)
def test_an_address_loses_its_query(address, text):
    assert address_target(address).text == text


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("[p](Release Plan.md)", "Release Plan.md"),
        ("[p](a/Plan (old) 2.md#Next steps)", "a/Plan (old) 2.md#Next steps"),
        ('[p](plan.md "The plan")', None),
        ("[p](plan.md 'The plan')", None),
        ("[p](plan.md (The plan))", None),
        ("[p](plan.md )", None),
        ("[p](<Release Plan.md>)", None),
    ],
)
def test_an_address_with_spaces_is_told_from_one_with_a_title(text, address):
    found = SPACED_LINK.match(text)
    assert (found and found[2]) == address
