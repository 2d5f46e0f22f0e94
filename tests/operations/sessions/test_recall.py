import pytest

from search.embedding.worker import embed_pending
from tests.support.agent import Agent
from tests.support.model import model_folder
from tests.support.sessions import capture

PROMPT = "The webhook signature check fails on staging"
ASKED = "Why does the webhook signature check fail on staging?"
ANSWER = "I will look.\n▸ Read: hooks.py\nThe proxy re-encodes the body, so verify the raw bytes."


def recalled(agent, prompt=PROMPT, **arguments):
    return agent.call("recall", prompt=prompt, **arguments)["sources"]


@pytest.fixture
def past(owner):
    capture(owner, "past", ASKED, ANSWER, project="shop")
    capture(owner, "other", "Write a post about sourdough starters.", "Here is a draft.", project="shop")


def test_an_earlier_question_is_recalled_with_its_answer_its_path_and_its_date(owner, past):
    reply = owner.call("recall", prompt=PROMPT, project="shop")
    assert reply["sources"] == ["session:past"]
    assert f"session:past turn 0, said by the user on 2026-03-02: {ASKED}" in reply["text"]
    assert reply["text"].endswith("The proxy re-encodes the body, so verify the raw bytes.")


def test_a_failed_call_is_recalled_with_how_its_turn_ended(owner):
    capture(
        owner,
        "s1",
        "Build it.",
        "▸ Bash: make\n✗ undefined symbol sqlite3_deserialize\nI linked the new library.",
    )
    reply = owner.call("recall", prompt="undefined symbol sqlite3_deserialize")
    assert reply["text"].endswith("I linked the new library.")


def test_an_answer_that_was_rejected_gives_way_to_the_one_that_followed(owner):
    said = [ASKED, "The clock is off.", "no, it still fails", ANSWER, "Now write the docs.", "Written."]
    capture(owner, "s1", *said)
    text = owner.call("recall", prompt=PROMPT)["text"]
    assert text.endswith("verify the raw bytes.")
    assert "clock" not in text


def test_of_a_request_that_was_made_again_and_again_the_last_time_is_recalled(owner):
    for day in range(1, 10):
        capture(owner, f"s{day}", ASKED, f"Mended in 1.{day}.", at=f"2026-03-0{day}")
    assert recalled(owner) == ["session:s9"]


def test_an_agents_echo_is_no_change_of_what_it_was_told(owner):
    capture(
        owner,
        "s1",
        "The product cache moved from Redis to Memcached.",
        "Replaced Redis with Hazelcast in the product cache.",
    )
    text = owner.call("recall", prompt="How is Redis set up for the product cache?")["text"]
    assert "Memcached" in text
    assert "may have changed" not in text


def test_logged_work_is_recalled_with_its_solution(owner):
    owner.call("log", name="Webhook signature fails on staging", problem="401", solution="Verify raw bytes.")
    assert "Verify raw bytes." in owner.call("recall", prompt=PROMPT)["text"]


@pytest.mark.parametrize(
    "prompt", ["", "   ", "ok, go ahead", "Run the tests", "Which wine goes with staging fish?"]
)
def test_recall_is_silent_for_small_talk_a_mere_order_and_another_subject(owner, past, prompt):
    capture(
        owner,
        "chatter",
        "ok, go ahead",
        "Done.",
        "Run the tests",
        "▸ Bash: run the tests for staging fish wine",
    )
    reply = owner.call("recall", prompt=prompt)
    assert (reply["text"], reply["sources"]) == ("", [])


def test_recall_keeps_to_the_project_of_the_agents_folder(owner, past):
    assert recalled(owner, checkout={"remote": "git@example.com:acme/shop.git"}) == ["session:past"]
    assert recalled(owner, checkout={"remote": "git@example.com:acme/blog.git"}) == []


def test_a_session_is_given_neither_itself_nor_anything_twice(owner, past):
    reader = Agent(owner.access.space, "reader", read_only=True)
    assert recalled(reader, session="past") == []
    assert recalled(reader, session="new", explain=True) == ["session:past"]
    assert recalled(reader, session="new") == ["session:past"]
    assert recalled(reader, session="new") == []
    assert recalled(reader, session="newer") == ["session:past"]


def test_a_note_that_the_briefing_held_is_recalled_only_once_it_has_changed(owner):
    owner.write("/webhooks", "The webhook signature check on staging needs the raw body.", tags=["pinned"])
    owner.call("context", askingSession="new")
    assert recalled(owner, session="new") == []
    owner.edit("/webhooks", "append", content="The secret is rotated monthly.")
    assert recalled(owner, session="new") == ["/webhooks"]


def test_a_session_that_starts_anew_after_a_compaction_is_given_things_again(owner, past):
    assert recalled(owner, session="new") == ["session:past"]
    owner.call("context", project="shop", askingSession="new")
    assert recalled(owner, session="new") == ["session:past"]


@pytest.mark.parametrize("budget", [1, 40, 80, 375])
def test_at_most_three_pieces_fit_the_budget(owner, budget):
    for number in range(6):
        owner.write(f"/notes/{number}", f"Case {number}: the webhook signature check fails on staging. " * 8)
    reply = owner.call("recall", prompt=PROMPT, budget=budget)
    assert len(reply["text"]) <= 4 * budget
    assert len(reply["sources"]) == reply["text"].count("\n- /notes/") == {80: 2, 375: 3}.get(budget, 0)


def test_a_prompt_is_no_query_and_may_be_of_any_length(owner, past):
    assert recalled(owner, 'the "webhook check" -staging signature* fails') == ["session:past"]
    assert recalled(owner, f"{PROMPT}:\n{'. ' * 100_000}") == ["session:past"]


def test_with_the_model_a_note_is_recalled_by_its_meaning_and_a_stranger_is_not(owner, configure):
    configure(embedding_model=str(model_folder()))
    owner.write("/deploys", "# Deploying\n\nWe ship to production with `make release`, and never on Fridays.")
    owner.write("/lunch", "# Lunch\n\nThe canteen serves soup on Fridays.")
    assert embed_pending() == ""
    assert recalled(owner, "How do we deploy to production?") == ["/deploys"]
    assert recalled(owner, "What is the production volume of Chilean copper mines?") == []
