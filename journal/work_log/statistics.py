"""Adds up the work log and the agents' calls, by agent and by day."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Count, Sum

from journal.calls import CallTotal, list_call_totals
from journal.work_log.log import LogFilter, filter_log
from search.facets import count_tags
from search.models import Shelf
from spaces.access import Access

_USAGE = ("input_tokens", "output_tokens", "cost")


@dataclass
class Totals:
    entries: int = 0
    calls: int = 0
    errors: int = 0
    # None until an entry has recorded one.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None

    def add(self, **amounts: float | None) -> None:
        for name, amount in amounts.items():
            if amount is not None:
                setattr(self, name, round((getattr(self, name) or 0) + amount, 9))


@dataclass
class Statistics:
    sessions: int
    tags: list[tuple[str, int]]
    total: Totals = field(default_factory=Totals)
    by_agent: dict[str, Totals] = field(default_factory=lambda: defaultdict(Totals))
    by_day: dict[date, Totals] = field(default_factory=lambda: defaultdict(Totals))
    by_tool: dict[tuple[str, str], Totals] = field(default_factory=lambda: defaultdict(Totals))


def log_statistics(access: Access, wanted: LogFilter) -> Statistics:
    entries = filter_log(access, wanted)
    statistics = Statistics(
        sessions=entries.values("session").distinct().count(),
        tags=count_tags(access, Shelf.ENTRIES, among=None if wanted == LogFilter() else entries),
    )
    groups = entries.values_list("agent", "day").annotate(Count("pk"), *(Sum(name) for name in _USAGE))
    for agent, day, count, *usage in groups:
        for totals in (statistics.total, statistics.by_agent[agent], statistics.by_day[day]):
            totals.add(entries=count, **dict(zip(_USAGE, usage, strict=True)))
    for agent, day, operation, calls, errors in _call_totals(access, wanted):
        tool = statistics.by_tool[agent, operation]
        for totals in (statistics.total, statistics.by_agent[agent], statistics.by_day[day], tool):
            totals.add(calls=calls, errors=errors)
    return statistics


def _call_totals(access: Access, wanted: LogFilter) -> list[CallTotal]:
    """List the counts of calls. They are kept by agent and day, so none matches a task, session or tag."""
    if wanted.task or wanted.session or wanted.tags:
        return []
    first = wanted.since.date() if wanted.since else date.min
    last = wanted.until.date() if wanted.until else date.max
    return [
        tally
        for tally in list_call_totals(access, first=first, last=last)
        if wanted.agent in (None, tally.agent)
    ]
