"""Counts each agent's calls in memory and saves the counts in batches, so that no read waits for a write."""

import threading
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from journal.models import CallCount
from spaces.access import Access
from spaces.models import Actor

_QUARTER = timedelta(minutes=15)


class CallTotals(NamedTuple):
    """The same calls counted in two ways. A list may have several rows for one tool or time."""

    by_tool: list[tuple[str, str, int, int]]  # The agent, the operation, its calls and its errors.
    by_time: list[tuple[datetime, int]]  # The start of a quarter of an hour, and its calls.


class _Slot(NamedTuple):
    day: date
    quarter: int

    @classmethod
    def of(cls, moment: datetime) -> "_Slot":
        return cls(moment.date(), timedelta(hours=moment.hour, minutes=moment.minute) // _QUARTER)

    @property
    def start(self) -> datetime:
        return datetime.combine(self.day, time.min, UTC) + self.quarter * _QUARTER


class _Call(NamedTuple):
    actor: Actor
    slot: _Slot
    operation: str
    failed: bool


_unsaved: Counter[_Call] = Counter()
_lock = threading.Lock()


def count_call(access: Access, operation: str, *, failed: bool) -> None:
    with _lock:
        _unsaved[_Call(access.actor, _Slot.of(timezone.now()), operation, failed)] += 1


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


def total_calls(
    access: Access, *, agent: str | None, since: datetime | None, until: datetime | None
) -> CallTotals:
    """Add up the stored and the unsaved counts of one agent or of all, between two times in UTC."""
    first = _Slot.of(since) if since else _Slot(date.min, 0)
    last = _Slot.of(until) if until else _Slot(date.max, 0)
    stored = CallCount.objects.filter(
        ~Q(day=first.day, quarter__lt=first.quarter),
        ~Q(day=last.day, quarter__gt=last.quarter),
        Q(actor__name=agent) if agent else Q(),
        actor__space=access.space,
        day__range=(first.day, last.day),
    )
    tools = stored.values_list("actor__name", "operation").annotate(Sum("calls"), Sum("errors"))
    slots = stored.values_list("day", "quarter").annotate(Sum("calls"))
    totals = CallTotals(list(tools), [(_Slot(day, quarter).start, calls) for day, quarter, calls in slots])
    with _lock:
        unsaved = list(_unsaved.items())
    for (actor, slot, operation, failed), calls in unsaved:
        if actor.space_id == access.space.pk and first <= slot <= last and agent in (None, actor.name):
            totals.by_tool.append((actor.name, operation, calls, calls * failed))
            totals.by_time.append((slot.start, calls))
    return totals


@transaction.atomic
def _add_to_stored(counts: Counter[_Call]) -> None:
    # An actor's space may have been deleted meanwhile. One order for all, so that processes cannot deadlock.
    actors = set(Actor.objects.filter(pk__in={call.actor.pk for call in counts}))
    for call in sorted(counts, key=lambda call: (call.actor.pk, call.slot, call.operation)):
        if call.actor in actors:
            place = {"actor": call.actor, "operation": call.operation, **call.slot._asdict()}
            CallCount.objects.bulk_create([CallCount(calls=0, errors=0, **place)], ignore_conflicts=True)
            CallCount.objects.filter(**place).update(
                calls=F("calls") + counts[call], errors=F("errors") + counts[call] * call.failed
            )
