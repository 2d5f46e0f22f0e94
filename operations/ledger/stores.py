"""The stores whose things the ledger records, and which of its items a caller may see."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from attachments import undo as attachments
from attachments.models import Attachment
from base.paths import ROOT
from base.projects import project_folder
from dismissals import undo as dismissals
from dismissals.dismissing import dismissals_about
from documents import undo as documents
from documents.graph import undo as relations
from documents.models import Document
from journal import undo as entries
from journal.models import Entry
from ledger.models import ChangeItem, StoreId
from ledger.recording import PURGED
from ledger.stores import Label, Store
from projects import undo as identities
from search.models import Item
from spaces.access import Access

STORES: dict[int, Store] = {
    StoreId.DOCUMENTS: documents,
    StoreId.RELATIONS: relations,
    StoreId.ENTRIES: entries,
    StoreId.IDENTITIES: identities,
    StoreId.DISMISSALS: dismissals,
    StoreId.ATTACHMENTS: attachments,
}


def visible(access: Access) -> Q:
    """Match the items that a caller sees. A limited token sees those of the things now within its limit."""
    if access.sees_whole_space:
        return Q()
    condition = _of_files(access) | _of_dismissals(access, access.query(Item))
    if access.folder == ROOT:  # Neither the graph nor the journal lies in a folder.
        condition |= Q(store=StoreId.RELATIONS)
        condition |= Q(store=StoreId.ENTRIES, after__in=access.query(Entry).values("pk"))
        # A purged document has left only its path.
        condition |= Q(action=PURGED, path__startswith=f"{project_folder(access.project)}/")
    return condition


def within_project(access: Access) -> Q:
    """Match the items that a project token may take back: those of its project's files and entries."""
    rows = access.query(Entry).filter(project=access.project).values("pk")
    of_entries = Q(store=StoreId.ENTRIES, after__in=rows) & (Q(before=None) | Q(before__in=rows))
    of_dismissals = _of_dismissals(access, access.query(Item).filter(project=access.project))
    return _of_files(access, project=access.project) | of_entries | of_dismissals


def _of_files(access: Access, **filters: str) -> Q:
    """Match the items of the documents and attachments that a caller sees."""
    subject = Cast("pk", TextField())
    of_documents = access.query(Document).filter(**filters).values(subject=subject)
    of_attachments = access.query(Attachment).filter(**filters).values(subject=subject)
    return Q(store=StoreId.DOCUMENTS, subject__in=of_documents) | Q(
        store=StoreId.ATTACHMENTS, subject__in=of_attachments
    )


def _of_dismissals(access: Access, about: QuerySet[Item]) -> Q:
    return Q(store=StoreId.DISMISSALS, after__in=dismissals_about(access, about).values("pk"))


def visible_items(access: Access) -> QuerySet[ChangeItem]:
    return access.without_folder_limit().query(ChangeItem).filter(visible(access))


def by_store(items: Iterable[ChangeItem]) -> list[tuple[Store, list[ChangeItem]]]:
    ordered = sorted(items, key=lambda item: item.store)
    return [(STORES[store], list(group)) for store, group in groupby(ordered, lambda item: item.store)]


def labels_of(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    """Describe the things of these items as they are now, by item id. Purged ones are left out."""
    return {pk: label for store, own in by_store(items) for pk, label in store.labels(access, own).items()}
