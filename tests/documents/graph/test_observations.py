import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.graph.observations import change_observations, new_content, read_observations
from documents.markdown.structure import read_structure
from tests.support.graphs import entity, update
from tests.support.strategies import texts

ABOVE = [
    "",
    "---\nowner: platform\n---\n# Checkout\n\nMy *own* words.\n\n- a list of mine\n\n",
    "# Observations\n\n```\n## Observations\n- in a fence\n```\n\n",
]
BELOW = ["", "\nA closing remark.\n", "\n## Notes\n\n- mine too\n", "\n### Open\n- [ ] ask\n\n    code"]


def observations_in(content):
    return read_observations(read_structure(content))


def changed(content, add=(), remove=()):
    return change_observations(content, add=add, remove=remove, path="/entities/x")


@settings(max_examples=400)
@given(texts, st.lists(texts, max_size=4))
def test_any_observations_read_back_from_a_new_document(name, observations):
    assert observations_in(new_content(name, observations)) == observations


@settings(max_examples=150)
@given(
    st.sampled_from(ABOVE),
    st.sampled_from(["- first\n", "*   first\n", "10. first\n", "+ first\n+ [x] shipped\n"]),
    st.sampled_from(BELOW),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(texts, min_size=1, max_size=3),
)
def test_a_persons_own_text_survives_any_observations_coming_and_going(above, items, below, newline, added):
    top, bottom = (text.replace("\n", newline) for text in (f"{above}## Observations\n\n{items}", below))
    grown = changed(top + bottom, add=added)
    assert grown.startswith(top)
    assert grown.endswith(bottom)
    assert observations_in(grown) == ["first", *added]
    assert changed(grown, remove=added) == top + bottom


def test_ordinary_observations_are_written_as_a_person_would():
    assert new_content("C++", ["Is **fast**", "`auto` infers", "Two\nlines", "Q&A <b>"]) == (
        "# C++\n\n## Observations\n\n- Is **fast**\n- `auto` infers\n- Two\n  lines\n- Q&A <b>\n"
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("## Observations\n- [x] shipped\n- [ ] open\n-\n- real", ["real"]),
        ("## observations:\n\n1. one\n2) two  \n* three\n\t- nested", ["one", "two", "three\n- nested"]),
        ("- above\n## Observations\n```\n- code\n```\n> - quoted\n## Notes\n- below", []),
        ("- no heading", []),
    ],
)
def test_only_list_items_under_the_heading_are_observations(content, expected):
    assert observations_in(content) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Just prose", "Just prose\n\n## Observations\n\n- new\n"),
        ("## Observations\n## Notes\n", "## Observations\n\n- new\n\n## Notes\n"),
        ("## Observations\n- old", "## Observations\n- old\n- new\n"),
    ],
)
def test_an_observation_finds_its_place_in_a_hand_written_document(content, expected):
    assert changed(content, add=["new"]) == expected


def test_an_observation_that_an_open_fence_would_swallow_is_refused(owner):
    owner.write("/entities/x", "```\nnever closed")
    refusal = owner.refused("graph_update", entities=[entity("x", "lost")])
    assert (refusal.code, "fence" in refusal.message) == ("CONFLICT", True)


def test_a_persons_text_and_edits_survive_graph_updates(owner, teammate):
    update(owner, entity("checkout", "one", "two"))
    teammate.edit("/entities/checkout", "append", content="- by hand\n\n## Notes\n\nMine. [[plan]]\n")
    update(
        owner,
        entity("checkout", "three", type="service"),
        deleteObservations=[{"entityName": "checkout", "observations": ["one"]}],
    )
    document = owner.read("/entities/checkout")
    assert document["content"] == (
        "# checkout\n\n## Observations\n\n- two\n- by hand\n- three\n\n## Notes\n\nMine. [[plan]]\n"
    )
    assert (document["kind"], document["type"], document["version"]) == ("entity", "service", 3)
