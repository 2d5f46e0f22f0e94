"""Adds records to the index and removes them. Documents and the journal call it in their own transaction."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from base import rows
from base.batches import batches
from base.prepared import Prepared, Slot
from search.changes import announce
from search.dates import day_in
from search.embedding.worker import wake_worker
from search.engines import engine
from search.facets import Value, facet_values
from search.indexing.ages import with_older_lines
from search.indexing.passages import PassageText, split_into_passages
from search.indexing.records import IndexRecord
from search.models import Change, Facet, Item, Passage, Shelf, Vector
from search.terms import index_terms
from spaces.models import Space

_COPIED = ("ref", "key", "type", "project", "user_id", "updated_at", "expires_at", "path", "title", "turn")

_ITEMS = Prepared(
    Item.objects.filter(shelf=Slot("shelf"), ref__in=Slot("refs")).values_list(
        "ref", "pk", "space", "facets_digest"
    )
)
_PASSAGES = Prepared(
    Passage.objects.filter(item__in=Slot("items")).values_list("position", "pk", "item", "digest")
)


class _Stored(NamedTuple):
    pk: int
    position: int


def put(space: Space, records: Sequence[IndexRecord]) -> None:
    """Add records, or replace what the index holds under their refs."""
    for shelf in {record.shelf for record in records}:
        latest = {record.ref: record for record in records if record.shelf == shelf}
        for batch in batches(latest.values()):
            _put_on_shelf(space, shelf, batch)


def drop(space: Space, shelf: Shelf, refs: Sequence[int]) -> None:
    for batch in batches(refs):
        stored = _ITEMS.rows(shelf=int(shelf), refs=batch)
        if items := [pk for _, pk, space_id, _ in stored if space_id == space.pk]:
            _remove_passages(space, [pk for _, pk, _, _ in _PASSAGES.rows(items=items)])
            rows.delete(Facet, "item_id", items)
            rows.delete(Item, "id", items)
            announce(space.pk, items=items)


def clear(space: Space) -> None:
    """Remove a space from the index. Call it before deleting one: no cascade reaches the full-text index."""
    engine().clear(space.pk)
    for model in (Change, Vector, Passage, Facet, Item):
        rows.delete(model, "space_id", [space.pk])


def refill_full_text(space: Space) -> None:
    """Rebuild the full-text index from the stored passages, as after a restore. No vector is lost."""
    passages = Passage.objects.filter(space=space)
    for batch in batches(list(passages.order_by("pk").values_list("pk", flat=True))):
        terms = {
            each.pk: _terms(each.item, PassageText(each.context, each.heading, each.text), each.position)[0]
            for each in Passage.objects.filter(pk__in=batch).select_related("item")
        }
        engine().add(space.pk, terms)


def _put_on_shelf(space: Space, shelf: Shelf, records: list[IndexRecord]) -> None:
    stored = _ITEMS.rows(shelf=int(shelf), refs=[record.ref for record in records])
    known = {ref: pk for ref, pk, _, _ in stored}
    digests = {ref: digest for ref, _, _, digest in stored}
    values = {record.ref: facet_values(record.tags, record.metadata) for record in records}
    items = {record.ref: _item(space, record, values[record.ref]) for record in records}
    for ref, pk in known.items():
        rows.update(Item, pk, items[ref])
    new = [ref for ref in items if ref not in known]
    ids = known | dict(zip(new, rows.insert(Item, [items[ref] for ref in new]), strict=True))
    relabelled = [ref for ref, item in items.items() if item["facets_digest"] != digests.get(ref)]
    rows.delete(Facet, "item_id", [known[ref] for ref in relabelled if ref in known])
    place = {"space_id": space.pk, "shelf": int(shelf)}
    rows.insert(
        Facet,
        [
            place | {"item_id": ids[ref], "ref": ref} | value._asdict()
            for ref in relabelled
            for value in values[ref]
        ],
    )
    _put_passages(space, {ids[record.ref]: record for record in records}, list(known.values()))
    announce(space.pk, items=list(ids.values()))
    transaction.on_commit(wake_worker)


def _item(space: Space, record: IndexRecord, values: list[Value]) -> rows.ColumnValues:
    return {name: getattr(record, name) for name in _COPIED} | {
        "space_id": space.pk,
        "shelf": int(record.shelf),
        "kind": str(record.kind),
        "role": record.role,
        "actor": record.actor,
        "tags": list(record.tags),
        "dated_at": record.dated_at or day_in(record.title),
        "facets_digest": hashlib.blake2b(repr(values).encode(), digest_size=16).hexdigest(),
    }


def _put_passages(space: Space, records: dict[int, IndexRecord], known_items: list[int]) -> None:
    """Store the records' passages. One whose words are unchanged keeps its row, and so its vector."""
    unused = _stored_passages(known_items)
    new: list[rows.ColumnValues] = []
    new_terms: list[list[str]] = []
    terms: dict[int, list[str]] = {}
    shifted: dict[int, list[int]] = defaultdict(list)
    for item_id, record in records.items():
        for position, piece in enumerate([] if record.shelf == Shelf.TRASH else split_into_passages(record)):
            digest = piece.digest
            if not (same := unused.get((item_id, digest))):
                words, length = _terms(record, piece, position)
                place = {"item_id": item_id, "space_id": space.pk, "position": position}
                made = {"length": length, "digest": digest, "written_at": record.updated_at}
                new.append(made | place | piece._asdict())
                new_terms.append(words)
                continue
            kept = same.pop()
            if kept.position != position:
                shifted[position - kept.position].append(kept.pk)
            if 0 in (kept.position, position):
                terms[kept.pk], _ = _terms(record, piece, position)
    leaving = [stored.pk for same in unused.values() for stored in same]
    new = with_older_lines(new, leaving)
    _remove_passages(space, leaving)
    for distance, ids in shifted.items():
        for batch in batches(ids):
            Passage.objects.filter(pk__in=batch).update(position=F("position") + distance)
    if terms := terms | dict(zip(rows.insert(Passage, new), new_terms, strict=True)):
        engine().add(space.pk, terms)


def _stored_passages(item_ids: list[int]) -> dict[tuple[int, str], list[_Stored]]:
    stored = defaultdict(list)
    found = _PASSAGES.rows(items=item_ids) if item_ids else []
    for position, pk, item_id, digest in sorted(found, reverse=True):
        stored[item_id, digest].append(_Stored(pk, position))
    return stored


def _terms(item: Item | IndexRecord, piece: PassageText, position: int) -> tuple[list[str], int]:
    # The path and tags are indexed with the first passage. They are not embedded, so a move keeps vectors.
    labels = [item.path if item.key else "", *item.tags] if position == 0 else []
    return index_terms(piece.text, context=piece.context, labels=" ".join(labels))


def _remove_passages(space: Space, ids: list[int]) -> None:
    for batch in batches(ids):
        engine().remove(space.pk, batch)
    rows.delete(Vector, "passage_id", ids)
    rows.delete(Passage, "id", ids)
