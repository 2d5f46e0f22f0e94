import io

from operations.core.operation import run
from operations.transfer.sources.archives import upload_source
from tests.support.agent import OPERATIONS, Agent
from tests.support.sessions import capture, transcript

SAID = [
    "Why does the build fail?",
    "The linker is too old.\n▸ Bash: ld --version",
    "Pin it.",
    "Pinned to 2.41.",
]


def contents(agent, session="s1"):
    return [turn["content"] for turn in agent.call("read_session", id=session)["turns"]]


def test_a_longer_transcript_adds_only_its_new_turns(owner):
    assert capture(owner, "s1", *SAID[:2]) == {"id": "s1", "project": "", "action": "created", "added": 2}
    assert capture(owner, "s1", *SAID[:2])["action"] == "unchanged"
    assert capture(owner, "s1", *SAID) == {"id": "s1", "project": "", "action": "updated", "added": 2}
    assert contents(owner) == SAID
    assert len(owner.call("changes")["changes"]) == 2


def test_a_reply_that_was_still_under_way_is_completed_in_its_place(owner):
    capture(owner, "s1", "Why?", "Looking.")
    capture(owner, "s1", "Why?", "Looking.\nIt is the linker.", "Thanks.")
    assert contents(owner) == ["Why?", "Looking.\nIt is the linker.", "Thanks."]
    assert [one["turn"] for one in owner.call("search", query="linker")["results"]] == [1]


def test_a_text_that_was_redacted_does_not_come_back_with_the_next_capture(owner):
    capture(owner, "s1", "The code is swordfish-1234.", "Noted: swordfish-1234.", title="swordfish-1234")
    owner.call("redact", text="swordfish-1234")
    capture(
        owner, "s1", "The code is swordfish-1234.", "Noted: swordfish-1234. More.", title="swordfish-1234"
    )
    assert "swordfish" not in owner.read("session:s1")["content"]
    assert owner.found("swordfish") == []


def test_a_title_that_comes_later_names_the_session_and_the_turns_keep_their_order(owner):
    capture(owner, "s1", *SAID, at=None)
    assert owner.call("list_sessions")["sessions"][0]["title"] == SAID[0]
    assert capture(owner, "s1", title="Old toolchain")["action"] == "updated"
    assert contents(owner) == SAID
    assert owner.call("list_sessions")["sessions"][0]["title"] == "Old toolchain"
    assert [one["title"] for one in owner.call("search", query="pinned")["results"]] == ["Old toolchain"]
    assert owner.found("toolchain") == ["session:s1"]


def test_a_session_goes_to_the_project_of_its_folder_and_stays_there(owner):
    checkout = {"remote": "git@example.com:acme/shop.git"}
    assert capture(owner, "s1", *SAID[:2], checkout=checkout)["project"] == "shop"
    assert capture(owner, "s2", *SAID, checkout=checkout, project="blog")["project"] == "blog"
    owner.call("merge_projects", old="shop", new="store")
    assert capture(owner, "s1", *SAID, project="other")["project"] == "store"
    assert capture(owner, "s3", *SAID, project="shop")["project"] == "store"
    assert contents(owner) == SAID
    assert owner.found("linker", project="blog") == ["session:s2"]


def test_a_project_token_cannot_add_to_a_session_of_another_project(owner):
    capture(owner, "s1", *SAID[:2], project="shop")
    blog = Agent(owner.access.space, "blog", project="blog")
    assert capture(blog, "s1", *SAID) == {"id": "s1", "project": "", "action": "outside", "added": 0}
    assert contents(owner) == SAID[:2]


def test_a_search_gives_one_result_for_a_session_with_its_best_turn_and_that_turns_time(owner):
    part = transcript("s1", *SAID, "And the linker flags?", "The linker flags are in flags.mk.")
    part["turns"][4]["at"] = part["turns"][5]["at"] = "2026-03-02T11:30:00Z"
    owner.call("add_transcripts", sessions=[part])
    reply = owner.call("search", query="linker flags")
    [result] = reply["results"]
    assert reply["total"] == 1
    assert (result["path"], result["kind"], result["turn"], result["role"]) == (
        "session:s1",
        "session",
        4,
        "user",
    )
    assert (result["title"], result["updatedAt"]) == (SAID[0], "2026-03-02T11:30:00Z")


def test_turns_posted_over_rest_stay_out_of_the_search_for_sessions(owner):
    capture(owner, "s1", *SAID)
    posted = owner.call("add_turn", id="chat", role="user", content="Which linker?")["path"]
    owner.write("/build", "The linker is lld.")
    assert owner.found("linker") == ["/build", "session:s1"]
    assert owner.found("linker", kind="session") == ["session:s1"]
    assert owner.found("linker", kind="turn") == [posted]


def test_a_note_that_answers_as_well_comes_before_any_number_of_sessions(owner):
    text = "The staging database is on host heron."
    owner.write("/hosts", text)
    for number in range(12):
        capture(owner, f"s{number}", text, "Noted.", title="Staging database")
    assert owner.found("which host has the staging database")[0] == "/hosts"


def test_a_session_reads_as_markdown_from_a_little_before_a_turn(owner):
    part = transcript("s1", *(f"Words of number {n}." for n in range(10)), branch="main", project="shop")
    part["turns"][1] |= {"model": "large", "inputTokens": 100, "outputTokens": 7}
    part["turns"][3] |= {"inputTokens": 20}
    owner.call("add_transcripts", sessions=[part])
    whole = owner.read("session:s1")
    assert whole["content"].startswith(
        "# Words of number 0.\n\n## Turn 0: user, 2026-03-02 09:00 UTC\n\nWords"
    )
    assert (whole["kind"], whole["path"]) == ("session", "session:s1")
    assert whole["metadata"] == {
        "session": "s1",
        "project": "shop",
        "client": "claude-code",
        "model": "large",
        "branch": "main",
        "turns": 10,
        "inputTokens": 120,
        "outputTokens": 7,
    }
    near = owner.read("session:s1", turn=7)["content"]
    assert [n for n in range(10) if f"## Turn {n}:" in near] == [5, 6, 7, 8, 9]
    assert "last turn is 9" in owner.refused("read", path="session:s1", turn=10).message
    assert owner.refused("read", path="session:s2").code == "NOT_FOUND"


def test_a_long_turn_before_the_wanted_one_is_not_put_in_its_way(owner):
    capture(owner, "s1", "Go.", "word " * 2000, "The point.")
    assert "word word" not in owner.read("session:s1", turn=2)["content"]


def test_no_document_can_be_written_over_a_session(owner):
    capture(owner, "s1", *SAID)
    assert owner.refused("write", path="session:s1", content="Nothing happened.").code == "INVALID_PATH"


def test_a_deleted_session_waits_in_the_trash_and_no_import_brings_it_back(owner):
    capture(owner, "s1", *SAID)
    assert owner.call("delete", path="session:s1")["action"] == "deleted"
    assert capture(owner, "s1", *SAID)["action"] == "deleted"
    assert owner.found("linker") == []
    assert [(one["path"], one["kind"]) for one in owner.call("trash")["items"]] == [("session:s1", "session")]
    owner.call("restore", path="session:s1")
    assert contents(owner) == SAID
    assert owner.found("linker") == ["session:s1"]


def test_a_capture_is_one_item_in_the_feed_and_can_be_undone(owner):
    capture(owner, "s1", *SAID)
    [change] = owner.call("changes")["changes"]
    assert [(one["path"], one["kind"], one["title"]) for one in change["items"]] == [
        ("session:s1", "session", SAID[0])
    ]
    assert change["itemCount"] == 1
    owner.call("undo", changeIds=[change["id"]])
    assert contents(owner) == []


def exported(agent):
    with run(OPERATIONS["export"], agent.access, {}).file as file:
        return upload_source(io.BytesIO(file.read()), "export.zip")


def test_a_forgotten_session_is_never_taken_in_again(owner):
    capture(owner, "s1", *SAID[:2])
    earlier = exported(owner)
    assert Agent(owner.access.space, "plain").refused("forget_sessions", ids=["s1"]).code == "FORBIDDEN"
    assert owner.call("forget_sessions", ids=["session:s1"])["forgotten"] == ["s1"]
    assert owner.call("forget_sessions", ids=["s1"])["forgotten"] == ["s1"]
    assert capture(owner, "s1", *SAID)["action"] == "forgotten"
    assert owner.call("import", source=earlier)["skippedBecause"] == {"in a forgotten session": 2}
    assert (contents(owner), owner.found("linker"), owner.call("trash")["items"]) == ([], [], [])


def test_forgetting_an_unknown_session_forgets_none(owner):
    capture(owner, "s1", *SAID)
    assert "s2" in owner.refused("forget_sessions", ids=["s1", "s2"]).message
    assert owner.refused("forget_sessions").code == "INVALID_ARGUMENT"
    assert owner.refused("forget_sessions", project="*").code == "INVALID_ARGUMENT"
    assert contents(owner) == SAID


def test_forgetting_a_project_takes_its_trashed_sessions_and_leaves_those_that_moved_away(owner):
    capture(owner, "moved", *SAID, project="shop")
    owner.call("undo", changeIds=[owner.call("merge_projects", old="shop", new="blog")["changeId"]])
    for session, project in (("s1", "blog"), ("s2", "blog"), ("general", "")):
        capture(owner, session, *SAID, project=project)
    owner.call("delete", path="session:s2")
    assert owner.call("forget_sessions", project="blog")["forgotten"] == ["s1", "s2"]
    assert sorted(owner.found("linker")) == ["session:general", "session:moved"]


def test_a_session_that_was_destroyed_in_the_trash_does_not_come_back(owner):
    capture(owner, "s1", *SAID)
    owner.call("delete", path="session:s1")
    owner.call("purge_from_trash", ids=[one["id"] for one in owner.call("trash")["items"]])
    assert capture(owner, "s1", *SAID)["action"] == "forgotten"


def test_an_export_carries_sessions_and_what_was_forgotten(owner, outsider):
    capture(owner, "s1", *SAID, project="shop", title="Old toolchain", branch="main")
    capture(owner, "s2", *SAID)
    owner.call("delete", path="session:s2", permanent=True)
    outsider.call("import", source=exported(owner))
    for field in ("content", "metadata", "title"):
        assert outsider.read("session:s1")[field] == owner.read("session:s1")[field]
    assert outsider.found("linker") == ["session:s1"]
    assert [capture(outsider, one, *SAID)["action"] for one in ("s1", "s2")] == ["unchanged", "forgotten"]


def test_the_briefing_tells_how_the_last_session_in_the_project_ended(owner):
    capture(owner, "old", "Set up the linter.", "Done.", project="shop", at="2026-03-01")
    said = [
        *SAID[:3],
        "I will look.\n▸ Edit: Makefile\nPinned to 2.41, and the build passes.",
        "thanks, that's all for today",
        "Bye!",
    ]
    capture(owner, "s1", *said, project="shop", at="2026-03-02")
    capture(owner, "asking", "Hello again.", project="shop", at="2026-03-03")
    capture(owner, "elsewhere", "Write a post.", project="blog", at="2026-03-04")
    reply = owner.call("context", project="shop", askingSession="asking")
    assert reply["sources"] == ["session:s1", "session:old"]
    assert "## Last time in this project" in reply["text"]
    assert "Last asked: Pin it.\n  It ended with: Pinned to 2.41, and the build passes." in reply["text"]
    assert "Set up the linter." in reply["text"]
