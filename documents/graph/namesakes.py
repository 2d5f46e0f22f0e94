"""Notices that a document has taken a name that another entity has, which joins the two in the graph."""

from collections import defaultdict
from collections.abc import Sequence

from documents.graph.entities import live_entities, named
from documents.graph.facts import quoted
from documents.graph.following import SavedDocument, entity_name
from spaces.access import Access


def namesake_warnings(access: Access, steps: Sequence[SavedDocument]) -> dict[int, str]:
    """Give a warning for each document, by its id, that has just come to share its name."""
    takers = [one.document for one in steps if entity_name(one.document) not in (None, one.old_name)]
    if not takers:
        return {}
    holders = defaultdict(list)
    for entities in named(live_entities(access), (document.title for document in takers)):
        for name, path in entities.order_by("pk").values_list("name", "document__path"):
            holders[name].append(path)
    return {
        document.pk: f"{other} is also named {quoted([document.title])}, so the graph now shows it and "
        f"{document.path} as one entity, with the observations and relations of both. To keep them apart, "
        "give one another title."
        for document in takers
        if (other := next((path for path in holders[document.title] if path != document.path), None))
    }
