"""Reads a part of the graph as one list, which has the entities first and the relations after them."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models.functions import Coalesce

from base.batches import batches
from documents.graph.entities import count_entities, entity_names_in, find_entities
from documents.graph.facts import Edge, Node
from documents.graph.relations import edges_in, live_relations, touching
from documents.models import Relation
from spaces.access import Access

_POSITION = Coalesce("origin", "pk", output_field=Relation._meta.pk)  # The order that `edges_in` gives.


class GraphPart(NamedTuple):
    entities: list[Node]
    relations: list[Edge]
    entity_count: int  # These two count all parts.
    relation_count: int


def part_of_all(access: Access, part: slice) -> GraphPart:
    count, relations = count_entities(access), live_relations(access)
    names = entity_names_in(access, part) if part.start < count else []
    rows = relations.order_by(_POSITION, "pk").values_list("source", "target", "type")[after(count, part)]
    return GraphPart(_entities(access, names), [Edge(*row) for row in rows], count, relations.count())


def part_around(access: Access, names: Sequence[str], part: slice) -> GraphPart:
    """Read a part of these entities and the relations that touch them. Of the rest, only ids are read."""
    queries = touching(live_relations(access), names)
    ids = [pk for _, pk in sorted({row for rows in queries for row in rows.values_list(_POSITION, "pk")})]
    wanted = batches(ids[after(len(names), part)])
    edges = edges_in(*(access.narrow(Relation.objects.filter(pk__in=batch)) for batch in wanted))
    return GraphPart(_entities(access, names[part]), edges, len(names), len(ids))


def after(count: int, part: slice) -> slice:
    """Give the share of a part that falls into a second list, which follows one of `count` items."""
    return slice(max(0, part.start - count), max(0, part.stop - count))


def _entities(access: Access, names: Sequence[str]) -> list[Node]:
    found = find_entities(access, names)
    return [found[name] for name in names if name in found]
