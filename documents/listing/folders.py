"""Builds the tree of folders, which are derived from the paths of documents and never stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Count, Min

from base.batches import batches
from base.paths import ROOT, folder_key, join
from documents.lookup import live_tasks
from documents.models import Document
from search.models import Shelf
from spaces.access import Access
from spaces.keys import inside


@dataclass
class FolderTree:
    oldest_document: int  # Of several spellings of a folder, this document's is shown.
    path: str = ""
    document_count: int = 0  # At any depth.
    by_key: dict[str, "FolderTree"] = field(default_factory=dict)

    @property
    def children(self) -> list["FolderTree"]:
        return [child for _, child in sorted(self.by_key.items())]

    def descendants(self) -> Iterator["FolderTree"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def folder_tree(
    access: Access, *, folder: str = ROOT, levels: int | None = None, shelf: Shelf = Shelf.DOCUMENTS
) -> FolderTree:
    """Build a folder's tree of subfolders with their document counts, down to `levels` below it."""
    documents = access.query(Document).filter(inside(folder, "folder_key"), shelf=shelf)
    if shelf == Shelf.DOCUMENTS:
        documents = documents.exclude(pk__in=live_tasks(access).values("pk"))
    counts = documents.values_list("folder_key").annotate(count=Count("*"), oldest=Min("pk")).order_by()
    skipped = folder_key(folder).count("/")
    top = FolderTree(oldest_document=0, path=folder)
    for key, count, oldest in counts:
        node = top
        node.document_count += count
        for segment in key.split("/")[skipped:-1][:levels]:
            node = node.by_key.setdefault(segment, FolderTree(oldest))
            node.document_count += count
            node.oldest_document = min(node.oldest_document, oldest)
    _spell(top, skipped, _paths_of({child.oldest_document for child in top.descendants()}))
    return top


def _paths_of(document_ids: set[int]) -> dict[int, str]:
    found = (Document.objects.filter(pk__in=ids).values_list("pk", "path") for ids in batches(document_ids))
    return {pk: path for batch in found for pk, path in batch}


def _spell(parent: FolderTree, level: int, paths: dict[int, str]) -> None:
    """Give each folder below `parent` its path, spelled as in the path of its oldest document."""
    for key, child in parent.by_key.items():
        # The document may have been moved or purged since it was counted.
        segments = paths.get(child.oldest_document, "").split("/")[level:-1]
        spelled = segments and folder_key(segments[0]) == f"/{key}/"
        child.path = join(parent.path, segments[0] if spelled else key)
        _spell(child, level + 1, paths)
