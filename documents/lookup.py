"""Finds documents by path, among those that an `Access` may see."""

from collections.abc import Iterable
from difflib import get_close_matches

from django.db.models import QuerySet

from base.batches import batches
from base.errors import NotFound
from base.paths import name_of, path_key
from base.prepared import Prepared, Slot
from documents.models import IS_TASK, Document, Name
from search.models import Shelf
from spaces.access import Access

NEIGHBOURS_COMPARED = 25

_AT_KEY = Prepared(Document.objects.filter(space=Slot("space"), key=Slot("key")))


def live_documents(access: Access) -> QuerySet[Document]:
    return access.query(Document).filter(shelf=Shelf.DOCUMENTS)


def live_tasks(access: Access) -> QuerySet[Document]:
    """Select the general task and those of the projects, which lists and folder counts leave out."""
    return live_documents(access).filter(IS_TASK)


def find_document(access: Access, path: str) -> Document | None:
    """Find the document at a path, whether or not it is in the trash."""
    return _AT_KEY.first(space=access.space.pk, key=path_key(path)) if access.sees(path) else None


def find_live_document(access: Access, path: str) -> Document | None:
    document = find_document(access, path)
    return None if document is None or document.trashed else document


def find_by_identity(access: Access, identity: str) -> Document | None:
    """Find a document by its `identity`, wherever it is now, and whether or not it is in the trash."""
    document = access.query(Document).filter(pk=int(identity.partition("@")[0])).first()
    return document if document and document.identity == identity else None


def find_documents(access: Access, paths: Iterable[str]) -> dict[str, Document]:
    """Find the documents at these paths, in the trash or not, and return them by key."""
    found = (access.query(Document).filter(key__in=keys) for keys in batches(map(path_key, paths)))
    return {document.key: document for batch in found for document in batch}


def get_document(access: Access, path: str, *, trashed: bool = False) -> Document:
    """Get a document, or raise NotFound with suggestions. With `trashed`, one in the trash will do too."""
    document = find_document(access, path)
    if document is None:
        raise _not_found(access, path)
    if document.trashed and not trashed:
        raise NotFound(f"{document.path} is in the trash. Restore it, or write to its path.", path=path)
    return document


def moved_to(access: Access, path: str) -> str | None:
    """Find the present path of the document that used to be at this path."""
    key = path_key(path)
    movers = access.query(Name).filter(ending=name_of(key), role=Name.Role.FORMER_PATH, key=key)
    return movers.values_list("document__path", flat=True).first() if access.sees(path) else None


def _not_found(access: Access, path: str) -> NotFound:
    if new_path := moved_to(access, path):
        return NotFound(f"{path} has moved to {new_path}.", path=path, suggestions=[new_path])
    if suggestions := _similar_paths(access, path):
        advice = f"Did you mean {' or '.join(suggestions)}?"
        return NotFound(f"There is no document at {path}. {advice}", path=path, suggestions=suggestions)
    return NotFound(f"There is no document at {path}. Search or list to find the right path.", path=path)


def _similar_paths(access: Access, path: str) -> list[str]:
    key = path_key(path)
    namesakes = access.query(Name).filter(ending=name_of(key))
    same_name = namesakes.order_by("role", "key").values_list("document__path", flat=True)[:3]
    documents = live_documents(access).values_list("key", "path")
    neighbours = dict(documents.filter(key__lt=key).order_by("-key")[:NEIGHBOURS_COMPARED])
    neighbours |= documents.filter(key__gt=key).order_by("key")[:NEIGHBOURS_COMPARED]
    close = [neighbours[match] for match in get_close_matches(key, neighbours, n=3, cutoff=0.5)]
    return list(dict.fromkeys([*same_name, *close]))[:3]
