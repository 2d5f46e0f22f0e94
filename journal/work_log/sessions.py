"""Derives sessions for entries that name none: an agent's entries without a long pause count as one."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from journal.entries import live_entries
from journal.models import Entry, EntryKind
from spaces.access import Access

LONGEST_PAUSE = timedelta(hours=1)


def derive_sessions(access: Access, entries: Sequence[Entry]) -> None:
    """Put each entry that has no session into that of its agent's nearest entry, or else into a new one.

    A derived session never reaches from one project into another.
    """
    loose = sorted((entry for entry in entries if not entry.session), key=lambda entry: entry.at)
    if not loose:
        return
    nearby = live_entries(access).filter(
        kind=EntryKind.LOG,
        session_is_derived=True,
        at__range=(loose[0].at - LONGEST_PAUSE, loose[-1].at + LONGEST_PAUSE),
    )
    timelines: dict[tuple[str, str], list[tuple[datetime, str]]] = defaultdict(list)
    for agent, project, at, session in nearby.order_by("at").values_list("agent", "project", "at", "session"):
        timelines[agent, project].append((at, session))
    for entry in loose:
        timeline = timelines[entry.agent, entry.project]
        place = bisect_left(timeline, (entry.at, ""))
        neighbours = timeline[max(place - 1, 0) : place + 1]
        joined = next((session for at, session in neighbours if abs(at - entry.at) <= LONGEST_PAUSE), None)
        entry.session, entry.session_is_derived = joined or _name(entry), True
        insort(timeline, (entry.at, entry.session))


def name_part(text: str) -> str:
    """Spell an agent or a project as the id of a derived session does."""
    return re.sub(r"[^\w.]+", "-", text).strip("-.")[:60]


def _name(first: Entry) -> str:
    agent, project = name_part(first.agent), name_part(first.project)
    return "-".join(filter(None, [agent or "session", project, f"{first.at:%Y%m%d-%H%M%S}"]))
