"""A briefing leaves out what does not bear on its query, and tells each fact once."""

import pytest

FACT = "The nightly backup is copied to the second site, and it is kept there for thirty days in all."


def briefing(owner, query="nightly backup"):
    return owner.call("context", query=query)


def test_a_passage_far_below_the_best_is_left_out_though_there_is_room(owner):
    owner.write("/backups", f"# Nightly backup\n\n{FACT}")
    owner.write("/guards", "A guard walks round the yard nightly.")
    assert owner.found("nightly backup") == ["/backups", "/guards"]
    assert briefing(owner)["sources"] == ["/backups"]


def test_a_query_leaves_only_the_latest_of_the_work_that_it_does_not_match(owner):
    for number in range(12):
        owner.call("log", name=f"Polish page {number}")
    assert [len(briefing(owner, query)["sources"]) for query in ("backup", None)] == [3, 10]
    assert len(owner.call("context", query="Shop", project="shop")["sources"]) == 10


@pytest.mark.parametrize(
    ("other", "times"),
    [
        (FACT.replace("nightly backup", "**Nightly**\n`backup`").replace(",", "").rstrip("."), 1),
        (f"The nightly backup starts at two.\n\n{FACT}", 1),
        (FACT.replace("thirty", "ninety"), 2),
        (FACT.replace("is kept", "is not kept"), 2),
    ],
)
def test_a_passage_is_told_once_unless_a_word_differs(owner, other, times):
    owner.write("/a", FACT, tags=["pinned"])
    owner.write("/b", other)
    assert briefing(owner)["text"].count("second site") == times


def test_a_memory_that_a_note_states_and_work_that_was_logged_twice_are_told_once(owner):
    owner.write("/preferences", "- Answer in Dutch.\n- Use tabs.")
    owner.call("remember", content="use tabs")
    for age in ("1d", "2d", "3d"):
        owner.call("log", name="Mend the backup", solution="Freed the disk", createdAt=age)
    for query in ("backup", None):
        text = briefing(owner, query)["text"]
        assert (text.count("tabs"), text.count("Freed the disk")) == (1, 1)


def test_a_short_fact_is_told_of_each_subject_that_it_holds_for(owner):
    owner.write("/a", "# Billing service\n\nWritten in Go.\n\nIt sends bills.")
    owner.write("/b", "# Mailing service\n\nWritten in Go.\n\nIt sends mail.")
    assert briefing(owner, "service")["text"].count("Written in Go") == 2
