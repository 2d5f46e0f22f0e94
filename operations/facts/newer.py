"""Gives results the later statements that seem to change them, and a write the earlier ones."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pydantic import Field

from base.projects import ALL_PROJECTS
from operations.core.replies import Omittable, Part
from operations.facts.dismissals import dismissed
from search.facts.conflicts import related_to_write
from search.facts.newer import with_newer
from search.querying.filters import Filters
from search.querying.hits import Conflict, Hit
from search.supersessions import successions
from spaces.access import Access

MOST_NEWER, MOST_RELATED = 2, 3
RELATED_HINT = (
    "If this changes or repeats what is under `related`, edit that text, or pass its path as `supersedes`."
)


class RelatedStatement(Part):
    path: str
    heading: str
    snippet: str
    turn: Omittable[int] = Field(None, description="For a session")


class NewerStatement(RelatedStatement):
    updated_at: datetime = Field(description="When this statement was written")
    actor: str


def with_current_facts(access: Access, hits: Sequence[Hit], query: str, filters: Filters) -> list[Hit]:
    """Give hits their `newer`: at most two, from different places, and none that is dismissed or superseded."""
    hits = with_newer(access, hits, query, filters)
    conflicts = [conflict for hit in hits for conflict in hit.newer]
    if not conflicts:
        return hits
    gone = [conflicts[place] for place in dismissed(access, [conflict[:2] for conflict in conflicts])]
    known = successions(access.narrowed_to(filters.project or ALL_PROJECTS))
    gone += [conflict for conflict in conflicts if known.successor_of(*conflict.later.place)]
    return [replace(hit, newer=_chosen([one for one in hit.newer if one not in gone])) for hit in hits]


def shown_newer(conflicts: Sequence[Conflict]) -> list[NewerStatement]:
    return [
        NewerStatement.model_validate(replace(later, updated_at=later.written_at))
        for _, later, _ in conflicts
    ]


def newer_lines(hit: Hit) -> list[str]:
    """Put a hit's later statements as a briefing and a recall print them."""
    return [
        f"Later, on {later.written_at:%Y-%m-%d}, {later.actor} in {later.path}: {later.snippet}"
        for _, later, _ in hit.newer
    ]


def related_statements(access: Access, ref: int, written: str) -> list[RelatedStatement]:
    if not (hits := related_to_write(access, ref, written)):
        return []
    known = successions(access)
    current = [hit for hit in hits if not known.successor_of(*hit.place)]
    return [RelatedStatement.model_validate(hit) for hit in current[:MOST_RELATED]]


def _chosen(conflicts: Sequence[Conflict]) -> list[Conflict]:
    """Keep the surest of each of the two surest sources, and put the newest first."""
    surest: dict[str, Conflict] = {}
    for conflict in conflicts:
        surest.setdefault(conflict.later.path, conflict)
    return sorted(list(surest.values())[:MOST_NEWER], key=lambda one: one.later.written_at, reverse=True)
