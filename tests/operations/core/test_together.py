"""Several calls as one change."""

import pytest

from base.errors import NotFound
from operations.core.together import one_change
from operations.documents.writing import delete, write


def test_the_calls_are_one_change_that_one_undo_takes_back(owner):
    with one_change(owner.access) as calls:
        for path in ("/a", "/b"):
            calls.run(write, path=path, content=path)
    [change] = owner.call("changes")["changes"]
    assert (change["id"], change["operation"], change["itemCount"]) == (calls.outcome.recorded_as, "write", 2)
    assert owner.call("undo", changeIds=[change["id"]])["reverted"] == ["/a", "/b"]


def test_a_refusal_takes_back_the_calls_before_it(owner):
    def write_and_fail():
        with one_change(owner.access) as calls:
            calls.run(write, path="/a", content="Text")
            calls.run(delete, path="/missing")

    with pytest.raises(NotFound):
        write_and_fail()
    assert owner.listed() == owner.call("changes")["changes"] == []


def test_the_database_is_scrubbed_once_and_after_the_commit(owner, transactional_db, monkeypatch):
    scrubs = []
    monkeypatch.setattr("operations.core.scrubbing.scrub", lambda **_: scrubs.append(1) or [])
    with one_change(owner.access) as calls:
        for path in ("/a", "/b"):
            calls.run(write, path=path, content=path)
            calls.run(delete, path=path, permanent=True)
    [warning] = calls.outcome.warnings
    assert (scrubs, warning.split()[0]) == ([1], "Backups")
