"""Presents notes as part of the graph: a linked note is a node named by its path, and links are edges."""

from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, QuerySet

from base.batches import batches
from base.paths import ROOT, path_key
from documents.graph.entities import live_entities, named
from documents.graph.facts import Edge, Node
from documents.kinds import DocumentKind
from documents.links.resolving import ending_of, live_resolver
from documents.lookup import live_documents, live_tasks
from documents.markdown.mentions import LinkTarget
from documents.models import Document, Link
from spaces.access import Access

LINKS_TO = "links_to"

_ENDS = ("source", "destination")
_END = ("kind", "title", "path")


def node_name(kind: str, title: str, path: str) -> str:
    return title if kind == DocumentKind.ENTITY else path


def graph_links(access: Access) -> QuerySet[Link]:
    """Select the links that are edges: those between two different documents, neither of which is a task."""
    tasks = live_tasks(access).values("pk")
    links = access.narrow(Link.objects.all())  # A filter on the space could make SQLite pick a worse index.
    resolved = links.filter(destination__isnull=False).exclude(destination=F("source"))
    return resolved.exclude(source__in=tasks).exclude(destination__in=tasks)


def linked_notes(access: Access, notes: QuerySet[Document]) -> QuerySet[Document]:
    """Keep those of the notes that are nodes: they have a link, and no entity has their path as its name."""
    leaving, arriving = (Exists(graph_links(access).filter(**{end: OuterRef("pk")})) for end in _ENDS)
    return notes.filter(leaving | arriving).exclude(path__in=live_entities(access).values("name"))


def links_touching(access: Access, names: Iterable[str]) -> list[Edge]:
    links, ids = graph_links(access), _document_ids(access, list(names))
    return _edges(*(links.filter(**{f"{end}__in": batch}) for batch in batches(ids) for end in _ENDS))


def links_among(access: Access, names: Iterable[str]) -> list[Edge]:
    """Find the links with both ends among a few hundred names."""
    ids = _document_ids(access, list(names))
    return _edges(graph_links(access).filter(source__in=ids, destination__in=ids))


def _document_ids(access: Access, names: list[str]) -> list[int]:
    entities = named(live_entities(access), names)
    ids = [pk for part in entities for pk in part.values_list("document", flat=True)]
    return ids + [pk for part in notes_at(access, names) for pk in part.values_list("pk", flat=True)]


def find_notes(access: Access, names: Iterable[str]) -> dict[str, Node]:
    rows = (row for part in notes_at(access, names) for row in part.values_list("path", "kind"))
    return {path: Node(path, kind, []) for path, kind in rows}


def resolve_name(access: Access, text: str) -> str | None:
    """Find the node for text that is no entity's name, by reading it as a path or as a note's title."""
    resolver = live_resolver(access.space, [ending_of(text)], sees=access.sees)
    document_id = resolver.resolve(LinkTarget(text, relative=False), ROOT)
    found = (
        access.query(Document)
        .filter(pk=document_id or 0)
        .exclude(kind=DocumentKind.TASK)
        .values_list(*_END)
        .first()
    )
    # An entity is named exactly or by its whole path, so that `Apple` never answers for `apple`.
    if found is None or (found[0] == DocumentKind.ENTITY and path_key(found[2]) != path_key(text)):
        return None
    return node_name(*found)


def live_notes(access: Access) -> QuerySet[Document]:
    return live_documents(access).exclude(kind__in=[DocumentKind.ENTITY, DocumentKind.TASK])


def notes_at(access: Access, names: Iterable[str]) -> list[QuerySet[Document]]:
    keys = {path_key(name) for name in names if name.startswith(ROOT)}
    return [live_notes(access).filter(key__in=batch) for batch in batches(keys)]


def _edges(*parts: QuerySet[Link]) -> list[Edge]:
    columns = [f"{end}__{column}" for end in _ENDS for column in _END]
    rows = (row for links in parts for row in links.values_list(*columns))
    return sorted({Edge(node_name(*row[:3]), node_name(*row[3:]), LINKS_TO) for row in rows})
