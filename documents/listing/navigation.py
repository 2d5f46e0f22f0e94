"""Queries for navigating among documents: the tree, completion of names, backlinks and link targets."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models.functions import Length

from base.batches import batches
from base.paths import ROOT, fold, folder_key, folder_of, is_inside, path_key
from documents.links.resolving import Resolver, ending_of
from documents.listing.filtering import filter_documents
from documents.listing.folders import Folder, folder_tree
from documents.lookup import live_documents
from documents.markdown.mentions import LinkTarget
from documents.models import Document, Link, Name
from spaces.access import Access

SHOWN_IN_A_BRANCH = 60
_WORDS_MATCHED = 8


class Titled(NamedTuple):
    path: str
    title: str


class Backlink(NamedTuple):
    path: str
    title: str
    sentence: str


@dataclass
class Branch:
    path: str
    document_count: int
    is_open: bool = False
    folders: list["Branch"] = field(default_factory=list)
    documents: list[Titled] = field(default_factory=list)
    has_more: bool = False


def open_branch(access: Access, *, folder: str = ROOT, towards: str = ROOT) -> Branch:
    """List what lies directly in a folder, and in each folder on the way down to the path `towards`."""
    levels = max(1, towards.count("/") - folder_key(folder).count("/") + 1)
    return _open(access, folder_tree(access, folder=folder, levels=levels), towards)


def _open(access: Access, folder: Folder, towards: str) -> Branch:
    branch = Branch(folder.path, folder.document_count, is_open=True)
    for position, child in enumerate(folder.children):
        if is_inside(towards, child.path):
            branch.folders.append(_open(access, child, towards))
        elif position < SHOWN_IN_A_BRANCH:
            branch.folders.append(Branch(child.path, child.document_count))
    documents = filter_documents(access, folder=folder.path, recursive=False).values_list("path", "title")
    rows = set(documents.order_by("key")[:SHOWN_IN_A_BRANCH])
    branch.has_more = (
        len(rows) + sum(child.document_count for child in branch.folders) < folder.document_count
    )
    if branch.has_more and folder_key(folder_of(towards)) == folder_key(folder.path):
        rows.update(documents.filter(key=path_key(towards)))
    branch.documents = sorted(map(Titled._make, rows), key=lambda row: (fold(row.title), row.path))
    return branch


def documents_named(access: Access, text: str, *, limit: int) -> list[Titled]:
    """Find documents whose path, title or alias holds each word, closest first. Without words, the latest."""
    if not (words := fold(text).split()[:_WORDS_MATCHED]):
        latest = live_documents(access).order_by("-updated_at").values_list("path", "title")
        return list(map(Titled._make, latest[:limit]))
    names = access.query(Name)
    for word in words:
        names = names.filter(key__contains=word)
    rows = names.order_by(Length("key"), "pk").values_list("document__path", "document__title")
    return list(map(Titled._make, dict.fromkeys(rows[: 3 * limit])))[:limit]


def titles_of(access: Access, paths: Collection[str]) -> dict[str, str]:
    """Return the title for each path at which there is a document, in the trash or not."""
    found = (access.query(Document).filter(key__in=keys) for keys in batches(set(map(path_key, paths))))
    by_key = {key: title for batch in found for key, title in batch.values_list("key", "title")}
    return {path: by_key[path_key(path)] for path in paths if path_key(path) in by_key}


def backlinks_of(access: Access, path: str, *, limit: int) -> list[Backlink]:
    document = live_documents(access).filter(key=path_key(path)).values("pk")[:1]
    links = access.narrow(Link.objects.filter(destination=document))
    rows = links.exclude(source=document).order_by("source__key", "pk")
    return list(map(Backlink._make, rows.values_list("source__path", "source__title", "sentence")[:limit]))


def destinations(access: Access, targets: Collection[LinkTarget], *, source: str) -> dict[LinkTarget, str]:
    """Find the paths that links in the document at `source` lead to, leaving out those that lead nowhere."""
    if not targets:
        return {}
    former = access.query(Document).filter(key=path_key(source)).values_list("former_paths", flat=True)
    former_paths: list[str] = next(iter(former), [])
    resolver = Resolver(access.space, (ending_of(target.text) for target in targets))
    ids = {target: pk for target in targets if (pk := resolver.resolve(target, source, former_paths))}
    found = (live_documents(access).filter(pk__in=batch) for batch in batches(set(ids.values())))
    paths = {pk: path for batch in found for pk, path in batch.values_list("pk", "path")}
    return {target: paths[pk] for target, pk in ids.items() if pk in paths}
