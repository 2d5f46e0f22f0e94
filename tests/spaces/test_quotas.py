import time
from concurrent.futures import Future

import pytest
from django.db import OperationalError, connection

from spaces import quotas
from spaces.models import Quota
from spaces.quotas import forgive, spend

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def become_process(monkeypatch):
    """Switch between the reserves that separate processes would hold."""
    reserves = {}

    def become(name):
        monkeypatch.setattr(quotas, "_reserves", reserves.setdefault(name, {}))

    become("first")
    return become


def granted(times, key="key", limit=3):
    return sum(spend(key, limit=limit, window_seconds=60).granted for _ in range(times))


@pytest.mark.parametrize("limit", [1, 3, 100, 257])
def test_exactly_the_limit_is_granted(limit):
    assert granted(limit + 5, limit=limit) == limit


def test_what_remains_counts_down_to_a_refusal_that_says_how_long_to_wait():
    allowances = [spend("key", limit=200, window_seconds=60) for _ in range(201)]
    assert [allowance.remaining for allowance in allowances] == [*range(199, -1, -1), 0]
    assert not allowances[-1].granted
    assert 1 <= allowances[-1].retry_after <= 60


def test_keys_are_counted_apart():
    assert (granted(5, "one"), granted(5, "other")) == (3, 3)


def test_processes_share_one_limit(become_process):
    total = 0
    for turn in range(90):
        become_process(turn % 3)
        total += granted(7, limit=500)
    assert total == 500


def test_a_new_window_starts_afresh(monkeypatch):
    granted(5)
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert granted(5) == 3


def test_forgiving_reaches_every_process(become_process):
    granted(5)
    become_process("second")
    forgive("key")
    become_process("first")
    assert granted(5) == 3


def test_most_requests_cost_no_query(django_assert_num_queries):
    granted(1, limit=6000)
    with django_assert_num_queries(0):
        assert granted(100, limit=6000) == 100


def test_a_caller_past_its_limit_does_not_take_the_write_lock(django_assert_num_queries):
    granted(3)
    with django_assert_num_queries(1) as queries:
        assert granted(1) == 0
    assert queries[0]["sql"].startswith("SELECT")


def test_requests_go_on_when_the_count_cannot_be_stored():
    def full_disk(execute, sql, *rest):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(full_disk):
        assert granted(2) == 2


@pytest.fixture
def put_off(monkeypatch):
    """Keeps each write that is put aside, as if another writer had the lock. Waiting for one fails."""

    class PutOff(Future):
        def result(self):
            raise TimeoutError

    writes = []
    monkeypatch.setattr(quotas, "_unstored", {})
    monkeypatch.setattr(quotas, "write_aside", lambda write: writes.append(write) or PutOff())
    return writes


def test_a_hurried_caller_gets_half_of_what_is_left_without_the_lock_and_is_counted_later(put_off):
    granted(20, limit=100)
    assert all(spend("key", limit=100, window_seconds=60, hurried=True).granted for _ in range(40))
    for write in put_off:
        write()
    assert Quota.objects.get().used == 60


def test_a_hurried_caller_waits_for_the_lock_before_it_gets_more(put_off):
    for _ in range(50):
        spend("key", limit=100, window_seconds=60, hurried=True)
    with pytest.raises(TimeoutError):
        spend("key", limit=100, window_seconds=60, hurried=True)
