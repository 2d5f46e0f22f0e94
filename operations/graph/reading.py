"""The operations that read the knowledge graph.

`graph` is Memory's own, and includes notes and their links. The others serve the toolsets that stand in for
other memory servers, which know only entities and relations.
"""

from functools import partial
from typing import Annotated

from pydantic import Field

from base.limits import MAX_QUERY_CHARACTERS
from documents.graph.collation import alphabetical, sorted_edges, with_sorted_observations
from documents.graph.entities import entity_names, find_entities, whole_graph
from documents.graph.facts import Node, quoted
from documents.graph.parts import part_around, part_of_all
from documents.graph.relations import edges_touching, live_relations
from documents.graph.viewing import Page, edges_on_page, loose_edges, matching_names, view_graph
from documents.kinds import DocumentKind
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.fields import Count, Limit, Query, at_most
from operations.core.operation import operation
from operations.core.paging import page_slice
from operations.core.replies import Omittable, Reply
from operations.graph.shapes import EntitiesAndRelations
from spaces.access import Access

MAX_DEPTH = 5


class GraphArguments(Arguments):
    names: list[str] = Field(default=[], description="Exact entity names, or paths of notes")
    query: Query | None = None
    depth: Annotated[Count, at_most(MAX_DEPTH)] = Field(default=0, description="Steps to neighbours")
    summary: bool = Field(default=False, description="Leave out observations")
    limit: Annotated[Limit, at_most(10_000)] = 50
    offset: Count = 0


class GraphReply(EntitiesAndRelations, Reply):
    total: int
    next_offset: Omittable[int] = None


@operation("graph", project_aware=True, example={"query": "checkout", "depth": 1})
def graph(access: Access, arguments: GraphArguments) -> GraphReply:
    """Read the knowledge graph, whole or around some nodes. Links between notes are edges too."""
    page = page_slice(arguments)
    view = view_graph(access, names=arguments.names, query=arguments.query, depth=arguments.depth, page=page)
    unknown = quoted(view.unknown)
    return GraphReply(
        entities=_without_observations(view.nodes) if arguments.summary else view.nodes,
        relations=view.edges,
        total=view.total,
        next_offset=page.stop if page.stop < view.total else None,
        warnings=[f"Nothing is named {unknown}. Names are exact; try `query`."] if unknown else [],
    )


class ReadEntitiesArguments(Arguments):
    names: list[str] | None = None
    query: Annotated[str | None, KEEP_EMPTY] = Field(default=None, max_length=MAX_QUERY_CHARACTERS)
    ranked: bool = True
    min_score: float = Field(default=0, description="For ranked hits, as a share of the best one's score")
    alphabetical: bool = False
    summary: bool = False
    limit: Limit | None = None
    offset: Count = 0


class ReadEntitiesReply(EntitiesAndRelations, Reply):
    total: int


@operation("read_entities", project_aware=True, example={"query": "orders"})
def read_entities(access: Access, arguments: ReadEntitiesArguments) -> ReadEntitiesReply:
    """The named entities, those that match a query, or all, with the relations that touch them."""
    names = _select(access, arguments)
    page = slice(arguments.offset, arguments.offset + (arguments.limit or len(names) + 1))
    edges = edges_on_page(Page.of(names, page), partial(edges_touching, access))
    if arguments.names is None and arguments.query is None:
        edges += loose_edges(access, page, len(names))
    found = find_entities(access, names[page])
    nodes = [found[name] for name in names[page] if name in found]
    if arguments.alphabetical:
        nodes, edges = [with_sorted_observations(node) for node in nodes], sorted_edges(edges)
    return ReadEntitiesReply(
        entities=_without_observations(nodes) if arguments.summary else nodes,
        relations=edges,
        total=len(names),
    )


def _without_observations(nodes: list[Node]) -> list[Node]:
    return [node._replace(observations=[]) for node in nodes]


def _select(access: Access, arguments: ReadEntitiesArguments) -> list[str]:
    if arguments.query is not None:
        kinds = [DocumentKind.ENTITY] if arguments.ranked else []
        return matching_names(access, arguments.query, kinds=kinds, min_score=arguments.min_score)
    names = entity_names(access) if arguments.names is None else list(find_entities(access, arguments.names))
    return sorted(names, key=alphabetical) if arguments.alphabetical else names


class PartArguments(Arguments):
    query: Annotated[str | None, KEEP_EMPTY] = Field(default=None, max_length=MAX_QUERY_CHARACTERS)
    limit: Limit = 50
    offset: Count = 0


class PartReply(EntitiesAndRelations, Reply):
    entity_count: int
    relation_count: int


@operation("graph_part", project_aware=True)
def read_part(access: Access, arguments: PartArguments) -> PartReply:
    """A part of the graph, or of what matches a query. The offset counts the entities, then the relations."""
    if arguments.query is None:
        part = part_of_all(access, page_slice(arguments))
    else:
        names = matching_names(access, arguments.query, kinds=[DocumentKind.ENTITY])
        part = part_around(access, names, page_slice(arguments))
    return PartReply(**part._asdict())


class WholeGraphReply(EntitiesAndRelations, Reply): ...


@operation("whole_graph", project_aware=True)
def read_whole_graph(access: Access, arguments: Arguments) -> WholeGraphReply:
    """Every entity and relation, oldest first."""
    graph = whole_graph(access)
    return WholeGraphReply(entities=list(graph.nodes.values()), relations=graph.edges)


class RelationCountReply(Reply):
    count: int


@operation("count_relations", project_aware=True)
def count_relations(access: Access, arguments: Arguments) -> RelationCountReply:
    """How many relations there are."""
    return RelationCountReply(count=live_relations(access).count())
