from datetime import timedelta

from django.utils import timezone

from tests.support.agent import Agent


def test_an_entry_is_found_by_a_question_and_only_in_its_space(owner, outsider, entry):
    backups = entry(owner, "Backups run nightly", tags=["ops"])
    entry(owner, "Lunch is at noon")
    assert owner.found("when do backups run") == [backups]
    assert owner.found("backup", tags=["ops"]) == [backups]
    assert owner.found("backup", tags=["db"]) == []
    assert outsider.found("when do backups run") == []


def test_turns_are_found_only_when_asked_for(owner, entry):
    turn, memory = entry(owner, "I like tea", kind="turn"), entry(owner, "Likes tea")
    assert owner.found("tea") == [memory]
    assert owner.found("tea", kind="turn") == [turn]


def test_what_belongs_to_a_user_is_found_only_for_that_user(owner, entry):
    shared, own = entry(owner, "Tea is in the kitchen"), entry(owner, "Likes tea", user_id="u1")
    assert owner.found("tea") == owner.found("tea", userId="u2") == [shared]
    assert set(owner.found("tea", userId="u1")) == {shared, own}


def test_an_expired_entry_is_not_found(owner, entry):
    entry(owner, "Old tea", expires_at=timezone.now() - timedelta(seconds=1))
    fresh = entry(owner, "Fresh tea", expires_at=timezone.now() + timedelta(hours=1))
    assert owner.found("tea") == [fresh]


def test_entries_lie_in_no_folder(owner, entry):
    entry(owner, "Likes tea")
    assert owner.found("tea", folder="/notes") == []
    assert Agent(owner.access.space, "confined", folder="/notes").found("tea") == []


def test_a_record_without_sections_is_not_found(owner, entry):
    entry(owner, "", title="Tea", sections=None)
    assert owner.found("tea") == []
