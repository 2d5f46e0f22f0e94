"""Relations as a store of the ledger.

A relation that only followed its entity goes back with that entity's document, or not at all.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from base.batches import batches
from documents.graph.facts import Edge
from documents.graph.lineages import Lineage, is_renaming
from documents.graph.relations import (
    change_relations,
    digest_of,
    edge_of,
    find_relations,
    path_of,
    purge_relations,
    successor_of,
)
from documents.models import Action, Document, Relation
from ledger.histories import changed_afterwards, changed_meanwhile, in_effect, items_since, newer_items
from ledger.models import ChangeItem, StoreId, thing_key
from ledger.recording import record_purge
from ledger.stores import Label, Revert, Skip, Step, Undo
from spaces.access import Access

KIND = "relation"


class _Target(NamedTuple):
    """What is to become of a relation."""

    row: Relation  # Its newest.
    old: Edge | None  # None: it is deleted.
    new: Edge | None
    cause: int | None
    items: list[ChangeItem]

    @property
    def key(self) -> str:
        return thing_key(StoreId.RELATIONS, self.row.lineage)

    @property
    def edges(self) -> list[Edge]:
        return [edge for edge in (self.old, self.new) if edge]


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    rows = _rows(access, (item.after for item in items))
    return {item.pk: _label(edge_of(rows[item.after])) for item in items if item.after in rows}


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    access = undo.access.without_folder_limit()
    items = list(items_since(undo, StoreId.RELATIONS, chosen[0].pk))
    rows = _rows(access, (ref for item in items for ref in (item.before, item.after) if ref))
    targets = _targets(undo, [item for item in items if item.after in rows], rows)
    holders = find_relations(access, (target.new for target in targets if target.new))
    # Settling them all first keeps one that is left out from making room for another that no preview showed.
    targets = _untouched(undo, _settled(targets, holders))
    targets = _settled([target for target in targets if not undo.leaves(target.key)], holders)
    reverted = {revert.key for revert in undo.reverted}
    given_up = {target.old for target in targets} & {target.new for target in targets}
    alone: list[Revert] = []
    entangled: list[Revert] = []
    for target in targets:
        cause = target.cause if _document_key(target.cause) in reverted else None
        (alone if given_up.isdisjoint(target.edges) else entangled).append(
            _revert(undo, target._replace(cause=cause))
        )
    yield from batches(alone)
    if entangled:
        yield entangled  # One takes the ends that another gives up, so they need one transaction.


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    access = undo.access.without_folder_limit()
    targets = _untouched(undo, [revert.target for revert in reverts])
    outside = _titles_outside_the_graph(access, {target.cause for target in targets if target.cause})
    for row, old, new, cause, _ in targets:
        row.deleted_with_id, row.waits_for_id, row.waits_as = cause, None, ""
        if old and not new and outside.get(cause) in old.ends:
            # It comes back with its entity, just as if that had been deleted by hand.
            row.waits_for_id, row.waits_as = cause, outside[cause]
    for ids in batches(target.row.pk for target in targets if not target.old):
        Relation.objects.filter(pk__in=ids).update(waits_for=None)
    change_relations(
        access,
        ending=[target.row for target in targets if target.old],
        starting=[successor_of(access, one.row, one.new, cause=one.cause) for one in targets if one.new],
    )


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    rows = _rows(access, (item.after for item in items)).values()
    change_relations(access, starting=[successor_of(access, row, edge_of(row)) for row in rows])


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    """Destroy relations with their earlier names. The ledger keeps no name, as that is all their text."""
    access.require_purge()
    for row in _rows(access, (item.after for item in items)).values():
        same = Q(digest=row.digest) | Q(pk=row.lineage) | Q(origin=row.lineage)
        purge_relations(access, access.query(Relation).filter(same))
    paths = {f"purged {item.pk}": f"{KIND}:" for item in items}
    record_purge(access, StoreId.RELATIONS, paths, at=timezone.now())


def _targets(undo: Undo, items: list[ChangeItem], rows: dict[int, Relation]) -> list[_Target]:
    """Work out each relation by itself, from the items of all of them, which run from newest to oldest."""
    lineages: dict[int, Lineage] = {}
    for item in items:
        row = rows[item.after]
        lineages.setdefault(row.lineage, Lineage(row, rows)).items.append(item)
    chosen = {item.pk for item in undo.chosen}
    standing = {item.pk: item for item in in_effect((i for i in items if i.pk <= undo.as_of), chosen)}
    staying = {pk for pk, item in standing.items() if pk not in chosen and item.reverts is None}
    by_hand = {item.subject: item for item in reversed(items) if item.pk in staying and not item.cause}
    targets = []
    for lineage in lineages.values():
        own = [item for item in lineage.items if item.pk in chosen and item.pk in standing]
        free = [item for item in own if _may_go_back(undo, item)]
        state, cause = lineage.without({item.pk for item in free})
        old = lineage.current.shown
        target = _Target(lineage.row, old, state.shown, cause, free)
        # Items that cancel out leave no trace in the ledger, so a second undo must find that they do, too.
        if old not in (state.shown, lineage.without({item.pk for item in own}).state.shown):
            later = [item for item in lineage.items if item.pk in staying]
            if obstacle := _obstacle(target, later, by_hand):
                _skip(undo, target, changed_afterwards(undo, obstacle))
            else:
                targets.append(target)
        elif not old and free and free[-1].before is None:
            # What the chosen changes made is gone, but the caller still sees it if it has been made again.
            again = by_hand.get(lineage.row.digest)
            if again and again.pk > free[-1].pk and not rows[again.after].deleted_at:
                _skip(undo, target._replace(old=lineage.current.edge), changed_afterwards(undo, again))
    return targets


def _may_go_back(undo: Undo, item: ChangeItem) -> bool:
    document = _document_key(item.cause)
    return not document or ((item.change_id, document) in undo.taken_back and not undo.leaves(document))


def _obstacle(target: _Target, later: list[ChangeItem], by_hand: dict[str, ChangeItem]) -> ChangeItem | None:
    """Find a later change that stays and that has deleted or made the relation, where the undo would."""
    if target.old and target.new:
        return None
    toggles = [item for item in later if not is_renaming(item)]
    claims = [item for item in toggles if not item.cause or (item.trashed and item is toggles[0])]
    claims += filter(None, [by_hand.get(digest_of(target.edges[0]))])
    first = min(item.pk for item in target.items if not is_renaming(item))
    return next((item for item in claims if item.pk > first), None)


def _settled(targets: list[_Target], holders: list[Relation]) -> list[_Target]:
    """Give each pair of ends to one relation. One that is renamed into another is deleted instead."""
    leaving = {target.row.pk for target in targets}
    taken = {edge_of(row) for row in holders if row.pk not in leaving}
    settled = []
    for target in targets:
        if target.new in taken:
            target = target._replace(new=None)
        elif target.new:
            taken.add(target.new)
        settled += [target] if target.edges else []
    return settled


def _untouched(undo: Undo, targets: list[_Target]) -> list[_Target]:
    """Skip the relations that someone has changed since the preview, or since the plan was made."""
    newer = list(newer_items(undo, StoreId.RELATIONS))
    rows = _rows(undo.access.without_folder_limit(), (item.after for item in newer))
    by_lineage = {rows[item.after].lineage: item for item in newer if item.after in rows}
    by_edge = {edge_of(rows[ref]): item for item in newer for ref in (item.before, item.after) if ref in rows}
    for target in targets:
        if item := by_lineage.get(target.row.lineage) or by_edge.get(target.edges[-1]):
            _skip(undo, target, changed_meanwhile(undo, item))
    return [target for target in targets if target.key not in undo.skipped]


def _skip(undo: Undo, target: _Target, reason: str) -> None:
    undo.skipped[target.key] = Skip(path_of(target.edges[0]) if undo.access.sees_whole_space else "", reason)


def _revert(undo: Undo, target: _Target) -> Revert:
    action = (
        Action.UPDATED if target.old and target.new else Action.RESTORED if target.new else Action.DELETED
    )
    diff = "".join(
        f"{sign}{_label(edge).title}\n" for sign, edge in (("-", target.old), ("+", target.new)) if edge
    )
    return Revert(
        target.key,
        _label(target.edges[-1]) if undo.access.sees_whole_space else None,
        action.value,
        diff,
        steps=[Step(item, action.value, diff) for item in target.items],
        reverts=[item.pk for item in target.items],
        target=target,
        follows=_document_key(target.cause),
    )


def _rows(access: Access, ids: Iterable[int]) -> dict[int, Relation]:
    # By the primary key alone: with the space as well, a planner may walk the space's index for each batch.
    found = (access.narrow(Relation.objects.filter(pk__in=batch)) for batch in batches(set(ids)))
    return {row.pk: row for batch in found for row in batch}


def _titles_outside_the_graph(access: Access, ids: set[int]) -> dict[int | None, str]:
    documents = access.narrow(Document.objects.exclude(entity__live=True)).values_list("pk", "title")
    return {pk: title for batch in batches(ids) for pk, title in documents.filter(pk__in=batch)}


def _label(edge: Edge) -> Label:
    return Label(path_of(edge), KIND, f"{edge.source} → {edge.type} → {edge.target}", edge.source)


def _document_key(document: int | None) -> str | None:
    return thing_key(StoreId.DOCUMENTS, document) if document else None
