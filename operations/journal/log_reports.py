"""The operations that give the work log's daily summary and its statistics."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo

from django.db.models import Count, Sum
from pydantic import Field

from base.errors import InvalidArgument
from base.text import format_cost
from base.times import day_bounds
from journal.calls import CallTotals, total_calls
from journal.entries import NEWEST_FIRST, PLAUSIBLE_YEARS
from journal.models import Entry
from journal.text import headline_of
from journal.work_log.log import LogFilter, filter_log
from operations.core.fields import Name, ProjectName, ZonedArguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.documents.listing import TagCount
from operations.journal.log import FilterArguments, LogEntry, shown_entry
from search.facets import count_tags
from search.models import Shelf
from spaces.access import Access

ENTRIES_IN_A_SUMMARY = 200
TAGS_SHOWN = 100
_TAGS_NAMED = 8  # In the text of a summary.
_USAGE = ("input_tokens", "output_tokens", "cost")
_DAYS_AGO = {"today": 0, "yesterday": 1}


class Usage(Part):
    input_tokens: int | None = Field(description="Null: not recorded")
    output_tokens: int | None
    cost: float | None


class AgentTotals(Usage):
    name: str
    entries: int
    calls: int


class DayTotals(Usage):
    day: date
    entries: int
    calls: int


class ToolCalls(Part):
    agent: str
    operation: str
    calls: int
    errors: int


class StatsReply(Reply, Usage):
    entries: int
    sessions: int
    calls: int
    tags: list[TagCount]
    agents: list[AgentTotals]
    tool_calls: list[ToolCalls]
    days: list[DayTotals] = Field(
        description="In `timeZone`, oldest first. A day on which nothing happened is left out"
    )


@operation("log_stats", project_aware=True, example={"since": "30d"})
def log_stats(access: Access, arguments: FilterArguments) -> StatsReply:
    """Entries, tags, agents, tokens, cost and each agent's calls to Memory, in total and day by day."""
    return _statistics(access.narrowed_to(arguments.project), arguments.wanted(), arguments.zone)


@dataclass
class _Totals:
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


def _statistics(access: Access, wanted: LogFilter, zone: tzinfo) -> StatsReply:
    """Add up the work log and the agents' calls: in total, by agent, by day and by tool."""
    total = _Totals()
    by_agent: dict[str, _Totals] = defaultdict(_Totals)
    by_day: dict[date, _Totals] = defaultdict(_Totals)
    by_tool: dict[tuple[str, str], _Totals] = defaultdict(_Totals)
    entries = filter_log(access, wanted)
    # Entries store their day in UTC, and not every engine can find it in another zone.
    groups = entries.values_list("agent", "day" if zone is UTC else "at")
    for agent, when, count, *usage in groups.annotate(Count("pk"), *(Sum(name) for name in _USAGE)):
        day = when if zone is UTC else when.astimezone(zone).date()
        for totals in (total, by_agent[agent], by_day[day]):
            totals.add(entries=count, **dict(zip(_USAGE, usage, strict=True)))
    counted = _calls(access, wanted, zone)
    for agent, tool, calls, errors in counted.by_tool:
        for totals in (total, by_agent[agent], by_tool[agent, tool]):
            totals.add(calls=calls, errors=errors)
    for start, calls in counted.by_time:
        by_day[start.astimezone(zone).date()].add(calls=calls)

    tags = count_tags(access, Shelf.ENTRIES, among=entries if wanted.narrows else None)
    agents = [AgentTotals(name=name, **vars(totals)) for name, totals in by_agent.items()]
    tools = [ToolCalls(agent=agent, operation=tool, **vars(one)) for (agent, tool), one in by_tool.items()]
    return StatsReply(
        sessions=entries.values("session").distinct().count(),
        tags=[TagCount(name=name, count=count) for name, count in tags[:TAGS_SHOWN]],
        agents=sorted(agents, key=lambda one: (-one.entries, -one.calls, one.name)),
        tool_calls=sorted(tools, key=lambda one: (-one.calls, one.agent, one.operation)),
        days=[DayTotals(day=day, **vars(totals)) for day, totals in sorted(by_day.items())],
        **vars(total),
    )


def _calls(access: Access, wanted: LogFilter, zone: tzinfo) -> CallTotals:
    """Count the calls of whole days. They are kept by agent and time, and so match no other filter."""
    if access.project or replace(wanted, agent=None, since=None, until=None).narrows:
        return CallTotals([], [])
    since, until = (
        day_bounds(moment.astimezone(zone).date(), zone)[end]
        if moment and moment.year in PLAUSIBLE_YEARS
        else moment
        for end, moment in enumerate((wanted.since, wanted.until))
    )
    return total_calls(access, agent=wanted.agent, since=since, until=until)


class SummaryArguments(ZonedArguments):
    project: ProjectName = ""
    day: Name = Field("today", description="Like 2026-03-01, or today or yesterday")


class SummaryReply(Reply, Usage):
    day: date
    text: str
    total: int
    sessions: int
    tags: list[TagCount]
    agents: list[AgentTotals]
    entries: list[LogEntry]


@operation("log_summary", project_aware=True, example={"day": "today"})
def log_summary(access: Access, arguments: SummaryArguments) -> SummaryReply:
    """One day's work, as text and as figures."""
    access = access.narrowed_to(arguments.project)
    zone = arguments.zone
    day = _day(arguments.day, zone)
    since, until = day_bounds(day, zone)
    wanted = LogFilter(since=since, until=until)
    statistics = _statistics(access, wanted, zone)
    latest = filter_log(access, wanted).defer("diff").order_by(*NEWEST_FIRST)[:ENTRIES_IN_A_SUMMARY]
    entries = list(latest)[::-1]
    return SummaryReply(
        day=day,
        text=_summary_text(day, zone, statistics, entries),
        total=statistics.entries,
        sessions=statistics.sessions,
        tags=statistics.tags,
        agents=[agent for agent in statistics.agents if agent.entries],
        entries=[shown_entry(entry) for entry in entries],
        **statistics.model_dump(include=set(_USAGE), by_alias=False),
    )


def _summary_text(day: date, zone: tzinfo, statistics: StatsReply, entries: Sequence[Entry]) -> str:
    """Render a day's summary as Markdown. `entries` are the day's latest, oldest first."""
    heading = f"# Work on {day} ({zone})"
    if not (total := statistics.entries):
        return f"{heading}\n\nNothing was logged."
    agents = [f"{agent.name or 'unnamed'} ({agent.entries})" for agent in statistics.agents if agent.entries]
    facts = [f"Entries: {total}. Sessions: {statistics.sessions}. Agents: {', '.join(sorted(agents))}."]
    if tags := [f"{tag.name} ({tag.count})" for tag in statistics.tags[:_TAGS_NAMED]]:
        facts.append(f"Tags: {', '.join(tags)}.")
    facts.append(_usage(statistics))
    if total > len(entries):
        facts.append(f"The latest {len(entries)} entries follow.")
    parts = [heading, " ".join(facts)]
    for title, failures in (("Bugs and failures", True), ("Other work", False)):
        chosen = [one for one in entries if one.is_failure == failures]
        if chosen:
            parts += [f"## {title}", "\n".join(_line(entry, zone) for entry in chosen)]
    return "\n\n".join(parts)


def _usage(total: Usage) -> str:
    amounts = {
        "Input tokens": None if total.input_tokens is None else f"{total.input_tokens:,}",
        "Output tokens": None if total.output_tokens is None else f"{total.output_tokens:,}",
        "Cost": None if total.cost is None else format_cost(total.cost),
    }
    return " ".join(f"{label}: {amount or 'not recorded'}." for label, amount in amounts.items())


def _line(entry: Entry, zone: tzinfo) -> str:
    return f"- {entry.at.astimezone(zone):%H:%M} {headline_of(entry)} ({entry.path})"


def _day(text: str, zone: tzinfo) -> date:
    if text.lower() in _DAYS_AGO:
        return datetime.now(zone).date() - timedelta(days=_DAYS_AGO[text.lower()])
    try:
        if (day := date.fromisoformat(text)).year in PLAUSIBLE_YEARS:
            return day
    except ValueError:
        pass
    raise InvalidArgument("`day` is not valid: give a day like 2026-03-01, today or yesterday.")
