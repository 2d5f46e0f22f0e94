"""Makes relations follow their entity when its document is deleted, restored, moved or retitled."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q

from base.batches import batches
from documents.graph.facts import Edge, name_key
from documents.graph.relations import (
    change_relations,
    edge_of,
    live_relations,
    purge_relations,
    rows_touching,
    successor_of,
)
from documents.kinds import DocumentKind
from documents.models import Action, Document, Entity, Relation
from spaces.access import Access


class SavedDocument(NamedTuple):
    """A document that has just been saved, with the name that it had in the graph before."""

    document: Document
    old_name: str | None
    action: Action


def entity_name(document: Document) -> str | None:
    """Return a document's name in the graph, or None if it is no entity or is in the trash."""
    return document.title if document.kind == DocumentKind.ENTITY and not document.trashed else None


def follow_entities(access: Access, steps: Sequence[SavedDocument]) -> None:
    """End, bring back or rename the relations of the documents that have just been saved."""
    departures: dict[str, Document] = {}
    for document, old_name, action in steps:
        name = entity_name(document)
        if old_name is None:
            if name is not None and document.version > 1:
                _arrive(access, document, afresh=action == Action.CREATED)
        elif name is None:
            departures[old_name] = document
        elif name != old_name:
            _rename(access, document, old_name)
    if departures:
        _depart(access, departures)


def forget_entity(access: Access, document: Document) -> None:
    """Purge the deleted relations of a document that is being purged, unless another has its name."""
    if document.kind == DocumentKind.ENTITY and not _held(access, [document.title]):
        key = name_key(document.title)
        purge_relations(access, access.query(Relation).filter(Q(source_key=key) | Q(target_key=key)))
    # The database would delete these with the document, and leave the ledger pointing to them.
    purge_relations(access, Relation.objects.filter(Q(deleted_with=document) | Q(waits_for=document)))


def stop_waiting_for(document_ids: list[int]) -> None:
    """For documents that an undo has brought back: no deleted relation waits for them any longer."""
    for ids in batches(document_ids):
        Relation.objects.filter(waits_for__in=ids, waits_for__entity__live=True).update(waits_for=None)


def _held(access: Access, names: Iterable[str]) -> set[str]:
    """Find which of these names a live entity still has. Two documents may share a name."""
    entities = access.query(Entity).filter(live=True).values_list("name", flat=True)
    return {name for keys in batches(map(name_key, names)) for name in entities.filter(key__in=keys)}


def _depart(access: Access, departures: dict[str, Document]) -> None:
    gone = departures.keys() - _held(access, departures)
    rows = rows_touching(live_relations(access), gone)
    for row in rows:
        row.waits_as = row.source if row.source in gone else row.target
        row.deleted_with = row.waits_for = departures[row.waits_as]
    change_relations(access, ending=rows)


def _arrive(access: Access, document: Document, *, afresh: bool) -> None:
    waiting = Relation.objects.filter(waits_for=document)
    if not (rows := list(waiting.order_by("pk"))):
        return
    waiting.update(waits_for=None)
    if not afresh:
        # The document may come back under another title than it left with.
        returning = [row for row in rows if not _wait_for_other_end(access, row)]
        edges = [(row, _renamed(row, row.waits_as, document.title)) for row in returning]
        change_relations(access, starting=[successor_of(access, *pair, cause=document.pk) for pair in edges])


def _wait_for_other_end(access: Access, row: Relation) -> bool:
    """If a relation's other end is in the trash too, make it wait for that one, and return True."""
    name = row.target if row.source == row.waits_as else row.source
    namesakes = access.query(Entity).filter(key=name_key(name))
    found = sorted(namesakes.values_list("live", "document__updated_at", "document"))
    if name == row.waits_as or not found:
        return False
    live, deleted_at, document_id = found[-1]
    if live or deleted_at < row.created_at:  # Then the relation was made without it.
        return False
    Relation.objects.filter(pk=row.pk).update(waits_for=document_id, waits_as=name)
    return True


def _rename(access: Access, document: Document, old_name: str) -> None:
    rows = rows_touching(live_relations(access), [old_name])
    if _held(access, [old_name]):
        successors = _brought_along(document, rows, old_name)
    else:
        successors = [(row, _renamed(row, old_name, document.title)) for row in rows]
    for row, _ in successors:
        row.deleted_with = document
    starting = [successor_of(access, *pair, cause=document.pk) for pair in successors]
    change_relations(access, ending=[row for row, _ in successors], starting=starting)


def _brought_along(document: Document, rows: list[Relation], shared_name: str) -> list[tuple[Relation, Edge]]:
    """Find the relations that a document takes along when it leaves a shared name: those it brought."""
    ended = Relation.objects.filter(deleted_with=document).order_by("pk")
    earlier = {row.lineage: edge_of(row) for row in ended}
    successors = []
    for row in rows:
        if row.created_with_id == document.pk and (before := earlier.get(row.lineage)):
            source, target = (
                document.title if end == shared_name != end_before else end
                for end, end_before in zip(edge_of(row).ends, before.ends, strict=True)
            )
            if (edge := Edge(source, target, row.type)) != edge_of(row):
                successors.append((row, edge))
    return successors


def _renamed(row: Relation, old_name: str, name: str) -> Edge:
    source, target = (name if end == old_name else end for end in edge_of(row).ends)
    return Edge(source, target, row.type)
