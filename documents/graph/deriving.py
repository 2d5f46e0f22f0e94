"""Keeps the table of entities in step with the documents under /entities."""

from collections.abc import Mapping

from django.db.models import F

from base import rows
from documents.graph.facts import name_key
from documents.graph.observations import read_observations
from documents.kinds import DocumentKind
from documents.markdown.structure import Structure
from documents.models import Action, Document, Entity, Version
from spaces.models import Space

_DERIVED = ("live", "name", "key", "type", "observations", "lowered")


def update_entities(space: Space, structures: Mapping[Document, Structure]) -> None:
    if strays := [doc.pk for doc in structures if doc.kind != DocumentKind.ENTITY and doc.version > 1]:
        rows.delete(Entity, "document_id", strays)
    entities = [
        _entity(space, doc, text) for doc, text in structures.items() if doc.kind == DocumentKind.ENTITY
    ]
    if not entities:
        return
    known = Entity.objects.filter(document__in=[entity.document_id for entity in entities])
    stored = dict(known.values_list("document", "pk"))
    rows.delete(Entity, "id", [stored.pop(document_id) for document_id in _made_again(list(stored))])
    for entity in entities:
        if entity.document_id in stored:
            entity.pk = stored[entity.document_id]
            rows.update(Entity, entity.pk, {name: getattr(entity, name) for name in _DERIVED})
    rows.create(Entity, [entity for entity in entities if entity.pk is None])


def _entity(space: Space, document: Document, structure: Structure) -> Entity:
    observations = read_observations(structure)
    return Entity(
        space_id=space.pk,
        document_id=document.pk,
        live=not document.trashed,
        name=document.title,
        key=name_key(document.title),
        type=document.type,
        observations=observations,
        lowered="\n".join([document.title, document.type, *observations]).lower(),
    )


def _made_again(document_ids: list[int]) -> list[int]:
    """Find the trashed entities that were created anew. They go last; a restored one keeps its place."""
    versions = Version.objects.filter(
        document__in=document_ids,
        document__entity__live=False,
        number=F("document__version"),
        action=Action.CREATED,
    )
    return list(versions.values_list("document", flat=True))
