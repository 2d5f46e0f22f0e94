"""The operations behind the graph's overview, and behind the completion of a new relation."""

from collections import Counter
from itertools import islice
from typing import Literal

from documents.graph.completing import bare_names_like, names_like, relation_types_like
from documents.graph.entities import live_entities, named
from documents.graph.ranking import rank_nodes
from documents.graph.viewing import edges_and_links, matching_names
from documents.kinds import DocumentKind
from operations.core.arguments import Arguments
from operations.core.fields import Count, Query
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Reply
from operations.graph.drawings import NODES_DRAWN, Drawing, Place, drawing_around, find_places
from spaces.access import Access

_TYPES_LISTED = 16
_COMPLETIONS = 20


class OverviewArguments(Arguments):
    query: Query | None = None
    type: str | None = None
    limit: ListLimit = 50
    offset: Count = 0


class OverviewReply(Reply):
    drawing: Drawing
    places: list[tuple[Place, int]]  # Each with its number of edges.
    total: int
    node_count: int
    edge_count: int
    types: list[tuple[str, int]]


@operation("graph_overview")
def overview(access: Access, arguments: OverviewArguments) -> OverviewReply:
    """One page of the nodes, best connected first. All are drawn if they fit, and otherwise that page."""
    page = page_slice(arguments)
    read = slice(0, NODES_DRAWN) if page.stop <= NODES_DRAWN else page
    degrees, types, edge_count = rank_nodes(access, read, of_type=arguments.type)
    if arguments.query:
        names = _matches(access, arguments.query, arguments.type)
        listed, total = names[page], len(names)
        degrees = Counter(end for edge in edges_and_links(access, listed) for end in set(edge.ends))
    else:
        names = list(degrees)
        listed = names if read == page else names[page]
        total = types.get(arguments.type, 0) if arguments.type else sum(types.values())
    drawn = names if len(names) == total <= NODES_DRAWN else listed
    return OverviewReply(
        drawing=drawing_around(access, drawn, depth=1, is_partial=len(drawn) < total),
        places=[(place, degrees[name]) for name, place in find_places(access, listed).items()],
        total=total,
        node_count=sum(types.values()),
        edge_count=edge_count,
        types=list(islice(((name, count) for name, count in types.items() if name), _TYPES_LISTED)),
    )


def _matches(access: Access, query: str, of_type: str | None) -> list[str]:
    """Find the nodes that match a query. A note without an edge is not a node."""
    found = matching_names(access, query, kinds=[DocumentKind.ENTITY, DocumentKind.NOTE])
    types: dict[str, str] = {}
    for entities in named(live_entities(access), found):
        types |= entities.order_by("-pk").values_list("name", "type")
    notes = {name for name in found if name not in types}
    connected = notes.intersection(end for edge in edges_and_links(access, notes) for end in edge.ends)
    bare = bare_names_like(access, query, limit=NODES_DRAWN)
    types |= dict.fromkeys(connected, "note")
    types |= {name: place.type for name, place in find_places(access, bare).items()}
    # A name that is the very text comes first, whether or not an entity has it.
    names = sorted(dict.fromkeys(found + bare), key=lambda name: name.lower() != query.lower())
    return [name for name in names if name in types and of_type in (None, types[name])]


class CompletionArguments(Arguments):
    field: Literal["name", "type"]
    text: str = ""


class CompletionReply(Reply):
    choices: list[str]


@operation("graph_completion", example={"field": "name"})
def complete(access: Access, arguments: CompletionArguments) -> CompletionReply:
    """The names, or the types of relations, that hold what a person has typed."""
    find = names_like if arguments.field == "name" else relation_types_like
    return CompletionReply(choices=find(access, arguments.text, limit=_COMPLETIONS))
