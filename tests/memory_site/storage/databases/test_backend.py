"""What the rest of Memory takes for granted of any engine."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from memory_site.storage.databases.upkeep import database
from search.models import Change
from spaces.models import Actor, Space

pytestmark = pytest.mark.django_db(transaction=True)


def names():
    return sorted(Space.objects.values_list("name", flat=True))


def in_another_thread(work):
    def connected():
        with closing(connection):
            return work()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(connected).result(timeout=20)


def test_a_failed_transaction_leaves_nothing_and_a_failed_savepoint_only_its_own_part():
    def fail(name):
        with transaction.atomic():
            Space.objects.create(name=name)
            Space.objects.create(name=name)

    with pytest.raises(IntegrityError):
        fail("lost")
    with transaction.atomic():
        Space.objects.create(name="before")
        with pytest.raises(IntegrityError):
            fail("inner")
        Space.objects.create(name="after")
        assert in_another_thread(names) == []
    assert in_another_thread(names) == ["after", "before"]


def test_a_row_that_refers_to_nothing_is_refused_at_the_commit_and_the_connection_goes_on():
    with pytest.raises(IntegrityError), transaction.atomic():
        Actor.objects.create(space_id=10**9, kind="local", name="stray", key="stray")
    with transaction.atomic():
        Space.objects.create(name="next")
    assert (names(), Actor.objects.count()) == (["next"], 0)


def test_values_come_back_exactly():
    space = Space.objects.create(name="100% '%s' ?", is_demo=True, created_at=timezone.now())
    stamp, document = 2**62 + 1, {"zeta": 1.0, "alpha": [1e100, "\0", None]}
    Change.objects.create(space=space, stamp=stamp, items=document, embedded=[])
    change = Change.objects.select_related("space").get(stamp=stamp)
    assert (change.stamp, repr(change.items)) == (stamp, repr(document))
    assert not Change.objects.filter(stamp=stamp - 1).exists()
    assert (change.space.name, change.space.created_at) == (space.name, space.created_at)
    assert change.space.is_demo is True


def test_updates_and_deletions_count_their_own_rows():
    Space.objects.bulk_create(Space(name=name) for name in "abc")
    assert Space.objects.exclude(name="a").update(is_demo=True) == 2
    assert Space.objects.filter(name="z").update(is_demo=True) == 0
    assert Space.objects.filter(name="a").delete()[0] == 1


def test_a_snapshot_holds_up_no_writer_and_sees_none():
    Space.objects.create(name="early")
    with database().snapshot():
        assert names() == ["early"]
        in_another_thread(lambda: Space.objects.create(name="late"))
        assert names() == ["early"]
    assert names() == ["early", "late"]
