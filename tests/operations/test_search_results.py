import pytest

FILLER = "Nothing of note stands in this sentence. " * 6


def search(owner, query, **more):
    return owner.call("search", query=query, **more)


@pytest.mark.parametrize(
    ("content", "query", "heading", "snippet"),
    [
        ("# Backups\n\nThey run nightly.", "nightly", "Backups", "They run nightly."),
        ("# Backups\n\n## When\n\nThey run nightly.", "nightly", "When", "They run nightly."),
        ("---\ntitle: Backups\nowner: ops\n---\nThey run nightly.", "nightly", "", "They run nightly."),
        ("---\ntitle: Backups\n---\n**Backups**\n\nThey run nightly.", "nightly", "", "They run nightly."),
        ("---\ntags:\n  - storage\n---\n# Backups\n\nThey run nightly.", "storage", "", "They run nightly."),
        ("---\nowner: ops\ndue: 3\n---\n# Backups\n\nThey run nightly.", "ops", "", "owner: ops"),
        ("# Backups\n\n## Nightly\n\n---\nkind: CronJob\n...", "nightly", "Nightly", "--- kind: CronJob ..."),
    ],
)
def test_a_snippet_does_not_repeat_its_title_or_its_front_matter(owner, content, query, heading, snippet):
    owner.write("/a", content)
    [result] = search(owner, query)["results"]
    assert (result["title"], result["heading"], result["snippet"]) == ("Backups", heading, snippet)


@pytest.fixture
def one_strong_and_many_weak(owner):
    owner.write("/best", f"# Nightly backup\n\nThe nightly backup runs at two. {FILLER}")
    for number in range(14):
        owner.write(f"/weak/{number}", f"Guard {number} walks round nightly. {FILLER}")


def test_weak_results_are_cut_short_and_the_reply_says_where_they_go_on(owner, one_strong_and_many_weak):
    reply = search(owner, "nightly backup")
    assert (len(reply["results"]), reply["total"], reply["nextOffset"]) == (5, 15, 5)
    assert [len(result["snippet"]) > 140 for result in reply["results"]] == [True] + [False] * 4
    paths = [result["path"] for result in reply["results"]] + owner.found("nightly backup", offset=5)
    assert paths == owner.found("nightly backup", limit=15)


@pytest.mark.parametrize("paging", [{"limit": 10}, {"offset": 0}])
def test_a_caller_who_pages_gets_whole_pages(owner, one_strong_and_many_weak, paging):
    reply = search(owner, "nightly backup", **paging)
    assert [len(result["snippet"]) > 140 for result in reply["results"]] == [True] * 10
    assert "nextOffset" not in reply


def test_results_that_are_about_as_good_are_all_given(owner, one_strong_and_many_weak):
    assert len(owner.found("guard")) == 10


def test_a_result_names_who_wrote_it_last(owner, teammate):
    owner.write("/a", "The zeppelin is blue.")
    teammate.write("/a", "The zeppelin is red.")
    entry = owner.call("log", name="Paint the zeppelin", solution="Done.")["path"]
    actors = {result["path"]: result["actor"] for result in search(owner, "zeppelin")["results"]}
    assert actors == {"/a": "teammate", entry: "owner"}
