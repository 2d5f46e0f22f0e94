"""Stores relations. Each row is one period in which a relation existed, so deleting loses nothing."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet
from django.utils import timezone

from base.batches import BATCH_SIZE, batches
from documents.graph.facts import Edge, check_edge, name_key
from documents.models import Action, Relation
from ledger.models import StoreId
from ledger.recording import Touched, forget_states, record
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


def edges_among(access: Access, names: Iterable[str]) -> list[Edge]:
    """Find the relations with both ends among a few hundred names."""
    keys = [name_key(name) for name in names]
    return edges_in(live_relations(access).filter(source_key__in=keys, target_key__in=keys))


def create_relations(access: Access, edges: Iterable[Edge]) -> list[Edge]:
    """Create relations and return those that are new. Either end may name an entity that does not exist."""
    return change_relations(access, starting=[new_row(access, edge) for edge in edges])


def delete_relations(access: Access, edges: Iterable[Edge]) -> int:
    change_relations(access, ending=(rows := find_relations(access, edges)))
    return len(rows)


def find_relations(access: Access, edges: Iterable[Edge]) -> list[Relation]:
    """Return the live rows of these edges."""
    digests = batches(dict.fromkeys(map(digest_of, edges)))
    return [
        row for batch in digests for row in live_relations(access).filter(digest__in=batch).order_by("pk")
    ]


def change_relations(
    access: Access, *, ending: Sequence[Relation] = (), starting: Sequence[Relation] = ()
) -> list[Edge]:
    """Delete some live rows, add new ones unless they exist, and return the edges that were added.

    The caller sets `deleted_with` and `waits_for` on a row that ends because of an entity. A new row that
    continues one of the ending rows is recorded as its renaming.
    """
    access.require_write_in("")
    now = timezone.now()
    groups = defaultdict(list)
    for row in ending:
        groups[row.deleted_with_id, row.waits_for_id, row.waits_as].append(row.pk)
    for (cause, waits_for, waits_as), ids in groups.items():
        why = {"deleted_with_id": cause, "waits_for_id": waits_for, "waits_as": waits_as}
        for batch in batches(ids):
            Relation.objects.filter(pk__in=batch).update(deleted_at=now, deleted_by=access.actor, **why)
    new: dict[str, Relation] = {}
    for row in starting:
        new.setdefault(row.digest, row)
    for digests in batches(list(new)):
        for digest in live_relations(access).filter(digest__in=digests).values_list("digest", flat=True):
            del new[digest]
    Relation.objects.bulk_create(new.values(), batch_size=BATCH_SIZE)
    unreplaced = {row.lineage: row for row in ending}
    started = [_started(row, unreplaced.pop(row.lineage, None)) for row in new.values()]
    ended = [_touched(row, Action.DELETED, row.pk, row.deleted_with_id) for row in unreplaced.values()]
    record(access, StoreId.RELATIONS, ended + started, at=now)
    return [edge_of(row) for row in new.values()]


def successor_of(access: Access, earlier: Relation, edge: Edge, *, cause: int | None = None) -> Relation:
    """Make an unsaved row that continues a relation in its old position in the graph's order."""
    row = new_row(access, edge)
    row.origin, row.created_with_id = earlier.lineage, cause
    return row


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
    Relation.objects.bulk_create(new)
    touched = [
        _touched(row, Action.DELETED if row.deleted_at else Action.CREATED)
        for row in new
        if not (row.deleted_at and row.digest in live)
    ]
    record(access, StoreId.RELATIONS, touched, at=timezone.now())
    return len(new)


def purge_relations(access: Access, relations: QuerySet[Relation]) -> None:
    """Destroy the deleted rows among these, and what the ledger says about them."""
    access.require_write_in("")
    deleted = relations.exclude(deleted_at=None)
    forget_states(access, StoreId.RELATIONS, deleted.values("pk"))
    deleted.delete()


def path_of(edge: Edge) -> str:
    """Name a relation where a reply has a path."""
    return f"relation:{edge.source} -[{edge.type}]-> {edge.target}"


def new_row(access: Access, edge: Edge) -> Relation:
    check_edge(edge)
    return Relation(
        space_id=access.space.pk,
        **edge._asdict(),
        source_key=name_key(edge.source),
        target_key=name_key(edge.target),
        digest=digest_of(edge),
        created_at=timezone.now(),
        created_by_id=access.actor.pk,
    )


def digest_of(edge: Edge) -> str:
    return hashlib.blake2b(json.dumps(edge).encode(), digest_size=16).hexdigest()


def _started(row: Relation, renamed: Relation | None) -> Touched:
    action = Action.UPDATED if renamed else Action.RESTORED if row.origin else Action.CREATED
    return _touched(row, action, renamed.pk if renamed else None, row.created_with_id)


def _touched(row: Relation, action: Action, before: int | None = None, cause: int | None = None) -> Touched:
    trashed = action == Action.DELETED
    return Touched(
        row.digest, path_of(edge_of(row)), action.value, before, row.pk, trashed, cause, row.lineage
    )
