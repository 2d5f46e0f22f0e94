"""Gives results the later statements that seem to change them, and a write the earlier ones."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pydantic import Field

from base.projects import ALL_PROJECTS
from base.text import shorten
from documents.models import Document
from operations.core.replies import Omittable, Part
from operations.facts.authors import with_authors
from operations.facts.dismissals import dismissed
from operations.search_results import speaker_of
from search.facts.conflicts import related_to_write
from search.facts.newer import conflicts_in_documents, with_newer
from search.models import Shelf
from search.querying.filters import Filters
from search.querying.hits import Conflict, Hit
from search.querying.snippets import SNIPPET_CHARACTERS
from search.supersessions import successions
from spaces.access import Access

MOST_NEWER, MOST_RELATED = 2, 3
RELATED_HINT = (
    "If this changes or repeats what is under `related`, edit that text. "
    "If all of that note or path#Heading is outdated, pass it as `supersedes` instead."
)


class RelatedStatement(Part):
    path: str
    heading: str
    snippet: str
    turn: Omittable[int] = Field(None, description="For a session")


class NewerStatement(RelatedStatement):
    updated_at: datetime = Field(description="When this statement was written")
    actor: str = Field(description="Who wrote it")


def with_current_facts(access: Access, hits: Sequence[Hit], query: str, filters: Filters) -> list[Hit]:
    """Give hits their `newer`: at most two, and from different places."""
    hits = with_newer(access, hits, query, filters)
    conflicts = _open(access, filters, [conflict for hit in hits for conflict in hit.newer])
    chosen = _credited(access, [_chosen([one for one in hit.newer if one in conflicts]) for hit in hits])
    return [replace(hit, newer=newer) if hit.newer else hit for hit, newer in zip(hits, chosen, strict=True)]


def newer_in_documents(access: Access, paths: Sequence[str], filters: Filters) -> dict[str, list[Conflict]]:
    """Give the same for documents that are shown whole, by their paths."""
    conflicts = _open(access, filters, conflicts_in_documents(access, paths, filters))
    chosen = [_chosen([one for one in conflicts if one.earlier.path == path]) for path in paths]
    return dict(zip(paths, _credited(access, chosen), strict=True))


def without_those_in_newer(hits: Sequence[Hit]) -> list[Hit]:
    """Leave out each hit whose whole text is printed anyway, as the later statement of another."""
    printed = {(one.later.passage, one.later.snippet) for hit in hits for one in hit.newer}
    return [hit for hit in hits if hit.newer or (hit.passage, " ".join(hit.text.split())) not in printed]


def shown_newer(conflicts: Sequence[Conflict]) -> list[NewerStatement]:
    return [
        NewerStatement.model_validate(replace(later, updated_at=later.written_at))
        for _, later, _ in conflicts
    ]


def newer_text(conflicts: Sequence[Conflict], *, before: str = "\n") -> str:
    """Put later statements as a briefing and a recall print them, each after `before`."""
    return "".join(
        f"{before}This may have changed. On {later.written_at:%Y-%m-%d}, "
        + f"{_author(later)} in {later.path}: "
        + shorten(later.snippet, SNIPPET_CHARACTERS)
        for _, later, _ in conflicts
    )


def _author(hit: Hit) -> str:
    return f"{speaker_of(hit)} said" if hit.role else f"{hit.actor} wrote"


def related_statements(access: Access, ref: int, written: str) -> list[RelatedStatement]:
    if not (hits := related_to_write(access, ref, written)):
        return []
    known = successions(access)
    current = [hit for hit in hits if not known.successor_of(*hit.place)]
    return [RelatedStatement.model_validate(hit) for hit in current[:MOST_RELATED]]


def _open(access: Access, filters: Filters, conflicts: Sequence[Conflict]) -> list[Conflict]:
    """Leave out the conflicts that were dismissed, or whose later statement is superseded itself."""
    if not conflicts:
        return []
    gone = dismissed(access, [conflict[:2] for conflict in conflicts])
    known = successions(access.narrowed_to(filters.project or ALL_PROJECTS))
    return [
        one
        for place, one in enumerate(conflicts)
        if place not in gone and not known.successor_of(*one.later.place)
    ]


def _credited(access: Access, groups: list[list[Conflict]]) -> list[list[Conflict]]:
    """Name the authors of the later statements."""
    later = [one.later for group in groups for one in group]
    if not (refs := {hit.ref for hit in later if hit.shelf == Shelf.DOCUMENTS}):
        return groups
    credited = iter(with_authors(later, access.query(Document).in_bulk(refs)))
    return [[one._replace(later=next(credited)) for one in group] for group in groups]


def _chosen(conflicts: Sequence[Conflict]) -> list[Conflict]:
    """Keep the surest of each of the two surest sources, and put the newest first."""
    surest: dict[str, Conflict] = {}
    for conflict in conflicts:
        surest.setdefault(conflict.later.path, conflict)
    return sorted(list(surest.values())[:MOST_NEWER], key=lambda one: one.later.written_at, reverse=True)
