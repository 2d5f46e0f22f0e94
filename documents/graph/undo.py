"""Relations as a store of the ledger.

An undo replays the items backwards on the set of live relations. A relation that only followed its entity
goes back with that entity's document, or not at all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import Q
from django.utils import timezone

from base.batches import batches
from documents.graph.facts import Edge
from documents.graph.relations import (
    change_relations,
    digest_of,
    edge_of,
    find_relations,
    path_of,
    purge_relations,
    successor_of,
)
from documents.models import Action, Document, Entity, Relation
from ledger.histories import in_effect, items_since
from ledger.models import ChangeItem, StoreId, thing_key
from ledger.recording import record_purge
from ledger.stores import Label, Revert, Skip, Step, Undo
from spaces.access import Access

KIND = "relation"


@dataclass
class _Replay:
    """The live relations while items are taken back. Each edge has a row that it continues."""

    live: dict[Edge, Relation]
    renamed: dict[Edge, Edge] = field(default_factory=dict)  # What later changes that stay have made of one.
    claimed: dict[Edge, ChangeItem] = field(default_factory=dict)  # Those that such a change made or deleted.
    taken_back: dict[Edge, list[ChangeItem]] = field(default_factory=lambda: defaultdict(list))

    def keep(self, item: ChangeItem, before: Edge | None, after: Edge | None) -> None:
        if item.reverts is not None:
            return  # An undo, whose effect cancels that of the items that `in_effect` has left out.
        if before and after:
            self.renamed[before] = self.renamed.get(after, after)
        elif item.cause is None and (edge := before or after):
            self.claimed.setdefault(edge, item)

    def take_back(
        self, item: ChangeItem, row: Relation, before: Edge | None, after: Edge | None
    ) -> Edge | None:
        """Take one item back. If a later change is in the way, return the edge that it has claimed."""
        now = after and self.renamed.get(after, after)
        if before and after and now:  # Only the ends go back that this item renamed.
            before = Edge(
                *(was if was != became else end for was, became, end in zip(before, after, now, strict=True))
            )
        has_effect = now in self.live if now else before not in self.live
        edges = [edge for edge in dict.fromkeys((now, after, before)) if edge]
        if has_effect and (claimed := next((edge for edge in edges if edge in self.claimed), None)):
            return claimed
        for edge in edges:
            self.taken_back[edge].append(item)
        if has_effect:
            row = self.live.pop(now) if now else row
            if before:
                self.live.setdefault(before, row)
        return None


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    rows = _rows(access, (item.after for item in items))
    return {item.pk: _label(edge_of(rows[item.after])) for item in items if item.after in rows}


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    access = undo.access.without_folder_limit()
    ids = {item.pk for item in chosen if not undo.leaves(_document_key(item))}
    items = list(in_effect(items_since(undo, StoreId.RELATIONS, chosen[0].pk), ids))
    rows = _rows(access, (ref for item in items for ref in (item.before, item.after) if ref))
    start = {edge_of(row): row for row in find_relations(access, map(edge_of, rows.values()))}
    replay, obstacles = _Replay(dict(start)), {}
    for item in items:
        if not (row := rows.get(item.after)):
            continue
        before = edge_of(rows[item.before]) if item.before in rows else None
        after = None if item.trashed else edge_of(row)
        if item.pk not in ids:
            replay.keep(item, before, after)
        elif edge := replay.take_back(item, row, before, after):
            obstacles[edge] = f"{undo.actor_of(replay.claimed[edge])} changed it afterwards."
    for edge, reason in obstacles.items():
        undo.skipped[_key(edge)] = Skip(path_of(edge) if undo.access.sees_whole_space else "", reason)
    changed = [(edge, None) for edge in start if edge not in replay.live]
    returning = [(edge, row) for edge, row in replay.live.items() if edge not in start]
    reverts = [_revert(undo, edge, row, replay.taken_back[edge]) for edge, row in (*changed, *returning)]
    yield [revert for revert in reverts if not undo.leaves(revert.key)]


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    access = undo.access.without_folder_limit()
    causes = {revert.target.edge: revert.target.cause for revert in reverts if not revert.target.row}
    ending = find_relations(access, causes)
    entities = access.query(Entity).values_list("document", "live", "name")
    documents = batches({cause for cause in causes.values() if cause})
    in_graph = {pk for ids in documents for pk, live, _ in entities.filter(document__in=ids) if live}
    titles = _titles(access, causes.values())
    for row in ending:
        # It comes back with its entity, just as if that had been deleted by hand.
        if (cause := causes[edge_of(row)]) in titles:
            row.deleted_with_id = cause
            if cause not in in_graph and titles[cause] in edge_of(row).ends:
                row.waits_for_id, row.waits_as = cause, titles[cause]
    targets = [revert.target for revert in reverts if revert.target.row]
    known = _titles(access, (target.cause for target in targets))
    starting = [
        successor_of(access, one.row, one.edge, cause=one.cause if one.cause in known else None)
        for one in targets
    ]
    _stop_waiting(access, [target.edge for target in targets])
    change_relations(access, ending=ending, starting=starting)


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    rows = _rows(access, (item.after for item in items)).values()
    _stop_waiting(access, [edge_of(row) for row in rows])
    change_relations(access, starting=[successor_of(access, row, edge_of(row)) for row in rows])


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    """Destroy relations with their earlier names. The ledger keeps no name, as that is all their text."""
    access.require_purge()
    for row in _rows(access, (item.after for item in items)).values():
        same = Q(digest=row.digest) | Q(pk=row.lineage) | Q(origin=row.lineage)
        purge_relations(access, access.query(Relation).filter(same))
    paths = {f"purged {item.pk}": f"{KIND}:" for item in items}
    record_purge(access, StoreId.RELATIONS, paths, at=timezone.now())


@dataclass(frozen=True)
class _Target:
    edge: Edge
    row: Relation | None  # The row that the edge continues, or None if the edge is to be deleted.
    cause: int | None


def _revert(undo: Undo, edge: Edge, row: Relation | None, items: list[ChangeItem]) -> Revert:
    action, diff = (Action.RESTORED, "+") if row else (Action.DELETED, "-")
    label = _label(edge)
    diff += f"{label.title}\n"
    oldest = items[-1]
    return Revert(
        _key(edge),
        label if undo.access.sees_whole_space else None,
        action.value,
        diff,
        steps=[Step(item, action.value, diff) for item in items],
        reverts=[item.pk for item in items],
        target=_Target(edge, row, oldest.cause),
        follows=_document_key(oldest),
    )


def _rows(access: Access, ids: Iterable[int]) -> dict[int, Relation]:
    return {row.pk: row for batch in batches(set(ids)) for row in access.query(Relation).filter(pk__in=batch)}


def _titles(access: Access, ids: Iterable[int | None]) -> dict[int, str]:
    documents = access.query(Document).values_list("pk", "title")
    return {
        pk: title for batch in batches(set(filter(None, ids))) for pk, title in documents.filter(pk__in=batch)
    }


def _stop_waiting(access: Access, edges: list[Edge]) -> None:
    """A relation that is back must not return a second time, when its entity is restored later."""
    waiting = set(access.query(Relation).filter(waits_for__isnull=False).values_list("pk", "digest"))
    digests = set(map(digest_of, edges))
    for ids in batches(pk for pk, digest in waiting if digest in digests):
        Relation.objects.filter(pk__in=ids).update(waits_for=None)


def _label(edge: Edge) -> Label:
    return Label(path_of(edge), KIND, f"{edge.source} → {edge.type} → {edge.target}", edge.source)


def _key(edge: Edge) -> str:
    return thing_key(StoreId.RELATIONS, digest_of(edge))


def _document_key(item: ChangeItem) -> str | None:
    return thing_key(StoreId.DOCUMENTS, item.cause) if item.cause else None
