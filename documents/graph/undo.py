"""Undoes what one actor did to relations, in two steps: before the documents are reverted, and after."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from base.batches import batches
from base.undoing import Undone
from documents.graph.facts import Edge
from documents.graph.following import entity_name
from documents.graph.relations import continue_relations, edge_of, end_relations, rows_touching
from documents.models import Relation
from search.models import Shelf
from spaces.access import Access
from spaces.models import Actor


class _Event(NamedTuple):
    at: datetime
    by: str
    made: bool


def undo_relations(access: Access, undone: Undone, *, actor: Actor, since: datetime) -> None:
    """Undo the relations that the actor made or deleted directly. The others follow their entities."""
    made, deleted = _work_of(actor, since, undone.started_at)
    touched = access.query(Relation).filter(made & Q(created_with=None) | deleted & Q(deleted_with=None))
    ending, returning = [], []
    for edge, rows in _lives(access, {row.lineage for row in touched}).items():
        events, last = list(_events(rows)), rows[-1]
        first = next(n for n, event in enumerate(events) if event.by == actor.name and event.at >= since)
        existed, exists = not events[first].made, last.deleted_at is None or last.waits_for_id is not None
        if existed == exists:
            continue
        path = f"relation:{edge.source} -[{edge.type}]-> {edge.target}"
        if others := [event.by for event in events[first:] if event.by != actor.name]:
            undone.skipped[path] = f"{others[-1]} changed it afterwards."
            continue
        undone.reverted.append(path)
        if existed:
            returning.append((last, edge))
        elif last.deleted_at:
            Relation.objects.filter(pk=last.pk).update(waits_for=None)
        else:
            ending.append(last)
    end_relations(access, ending)
    continue_relations(access, returning)


def settle_relations(access: Access, undone: Undone, *, actor: Actor, since: datetime) -> None:
    """Correct the two cases in which following an entity does not restore the earlier relations."""
    access = access.without_folder_limit()
    made, deleted = _work_of(actor, since, undone.started_at)

    # An entity that this undo has sent to the trash has no claim on relations that others made.
    taken = access.query(Relation).filter(
        deleted_by=access.actor, deleted_at__gte=undone.started_at, waits_for__shelf=Shelf.TRASH
    )
    taken.exclude(made).update(deleted_at=None, deleted_by=None, deleted_with=None, waits_for=None)

    # One that the actor deleted and made again has not come out of the trash, so nothing has followed it.
    left_behind = access.query(Relation).filter(deleted & ~made, waits_for=None, deleted_with__isnull=False)
    reverted = set(undone.reverted)
    returning = []
    for row in left_behind.select_related("deleted_with").order_by("pk"):
        document, edge = row.deleted_with, edge_of(row)
        went_back = document and document.path in reverted and entity_name(document) in edge.ends
        if went_back and not _has_successor(access, row):
            returning.append((row, edge))
    continue_relations(access, returning)


def _work_of(actor: Actor, since: datetime, until: datetime) -> tuple[Q, Q]:
    return (
        Q(created_by=actor, created_label="", created_at__gte=since, created_at__lt=until),
        Q(deleted_by=actor, deleted_label="", deleted_at__gte=since, deleted_at__lt=until),
    )


def _lives(access: Access, lineages: set[int]) -> dict[Edge, list[Relation]]:
    """Collect every row of these relations, oldest first, under the names that they have now."""
    relations = access.query(Relation).select_related("created_by", "deleted_by")
    families = defaultdict(list)
    for batch in batches(lineages):
        for row in relations.filter(Q(pk__in=batch) | Q(origin__in=batch)).order_by("pk"):
            families[row.lineage].append(row)
    lives: dict[Edge, set[Relation]] = defaultdict(set)
    for family in families.values():
        lives[edge_of(family[-1])].update(family)
    for row in rows_touching(relations, [edge.source for edge in lives]):
        lives.get(edge_of(row), set()).add(row)
    return {edge: sorted(rows, key=lambda row: row.pk) for edge, rows in lives.items()}


def _events(rows: list[Relation]) -> Iterator[_Event]:
    for row in rows:
        if row.created_with_id is None:
            yield _Event(row.created_at, _name(row.created_by, row.created_label), made=True)
        if row.deleted_at and row.deleted_by and row.deleted_with_id is None:
            yield _Event(row.deleted_at, _name(row.deleted_by, row.deleted_label), made=False)


def _name(actor: Actor, label: str) -> str:
    return f"{label} (imported)" if label else actor.name


def _has_successor(access: Access, row: Relation) -> bool:
    return access.query(Relation).filter(source_key=row.source_key, digest=row.digest, pk__gt=row.pk).exists()
