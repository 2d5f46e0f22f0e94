"""Updates what is derived from documents: the search index, the link tables and the table of entities."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime

from base.paths import name_of
from base.times import in_utc
from documents.graph.deriving import update_entities
from documents.kinds import DocumentKind
from documents.links.updating import update_links
from documents.markdown.structure import Heading, Structure
from documents.models import Document
from search.indexing import index
from search.indexing.records import IndexRecord, Section
from search.models import Shelf
from spaces.models import Space

HEADING_CHARACTERS = 200

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def index_documents(space: Space, structures: Mapping[Document, Structure]) -> None:
    update_links(space, structures)
    update_entities(space, structures)
    index.put(space, [record_of(document, structure) for document, structure in structures.items()])


def record_of(document: Document, structure: Structure) -> IndexRecord:
    return IndexRecord(
        shelf=Shelf(document.shelf),
        ref=document.pk,
        path=document.path,
        key=document.key,
        kind=document.kind,
        project=document.project,
        title=document.title,
        type=document.type,
        tags=document.tags,
        metadata=document.metadata,
        updated_at=document.updated_at,
        actor=document.updated_by,
        dated_at=_dated_at(document),
        sections=None
        if document.trashed or document.kind == DocumentKind.TASK
        else list(_sections(structure)),
    )


def _sections(structure: Structure) -> Iterator[Section]:
    """Split a document at its headings. Front matter counts as text, so it is found even when invalid."""
    trail: list[Heading] = []
    start = 0
    for heading in (*structure.headings, None):
        text = structure.content[start : heading.start if heading else None]
        if trail or text.strip():
            yield Section(text, tuple(above.text[:HEADING_CHARACTERS] for above in trail))
        if heading:
            trail = [*(above for above in trail if above.level < heading.level), heading]
            # A heading too long to label a passage is searched as text.
            start = heading.body_start if len(heading.text) <= HEADING_CHARACTERS else heading.start


def _dated_at(document: Document) -> datetime | None:
    in_name = _DAY.search(name_of(document.path))
    for value in (document.metadata.get("date"), document.metadata.get("created"), in_name and in_name[0]):
        if isinstance(value, str):
            with suppress(ValueError, OverflowError):
                return in_utc(datetime.fromisoformat(value))
    return None
