import json
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from journal import calls
from operations.core.operation import observers
from operations.journal import upkeep
from operations.journal.upkeep import count_agents_calls
from tests.support.mcp import Connections
from tests.support.server import wait_until


@pytest.fixture
def counting(db):
    observers.append(count_agents_calls)
    yield
    observers.remove(count_agents_calls)
    calls.save_counts()


def counted(agent):
    listed = agent.call("log_stats")["toolCalls"]
    return [tuple(one.values()) for one in listed if one["operation"] != "log_stats"]


def test_calls_are_counted_by_agent_before_and_after_they_are_saved(
    owner, teammate, outsider, person, counting
):
    owner.found("tea")
    outsider.found("tea")
    person.get("/log")
    calls.save_counts()
    owner.found("tea")
    teammate.refused("read", path="/missing")
    expected = [("owner", "search", 2, 0), ("teammate", "read", 1, 1)]
    assert counted(owner) == expected
    calls.save_counts()
    assert counted(owner) == expected


def test_a_read_writes_nothing_and_a_failed_save_loses_nothing(owner, counting):
    def read_only(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE")):
            raise OperationalError("database is locked")
        return execute(sql, *rest)

    with connection.execute_wrapper(read_only):
        owner.listed()
        with pytest.raises(OperationalError):
            calls.save_counts()
    calls.save_counts()
    assert counted(owner) == [("owner", "list", 1, 0)]


def test_pruning_is_done_again_and_again_and_outlasts_a_failure(db, monkeypatch):
    attempts = []

    def prune_every_space():
        attempts.append(True)
        raise OperationalError("database is locked")

    monkeypatch.setattr(upkeep, "prune_every_space", prune_every_space)
    monkeypatch.setattr(upkeep, "PRUNE_SECONDS", 0.01)
    with upkeep.upkeep(pruning=True):
        wait_until(lambda: len(attempts) >= 3)


def test_memory_mcp_saves_its_counts_when_it_ends(installation, mcp_client):
    with closing(Connections()) as first:
        first.stdio(installation, name="zed").call("memory_log", name="Work")
    stats = json.loads(mcp_client.stdio(installation).resource("memory://stats"))
    assert stats["toolCalls"] == [{"agent": "local:zed", "operation": "log", "calls": 1, "errors": 0}]
