from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from base.batches import batches
from search import index
from search.models import Item, Shelf
from spaces.models import Space


def orphans(space: Space, shelf: Shelf, *, originals: QuerySet[Any]) -> QuerySet[Item]:
    """The items on a shelf whose ref is not the key of one of these rows."""
    kept = originals.filter(pk=OuterRef("ref"))
    return Item.objects.filter(~Exists(kept), space=space, shelf=shelf)


def drop_orphans(space: Space, shelf: Shelf, *, originals: QuerySet[Any]) -> None:
    for refs in batches(list(orphans(space, shelf, originals=originals).values_list("ref", flat=True))):
        index.drop(space, shelf, refs)
