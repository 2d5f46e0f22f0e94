"""Stores relations. Each row is one period in which a relation existed, so deleting loses nothing."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet
from django.utils import timezone

from base.batches import BATCH_SIZE, batches
from documents.graph.facts import Edge, check_edge, name_key
from documents.models import Document, Relation
from spaces.access import Access


def live_relations(access: Access) -> QuerySet[Relation]:
    return access.query(Relation).filter(deleted_at=None)


def edge_of(relation: Relation) -> Edge:
    return Edge(relation.source, relation.target, relation.type)


def touching(relations: QuerySet[Relation], names: Iterable[str]) -> Iterable[QuerySet[Relation]]:
    """Yield indexed queries for the relations with one of these names at either end. They may overlap."""
    for keys in batches({name_key(name) for name in names}):
        yield relations.filter(source_key__in=keys)
        yield relations.filter(target_key__in=keys)


def rows_touching(relations: QuerySet[Relation], names: Iterable[str]) -> list[Relation]:
    return sorted({row for part in touching(relations, names) for row in part}, key=lambda row: row.pk)


def edges_in(*parts: QuerySet[Relation]) -> list[Edge]:
    """Read these queries as edges, in the order in which the relations were first made."""
    rows = {row for part in parts for row in part.values_list("origin", "pk", "source", "target", "type")}
    return [Edge(*row[2:]) for row in sorted(rows, key=lambda row: (row[0] or row[1], row[1]))]


def edges_touching(access: Access, names: Iterable[str]) -> list[Edge]:
    return edges_in(*touching(live_relations(access), names))


def create_relations(access: Access, edges: Iterable[Edge]) -> list[Edge]:
    """Create relations and return those that are new. Either end may name an entity that does not exist."""
    return _insert(access, [new_row(access, edge) for edge in edges])


def continue_relations(
    access: Access, successors: Iterable[tuple[Relation, Edge]], *, cause: Document | None = None
) -> list[Edge]:
    """Bring deleted relations back as new rows, each in its old position in the graph's order."""
    rows = []
    for earlier, edge in successors:
        rows.append(row := new_row(access, edge))
        row.origin, row.created_with = earlier.lineage, cause
    return _insert(access, rows)


def add_past_relations(access: Access, rows: Sequence[Relation]) -> int:
    """Store the rows of an export with their own times, skipping known ones. Return how many were stored."""
    stored = rows_touching(access.query(Relation), [row.source for row in rows])
    known = {(row.digest, row.created_at) for row in stored}
    live = {row.digest for row in stored if row.deleted_at is None}
    new = []
    for row in rows:
        if (row.digest, row.created_at) not in known and (row.deleted_at or row.digest not in live):
            new.append(row)
            live.update([] if row.deleted_at else [row.digest])
    return len(Relation.objects.bulk_create(new))


def delete_relations(access: Access, edges: Iterable[Edge]) -> int:
    found = (live_relations(access).filter(digest__in=batch) for batch in batches(map(_digest, edges)))
    return sum(_end(access, relations) for relations in found)


def end_relations(
    access: Access, rows: Sequence[Relation], *, cause: Document | None = None, waits_as: str | None = None
) -> int:
    """Mark rows as deleted, because of the document `cause` if there is one.

    With `waits_as`, which is that document's name in the relations, they come back when it is restored.
    """
    waiting = {} if waits_as is None else {"waits_for": cause, "waits_as": waits_as}
    return sum(
        _end(access, Relation.objects.filter(pk__in=ids), deleted_with=cause, **waiting)
        for ids in batches(row.pk for row in rows)
    )


def purge_relations(access: Access, name: str) -> None:
    """Destroy the deleted relations that name an entity."""
    key = name_key(name)
    access.query(Relation).filter(Q(source_key=key) | Q(target_key=key)).exclude(deleted_at=None).delete()


def new_row(access: Access, edge: Edge) -> Relation:
    check_edge(edge)
    return Relation(
        space_id=access.space.pk,
        **edge._asdict(),
        source_key=name_key(edge.source),
        target_key=name_key(edge.target),
        digest=_digest(edge),
        created_at=timezone.now(),
        created_by_id=access.actor.pk,
    )


def _digest(edge: Edge) -> str:
    return hashlib.blake2b(json.dumps(edge).encode(), digest_size=16).hexdigest()


def _insert(access: Access, rows: list[Relation]) -> list[Edge]:
    new: dict[str, Relation] = {}
    for row in rows:
        new.setdefault(row.digest, row)
    for digests in batches(list(new)):
        for digest in live_relations(access).filter(digest__in=digests).values_list("digest", flat=True):
            del new[digest]
    Relation.objects.bulk_create(new.values(), batch_size=BATCH_SIZE)
    return [edge_of(row) for row in new.values()]


def _end(access: Access, relations: QuerySet[Relation], **columns: object) -> int:
    return relations.update(deleted_at=timezone.now(), deleted_by=access.actor, **columns)
