"""Writes the summary of one day's work from its entries."""

from collections.abc import Sequence
from datetime import date, tzinfo

from journal.models import Entry
from journal.text import headline_of
from journal.work_log.log import is_failure
from journal.work_log.statistics import Statistics, Totals

_TAGS_NAMED = 8


def summary_text(day: date, zone: tzinfo, statistics: Statistics, entries: Sequence[Entry]) -> str:
    """Render a day's summary as Markdown. `entries` are the day's latest, oldest first."""
    heading = f"# Work on {day} ({zone})"
    if not (total := statistics.total.entries):
        return f"{heading}\n\nNothing was logged."
    agents = [
        f"{name or 'unnamed'} ({one.entries})" for name, one in statistics.by_agent.items() if one.entries
    ]
    facts = [f"Entries: {total}. Sessions: {statistics.sessions}. Agents: {', '.join(sorted(agents))}."]
    if statistics.tags:
        facts.append(
            f"Tags: {', '.join(f'{tag} ({count})' for tag, count in statistics.tags[:_TAGS_NAMED])}."
        )
    facts.append(_usage(statistics.total))
    if total > len(entries):
        facts.append(f"The latest {len(entries)} entries follow.")
    parts = [heading, " ".join(facts)]
    for title, failures in (("Bugs and failures", True), ("Other work", False)):
        chosen = [one for one in entries if is_failure(one.name, one.problem, one.tags) == failures]
        if chosen:
            parts += [f"## {title}", "\n".join(_line(entry, zone) for entry in chosen)]
    return "\n\n".join(parts)


def _usage(total: Totals) -> str:
    amounts = {"Input tokens": total.input_tokens, "Output tokens": total.output_tokens, "Cost": total.cost}
    return " ".join(
        f"{label}: {'not recorded' if amount is None else format(amount, ',')}."
        for label, amount in amounts.items()
    )


def _line(entry: Entry, zone: tzinfo) -> str:
    return f"- {entry.at.astimezone(zone):%H:%M} {headline_of(entry)} ({entry.path})"
