"""Sorts a list of documents by their path, a time or a metadata key."""

from django.db.models import F, QuerySet

from base.errors import InvalidArgument
from documents.models import Document
from search.facets import metadata_order
from search.models import Shelf

_SORT_COLUMNS = {"path": "key", "updatedAt": "updated_at", "createdAt": "created_at"}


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
