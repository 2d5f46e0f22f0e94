"""Counts each agent's calls in memory and saves the counts in batches, so that no read waits for a write."""

import threading
from collections import Counter
from datetime import date
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from journal.models import CallCount
from spaces.access import Access
from spaces.models import Actor


class CallTotal(NamedTuple):
    agent: str
    day: date
    operation: str
    calls: int
    errors: int


class _Call(NamedTuple):
    actor: Actor
    day: date
    operation: str
    failed: bool


_unsaved: Counter[_Call] = Counter()
_lock = threading.Lock()


def count_call(access: Access, operation: str, *, failed: bool) -> None:
    with _lock:
        _unsaved[_Call(access.actor, timezone.now().date(), operation, failed)] += 1


def save_counts() -> None:
    """Add the counts in memory to the stored ones. If the database fails, they wait for the next time."""
    with _lock:
        counts = _unsaved.copy()
        _unsaved.clear()
    try:
        if counts:
            _add_to_stored(counts)
    except Exception:
        with _lock:
            _unsaved.update(counts)
        raise


def list_call_totals(access: Access, *, first: date = date.min, last: date = date.max) -> list[CallTotal]:
    """List the stored and the unsaved counts. Several may be for the same agent, day and operation."""
    stored = CallCount.objects.filter(actor__space=access.space, day__range=(first, last))
    tallies = [
        CallTotal(*row) for row in stored.values_list("actor__name", "day", "operation", "calls", "errors")
    ]
    with _lock:
        return tallies + [
            CallTotal(call.actor.name, call.day, call.operation, count, count * call.failed)
            for call, count in _unsaved.items()
            if call.actor.space_id == access.space.pk and first <= call.day <= last
        ]


@transaction.atomic
def _add_to_stored(counts: Counter[_Call]) -> None:
    # An actor's space may have been deleted meanwhile. One order for all, so that processes cannot deadlock.
    actors = set(Actor.objects.filter(pk__in={call.actor.pk for call in counts}))
    for call in sorted(counts, key=lambda call: (call.actor.pk, call.day, call.operation)):
        if call.actor in actors:
            place = {"actor": call.actor, "day": call.day, "operation": call.operation}
            CallCount.objects.bulk_create([CallCount(calls=0, errors=0, **place)], ignore_conflicts=True)
            CallCount.objects.filter(**place).update(
                calls=F("calls") + counts[call], errors=F("errors") + counts[call] * call.failed
            )
