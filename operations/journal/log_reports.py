"""The operations that give the work log's daily summary and its statistics."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from pydantic import Field

from base.errors import InvalidArgument
from journal.entries import NEWEST_FIRST, PLAUSIBLE_YEARS
from journal.work_log.log import LogFilter, filter_log
from journal.work_log.statistics import Statistics, log_statistics
from journal.work_log.summaries import summary_text
from operations.core.arguments import Arguments
from operations.core.fields import Name
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.documents.listing import TagCount
from operations.journal.log import FilterArguments, LogEntry, shown_entry
from spaces.access import Access

ENTRIES_IN_A_SUMMARY = 200
TAGS_SHOWN = 100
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
        description="In UTC, oldest first. A day on which nothing happened is left out"
    )


@operation("log_stats", example={"since": "30d"})
def log_stats(access: Access, arguments: FilterArguments) -> StatsReply:
    """Entries, tags, agents, tokens, cost and each agent's calls to Memory, in total and day by day."""
    statistics = log_statistics(access, arguments.wanted())
    tools = sorted(statistics.by_tool.items(), key=lambda item: (-item[1].calls, item[0]))
    return StatsReply(
        sessions=statistics.sessions,
        tags=_tags(statistics),
        agents=_agents(statistics),
        tool_calls=[ToolCalls(agent=agent, operation=name, **vars(one)) for (agent, name), one in tools],
        days=[DayTotals(day=day, **vars(totals)) for day, totals in sorted(statistics.by_day.items())],
        **vars(statistics.total),
    )


class SummaryArguments(Arguments):
    day: Name = Field("today", description="Like 2026-03-01, or today or yesterday")
    time_zone: Name = Field("UTC", description="Where the day is, like Asia/Tokyo")


class SummaryReply(Reply, Usage):
    day: date
    text: str
    total: int
    sessions: int
    tags: list[TagCount]
    agents: list[AgentTotals]
    entries: list[LogEntry]


@operation("log_summary", example={"day": "today"})
def log_summary(access: Access, arguments: SummaryArguments) -> SummaryReply:
    """One day's work, as text and as figures."""
    zone = _zone(arguments.time_zone)
    day = _day(arguments.day, zone)
    since, until = (datetime.combine(day, edge, zone).astimezone(UTC) for edge in (time.min, time.max))
    wanted = LogFilter(since=since, until=until)
    statistics = log_statistics(access, wanted)
    latest = filter_log(access, wanted).defer("diff").order_by(*NEWEST_FIRST)[:ENTRIES_IN_A_SUMMARY]
    entries = list(latest)[::-1]
    return SummaryReply(
        day=day,
        text=summary_text(day, zone, statistics, entries),
        total=statistics.total.entries,
        sessions=statistics.sessions,
        tags=_tags(statistics),
        agents=[agent for agent in _agents(statistics) if agent.entries],
        entries=[shown_entry(entry) for entry in entries],
        **dict(Usage.model_validate(statistics.total)),
    )


def _tags(statistics: Statistics) -> list[TagCount]:
    return [TagCount(name=name, count=count) for name, count in statistics.tags[:TAGS_SHOWN]]


def _agents(statistics: Statistics) -> list[AgentTotals]:
    agents = [AgentTotals(name=name, **vars(totals)) for name, totals in statistics.by_agent.items()]
    return sorted(agents, key=lambda agent: (-agent.entries, -agent.calls, agent.name))


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidArgument(f"There is no time zone {name!r}. Give one like Europe/Berlin.") from None


def _day(text: str, zone: tzinfo) -> date:
    if text.lower() in _DAYS_AGO:
        return datetime.now(zone).date() - timedelta(days=_DAYS_AGO[text.lower()])
    try:
        if (day := date.fromisoformat(text)).year in PLAUSIBLE_YEARS:
            return day
    except ValueError:
        pass
    raise InvalidArgument("`day` is not valid: give a day like 2026-03-01, today or yesterday.")
