"""Correcting an entry. The admin's tests cover each kind, and undo."""

import pytest


@pytest.mark.parametrize("given", [{"content": "Text"}, {"name": ""}, {"cost": -1}, {"userId": "u1"}])
def test_a_field_that_an_entry_cannot_have_is_refused(owner, given):
    owner.call("log", id="build", name="Fix")
    assert owner.refused("correct_entry", id="build", **given).status == 400
    assert len(owner.call("changes")["changes"]) == 1


def test_the_same_values_make_no_change(owner):
    owner.call("log", id="build", name="Fix")
    owner.call("correct_entry", id="build", name=" Fix ", problem="")
    assert len(owner.call("changes")["changes"]) == 1


def test_a_memory_of_a_user_is_not_for_an_agent_to_correct(owner):
    owner.call("remember", id="tea", content="Likes tea", userId="u1")
    assert owner.refused("correct_entry", id="tea", content="Likes coffee").code == "NOT_FOUND"
