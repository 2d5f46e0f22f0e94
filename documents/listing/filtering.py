"""Selects documents by folder, tags, type and metadata."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from base.paths import ROOT, folder_key
from base.spellings import in_any_case
from documents.lookup import live_tasks
from documents.models import Document
from search.facets import having
from search.models import Shelf
from spaces.access import Access
from spaces.keys import inside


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
        # With a condition on `kind`, which their indexes lack, lists would have to read every row.
        documents = documents.exclude(pk__in=live_tasks(access).values("pk"))
    if not recursive:
        documents = documents.filter(depth=folder_key(folder).count("/"))
    return documents.filter(in_any_case(access.query(Document).filter(shelf=shelf), "type", type))
