"""Updates what is derived from documents: the search index, links, supersessions and entities."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from base.paths import name_of
from base.times import in_utc
from documents.graph.deriving import update_entities
from documents.kinds import DocumentKind
from documents.links.updating import update_links
from documents.markdown.structure import Structure
from documents.models import Document
from documents.sections import sections_of
from documents.superseding.updating import update_supersessions
from search.indexing import index
from search.indexing.records import IndexRecord
from search.models import Shelf
from spaces.models import Space

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def index_documents(space: Space, structures: Mapping[Document, Structure]) -> None:
    endings = update_links(space, structures)
    update_supersessions(space, structures, endings)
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
        else list(sections_of(structure, document.title)),
    )


def _dated_at(document: Document) -> datetime | None:
    in_name = _DAY.search(name_of(document.path))
    for value in (document.metadata.get("date"), document.metadata.get("created"), in_name and in_name[0]):
        if isinstance(value, str):
            with suppress(ValueError, OverflowError):
                return in_utc(datetime.fromisoformat(value))
    return None
