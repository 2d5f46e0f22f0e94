"""The stores whose things the ledger records, and which of its items a caller may see."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from documents import undo as documents
from documents.graph import undo as relations
from documents.models import Document
from journal import undo as entries
from ledger.models import ChangeItem, StoreId
from ledger.stores import Label, Store
from spaces.access import Access

STORES: dict[int, Store] = {
    StoreId.DOCUMENTS: documents,
    StoreId.RELATIONS: relations,
    StoreId.ENTRIES: entries,
}


def visible(access: Access) -> Q:
    """Match the items that a caller sees. A folder token sees those of the documents now in its folder."""
    if access.sees_whole_space:
        return Q()
    subjects = access.query(Document).values(subject=Cast("pk", TextField()))
    return Q(store=StoreId.DOCUMENTS, subject__in=subjects)


def visible_items(access: Access) -> QuerySet[ChangeItem]:
    return access.without_folder_limit().query(ChangeItem).filter(visible(access))


def by_store(items: Iterable[ChangeItem]) -> list[tuple[Store, list[ChangeItem]]]:
    ordered = sorted(items, key=lambda item: item.store)
    return [(STORES[store], list(group)) for store, group in groupby(ordered, lambda item: item.store)]


def labels_of(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    """Describe the things of these items as they are now, by item id. Purged ones are left out."""
    return {pk: label for store, own in by_store(items) for pk, label in store.labels(access, own).items()}
