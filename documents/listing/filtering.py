"""Filters and sorts lists of documents. The current task is left out of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import F, QuerySet

from base.errors import InvalidArgument
from base.paths import ROOT, folder_key
from documents.kinds import TASK
from documents.models import Document
from search.facets import having, metadata_order
from search.models import Shelf
from spaces.access import Access
from spaces.keys import inside

_SORT_COLUMNS = {"path": "key", "updatedAt": "updated_at", "createdAt": "created_at"}


def filter_documents(
    access: Access,
    *,
    folder: str = ROOT,
    recursive: bool = True,
    shelf: Shelf = Shelf.DOCUMENTS,
    tags: Sequence[str] = (),
    type: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> QuerySet[Document]:
    labelled = having(access, shelf, tags=tags, metadata=metadata or {})
    documents = access.query(Document).filter(inside(folder), labelled, shelf=shelf)
    if shelf == Shelf.DOCUMENTS:
        documents = documents.exclude(key=TASK)
    if not recursive:
        documents = documents.filter(depth=folder_key(folder).count("/"))
    return documents.filter(type=type) if type else documents


def sort_documents(
    documents: QuerySet[Document], *, shelf: Shelf, sort: str, order: str | None
) -> QuerySet[Document]:
    """Sort documents. Times run newest first by default, and those without a metadata key come last."""
    descending = order == "desc" if order else sort in ("updatedAt", "createdAt")
    if sort.startswith("metadata."):
        values = metadata_order(shelf, sort.removeprefix("metadata."))
        ordering = [v.desc(nulls_last=True) if descending else v.asc(nulls_last=True) for v in values]
        return documents.order_by(*ordering, "key")
    if sort not in _SORT_COLUMNS:
        raise InvalidArgument("`sort` is path, updatedAt, createdAt or metadata.<key>.")
    columns = [F(_SORT_COLUMNS[sort]), F("pk")]
    return documents.order_by(*(column.desc() if descending else column.asc() for column in columns))
