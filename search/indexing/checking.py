"""Compares the index with the documents and entries that it was made from, for `doctor` and `reindex`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from base.batches import batches
from search.engines import engine
from search.facets import facet_values
from search.indexing import index
from search.indexing.passages import split_into_passages
from search.indexing.records import IndexRecord
from search.models import Facet, Item, Passage, Shelf
from spaces.models import Space

_COMPARED = ("path", "key", "kind", "type", "project", "title", "user_id", "updated_at", "expires_at")


def misindexed(space: Space, records: Sequence[IndexRecord]) -> Iterator[str]:
    """Yield the paths of the records in one batch whose item, passages or facets are missing or stale."""
    stored = Item.objects.filter(shelf__in={each.shelf for each in records}, ref__in=[r.ref for r in records])
    items = {(item.shelf, item.ref): item for item in stored if item.space_id == space.pk}
    digests = defaultdict(list)
    passages = Passage.objects.filter(item__in=items.values()).order_by("position")
    for item_id, digest in passages.values_list("item", "digest"):
        digests[item_id].append(digest)
    facets = Counter(Facet.objects.filter(item__in=items.values()).values_list("item", flat=True))
    for record in records:
        item = items.get((record.shelf, record.ref))
        if not (
            item
            and all(getattr(item, name) == getattr(record, name) for name in _COMPARED)
            and item.actor == record.actor
            and digests[item.pk] == [piece.digest for piece in split_into_passages(record)]
            and facets[item.pk] == len(facet_values(record.tags, record.metadata))
        ):
            yield record.path


def unfindable_paths(space: Space) -> Iterator[str]:
    """Yield the path of each passage that the full-text index lacks. Surplus rows there do no harm."""
    passages = set(Passage.objects.filter(space=space).values_list("pk", flat=True))
    for batch in batches(passages - set(engine().indexed(space.pk))):
        yield from Passage.objects.filter(pk__in=batch).values_list("item__path", flat=True)


def orphans(space: Space, shelf: Shelf, *, originals: QuerySet[Any]) -> QuerySet[Item]:
    """Find the items on a shelf whose document or entry is no longer among `originals`."""
    kept = originals.filter(pk=OuterRef("ref"))
    return Item.objects.filter(~Exists(kept), space=space, shelf=shelf)


def drop_orphans(space: Space, shelf: Shelf, *, originals: QuerySet[Any]) -> None:
    for refs in batches(list(orphans(space, shelf, originals=originals).values_list("ref", flat=True))):
        index.drop(space, shelf, refs)
