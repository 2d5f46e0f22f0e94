"""Near-duplicates and related documents."""

import pytest

from search.embedding.worker import embed_pending
from search.querying import duplicates
from tests.support.agent import Agent

BACKUPS = (
    "Database backups run nightly at three, are copied to object storage, "
    "and are restored every Monday as a check."
)
REWORDED = BACKUPS.replace("three", "four")
LUNCH = "Lunch is ordered before eleven from the place around the corner, and whoever orders also collects."


def warnings_of(reply):
    return " ".join(reply.get("warnings", []))


def test_a_write_names_a_near_duplicate_and_keeps_both(owner):
    owner.write("/backups", BACKUPS)
    assert warnings_of(owner.write("/lunch", LUNCH)) == ""
    assert "much like /backups." in warnings_of(owner.write("/again", REWORDED))
    assert (owner.read("/backups")["content"], owner.read("/again")["content"]) == (BACKUPS, REWORDED)


def test_only_recent_text_is_compared(owner, monkeypatch):
    monkeypatch.setattr(duplicates, "RECENT_PASSAGES", 2)
    owner.write("/backups", BACKUPS)
    owner.write("/lunch", LUNCH)
    assert warnings_of(owner.write("/again", REWORDED)) == ""
    assert "much like /again." in warnings_of(owner.write("/once-more", BACKUPS))


def test_a_busy_space_does_not_blind_a_quiet_one(owner, outsider, monkeypatch):
    monkeypatch.setattr(duplicates, "RECENT_PASSAGES", 2)
    owner.write("/backups", BACKUPS)
    for number in range(5):
        outsider.write(f"/lunch-{number}", LUNCH)

    assert "much like /backups." in warnings_of(owner.write("/again", REWORDED))


def test_a_document_is_no_duplicate_of_itself_or_of_the_trash(owner):
    owner.write("/backups", BACKUPS)
    assert warnings_of(owner.write("/backups", REWORDED)) == ""
    owner.call("delete", path="/backups")
    assert warnings_of(owner.write("/again", REWORDED)) == ""


def test_no_duplicate_is_named_that_the_writer_cannot_see(owner, outsider):
    owner.write("/secret/backups", BACKUPS)
    confined = Agent(owner.access.space, "confined", folder="/open")
    assert (
        warnings_of(outsider.write("/again", BACKUPS))
        == warnings_of(confined.write("/open/a", BACKUPS))
        == ""
    )


@pytest.mark.parametrize("embeddings", ["off", "on"])
def test_related_documents_are_about_the_same_thing(owner, outsider, request, embeddings):
    if embeddings == "on":
        request.getfixturevalue("real_model")
    owner.write("/a", BACKUPS)
    owner.write("/b", "To restore the database, fetch the nightly backups from object storage.")
    owner.write("/c", LUNCH)
    outsider.write("/d", BACKUPS)
    embed_pending()
    assert [result["path"] for result in owner.call("related", path="/a")["results"]] == ["/b"]
