import pytest

from tests.support.crashes import kill_repeatedly


# The stand-in for a libSQL server, like a real one, keeps a dead client's transaction until that times out.
@pytest.mark.engine("sqlite", "libsql", "postgresql")
def test_every_acknowledged_write_capture_and_sync_outlives_a_kill(start_server):
    server = start_server(workers=2, MEMORY_RATE_LIMIT="0")
    outcome = kill_repeatedly(server, rounds=2, writers=4, longest_seconds=1, seed=1)
    assert outcome.acknowledged >= 24
    assert min(outcome.turns, outcome.syncs) >= 2
