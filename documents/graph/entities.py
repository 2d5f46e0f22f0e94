"""Reads entities. Documents that share a name count as one entity."""

from collections.abc import Iterable

from django.db.models import Min, QuerySet

from base.batches import batches
from documents.graph.facts import Graph, Node, merge_nodes, name_key
from documents.graph.relations import edges_in, live_relations
from documents.models import Entity
from spaces.access import Access


def live_entities(access: Access) -> QuerySet[Entity]:
    return access.query(Entity).filter(live=True)


def named(entities: QuerySet[Entity], names: Iterable[str]) -> list[QuerySet[Entity]]:
    """Narrow a query to these names, as one query for each batch of them."""
    return [entities.filter(key__in=keys) for keys in batches({name_key(name) for name in names})]


def entity_names(access: Access) -> list[str]:
    """List the names of all entities, oldest first."""
    return list(dict.fromkeys(live_entities(access).order_by("pk").values_list("name", flat=True)))


def count_entities(access: Access) -> int:
    return live_entities(access).values("key").distinct().count()


def entity_names_in(access: Access, page: slice) -> list[str]:
    """Read one page of what `entity_names` lists."""
    firsts = live_entities(access).values("key").annotate(first=Min("pk"), shown=Min("name"))
    return list(firsts.order_by("first").values_list("shown", flat=True)[page])


def find_entities(access: Access, names: Iterable[str]) -> dict[str, Node]:
    return _nodes(*named(live_entities(access), names))


def whole_graph(access: Access) -> Graph:
    return Graph(_nodes(live_entities(access)), edges_in(live_relations(access)))


def names_containing(access: Access, text: str) -> list[str]:
    """Find the entities that have this text, in any case, in their name, their type or one observation."""
    text = text.lower()
    rows = live_entities(access).filter(lowered__contains=text).order_by("pk")
    names = rows.values_list("name", flat=True)
    if "\n" not in text:
        return list(dict.fromkeys(names))
    # Line breaks also stand between the parts of `lowered`.
    return [
        node.name
        for node in _nodes(rows).values()
        if any(text in part.lower() for part in (node.name, node.type, *node.observations))
    ]


def _nodes(*parts: QuerySet[Entity]) -> dict[str, Node]:
    rows = sorted(row for part in parts for row in part.values_list("pk", "name", "type", "observations"))
    return merge_nodes(Node(*row[1:]) for row in rows)
