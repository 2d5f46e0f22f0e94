import pytest

from search.embedding.worker import embed_pending
from tests.support.agent import Agent
from tests.support.model import model_folder
from tests.support.sessions import capture

QUESTION = "Which courier delivers our parcels?"
OLD = "# Courier\n\nOur parcels are delivered by the courier Hermod."
NEW = "We switched from Hermod to Swiftpost last week."


def newer(agent, query=QUESTION, **arguments):
    first = agent.call("search", query=query, **arguments)["results"][0]
    return [(one["path"], one["snippet"]) for one in first.get("newer", [])]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, NEW),
        (
            "# Courier pick-up\n\nThe courier collects our parcels at 16:00.",
            "The courier comes for parcels at 11:30.",
        ),
        ("# Parcel price\n\nThe courier charges €4.20 for our parcels.", "Parcels cost €5.10 now."),
    ],
)
def test_a_result_holds_the_later_statement_with_its_date_and_author(owner, teammate, old, new):
    owner.write("/shipping", old)
    teammate.write("/minutes", f"# Minutes\n\nLunch was late.\n\n{new}")
    [first] = owner.call("search", query=QUESTION, limit=1)["results"]
    written = teammate.read("/minutes")["updatedAt"]
    assert first["newer"] == [
        {"path": "/minutes", "heading": "Minutes", "snippet": new, "updatedAt": written, "actor": "teammate"}
    ]


@pytest.mark.parametrize(
    "later",
    [
        "# Pallet courier\n\nOur pallets are delivered by the courier Longhaul.",
        "# Packing\n\nParcels for the courier wait by the back door.",
        "We considered moving our parcels from Hermod to Swiftpost, but decided against it.",
        "# Tea\n\nWe switched from Assam to Ceylon.",
    ],
)
def test_a_look_alike_a_detail_and_another_change_are_not_newer(owner, later):
    owner.write("/shipping", OLD.replace("# Courier", "# Parcel courier"))
    owner.write("/other", later)
    assert newer(owner) == []


def test_only_what_was_written_later_is_newer_whatever_was_edited_since(owner):
    owner.write("/minutes", NEW)
    owner.write("/shipping", OLD)
    owner.edit("/minutes", "append", content="## Lunch\n\nSoup.")
    assert newer(owner) == []
    owner.write("/more", NEW)
    owner.edit("/shipping", "append", content="## Labels\n\nPrint them upstairs.")
    assert newer(owner) == [("/more", NEW)]


def test_a_statement_keeps_its_age_when_the_paragraph_beside_it_or_the_title_is_edited(owner):
    owner.write(
        "/limits", "# Limits\n\nThe export quota is 100 files per day.\n\nExports are recieved by email."
    )
    owner.write("/minutes", raised := "We raised the export quota to 300 files per day.")
    for find, content in (("recieved", "received"), ("email", "post"), ("# Limits", "# Quota")):
        assert "related" not in owner.edit("/limits", "replace_text", find=find, content=content)
        results = owner.call("search", query="What is the export quota?")["results"]
        assert {one["path"]: [new["snippet"] for new in one.get("newer", [])] for one in results} == {
            "/limits": [raised],
            "/minutes": [],
        }


@pytest.mark.parametrize(
    ("old", "new", "conflicts"),
    [
        ("Standup is at 09:30 every weekday.", "Standup moves to 10:15 starting next week.", True),
        (
            "The rate limit is 100 requests per minute.",
            "We raised the rate limit to 300 requests per minute.",
            True,
        ),
        ("Backups run nightly.", "We moved the office party to the roof.", False),
        ("The staging database is Postgres 16.", "Upgraded the production database to Postgres 17.", False),
        (
            "We raised the rate limit to 300 a minute.",
            "We raised the export quota to 300 files a day.",
            False,
        ),
    ],
)
@pytest.mark.parametrize("path", ["/minutes", "/facts"])
def test_the_review_lists_what_a_search_shows_as_newer(owner, old, new, conflicts, path):
    owner.write("/facts", old)
    owner.write(path, new, mergeStrategy="append")
    listed = [item["snippets"] for item in owner.call("review", kind="conflict")["items"]]
    assert listed == [[old, new]] * conflicts


def test_a_change_is_found_in_the_same_note_in_the_log_and_in_a_session(owner):
    owner.write("/shipping", OLD)
    owner.edit("/shipping", "append", content="## Later\n\nReplaced by Swiftpost.")
    assert newer(owner) == [("/shipping", "Replaced by Swiftpost.")]
    owner.call("restore", path="/shipping", version=1)
    logged = owner.call("log", name="Change the contract", solution=NEW)["path"]
    capture(owner, "s1", "We dropped Hermod, and Pigeon has our parcels.", at=None)
    assert [path for path, _ in newer(owner, kind="note")] == ["session:s1", logged]


def test_in_talk_a_later_turn_that_answers_as_well_with_another_value_is_newer(owner):
    rambling = "I keep wondering about the garden shed project and its {}, "
    rambling += "so could you help me plan timber, paint and roofing felt?"
    for day, detail in enumerate(["budget of $400", "neighbours", "larger budget, now $650"], 1):
        capture(owner, f"s{day}", rambling.format(detail), at=f"2026-03-0{day}")
    results = owner.call("search", query="What is the budget of the shed?")["results"]
    newer_of = {one["path"]: [new["path"] for new in one.get("newer", [])] for one in results}
    assert newer_of == {"session:s1": ["session:s3"], "session:s2": [], "session:s3": []}


def test_nothing_is_newer_that_the_caller_could_not_find(owner):
    owner.write("/projects/shop/shipping", OLD)
    owner.write("/projects/blog/minutes", NEW)
    owner.call("remember", content=NEW, userId="customer")
    owner.call("remember", content=NEW, expiresAt="2020-01-01")
    owner.call("add_turn", id="chat", role="user", content=NEW)
    assert newer(owner) == []
    owner.write("/minutes", NEW)
    assert newer(owner) == [("/minutes", NEW)]
    assert newer(Agent(owner.access.space, "guest", folder="/projects/shop")) == []
    owner.call("delete", path="/minutes")
    assert newer(owner) == []


def test_a_write_shows_the_earlier_statements_that_it_changes_or_repeats(owner):
    assert "related" not in owner.write("/shipping", OLD)
    reply = owner.write("/minutes", f"Lunch was late.\n\nThe printer jams.\n\nTea is out.\n\n{NEW}")
    assert reply["related"] == [{"path": "/shipping", "heading": "Courier", "snippet": OLD.split("\n")[-1]}]
    assert "supersedes" in reply["hint"]
    repeated = owner.write("/again", "The courier that delivers our parcels is Hermod.")
    assert "/shipping" in [one["path"] for one in repeated["related"]]
    appended = owner.edit("/shipping", "append", content="Replaced by Pigeon.")
    assert "/shipping" in [one["path"] for one in appended["related"]]
    assert "related" not in Agent(owner.access.space, "guest", folder="/public").write("/public/minutes", NEW)


def test_a_change_is_seen_in_notes_without_a_title(owner):
    owner.write("/a", "The staging database runs on port 5432.")
    assert [
        one["path"] for one in owner.write("/b", "The staging database now runs on port 6543.")["related"]
    ] == ["/a"]


def test_a_briefing_and_a_recall_print_the_later_statement_once(owner, teammate):
    owner.write("/shipping", OLD)
    teammate.write("/minutes", later := "Our parcels moved from Hermod to the courier Swiftpost.")
    for reply in (owner.call("context", query=QUESTION), owner.call("recall", prompt=QUESTION)):
        assert f"teammate wrote in /minutes: {later}" in reply["text"]
        assert reply["text"].count(later) == 1
        assert "/shipping" in reply["sources"]


def test_a_pinned_note_brings_its_later_statement_into_a_briefing_without_a_query(owner):
    owner.write("/shipping", OLD, tags=["pinned"])
    owner.write("/minutes", NEW)
    assert NEW in owner.call("context")["text"]


WORDINGS = [
    "We deploy to production every Tuesday.",
    "Production deploys happen on Tuesday.",
    "Deploys to production go out each Tuesday.",
    "On Tuesday we deploy to production.",
    "The team deploys to production on Tuesdays.",
]
OTHER_FACTS = ["We deploy to staging every Monday.", "We do not deploy to production on Friday."]


@pytest.mark.parametrize("with_the_model", [False, True])
def test_five_wordings_of_one_fact_take_one_place_in_a_briefing(owner, configure, with_the_model):
    for number, text in enumerate(OTHER_FACTS + WORDINGS):
        owner.write(f"/notes/{number}", text)
    if with_the_model:
        configure(embedding_model=str(model_folder()))
        assert embed_pending() == ""
    text = owner.call("context", query="On which day do we deploy?")["text"]
    assert sum(wording in text for wording in WORDINGS) == 1
    assert all(fact in text for fact in OTHER_FACTS)


def test_so_do_five_lasting_memories(owner):
    for text in OTHER_FACTS + WORDINGS:
        owner.call("remember", content=text)
    assert len(owner.call("context")["sources"]) == 3
