"""Presents notes as part of the graph: a linked note is a node named by its path, and links are edges."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from base.batches import batches
from base.paths import ROOT, path_key
from documents.graph.entities import live_entities, named
from documents.graph.facts import Edge, Node
from documents.kinds import DocumentKind
from documents.links.resolving import ending_of, live_resolver
from documents.lookup import live_documents
from documents.markdown.mentions import LinkTarget
from documents.models import Document, Link
from spaces.access import Access

LINKS_TO = "links_to"

_END = ("kind", "title", "path")


def node_name(kind: str, title: str, path: str) -> str:
    return title if kind == DocumentKind.ENTITY else path


def all_links(access: Access) -> list[Edge]:
    return _edges(access.query(Link))


def links_touching(access: Access, names: Iterable[str]) -> list[Edge]:
    names = list(names)
    ids = [
        pk for part in named(live_entities(access), names) for pk in part.values_list("document", flat=True)
    ]
    ids += [pk for part in notes_at(access, names) for pk in part.values_list("pk", flat=True)]
    ends = ("source__in", "destination__in")
    links = access.narrow(Link.objects.all())  # A filter on the space could make SQLite pick a worse index.
    return _edges(*(links.filter(**{end: batch}) for batch in batches(ids) for end in ends))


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


def notes_at(access: Access, names: Iterable[str]) -> list[QuerySet[Document]]:
    notes = live_documents(access).exclude(kind__in=[DocumentKind.ENTITY, DocumentKind.TASK])
    keys = {path_key(name) for name in names if name.startswith(ROOT)}
    return [notes.filter(key__in=batch) for batch in batches(keys)]


def _edges(*parts: QuerySet[Link]) -> list[Edge]:
    columns = [f"{end}__{column}" for end in ("source", "destination") for column in _END]
    edges = set()
    for links in parts:
        resolved = links.filter(destination__isnull=False).exclude(destination=F("source"))
        for row in resolved.values_list(*columns):
            if DocumentKind.TASK not in (row[0], row[3]):
                edges.add(Edge(node_name(*row[:3]), node_name(*row[3:]), LINKS_TO))
    return sorted(edges)
