"""Finds the names and the types of relations that hold a piece of text."""

from django.db.models import Count, Q

from documents.graph.entities import live_entities
from documents.graph.relations import live_relations
from spaces.access import Access


def names_like(access: Access, text: str, *, limit: int) -> list[str]:
    """Find entities' names that start with the text, then those that hold it, then those in relations."""
    starts = Q(lowered__startswith=text.lower())  # Unlike SQLite's LIKE, this ignores case in every script.
    names = live_entities(access).order_by("key").values_list("name", flat=True)
    found = [*names.filter(starts)[:limit], *names.filter(name__icontains=text)[:limit]]
    return list(dict.fromkeys(found + bare_names_like(access, text, limit=limit)))[:limit]


def bare_names_like(access: Access, text: str, *, limit: int) -> list[str]:
    """Find the names that hold the text, and that relations use although no entity has them."""
    keys = live_entities(access).values("key")
    found: set[str] = set()
    for end in ("source", "target"):
        rows = (
            live_relations(access).filter(**{f"{end}__icontains": text}).exclude(**{f"{end}_key__in": keys})
        )
        found.update(rows.order_by(end).values_list(end, flat=True).distinct()[:limit])
    return sorted(found)[:limit]


def relation_types_like(access: Access, text: str, *, limit: int) -> list[str]:
    """Find the types that hold the text, the commonest first."""
    types = live_relations(access).filter(type__icontains=text).values("type").annotate(uses=Count("pk"))
    return list(types.order_by("-uses", "type").values_list("type", flat=True)[:limit])
