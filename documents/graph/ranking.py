"""Counts and ranks all nodes of the graph by their edges, in the database, so that only one page is read.

A node is an entity, a note that has a link, or any other name that a relation uses.
"""

from typing import Any, NamedTuple

from django.db.models import Min, Q, QuerySet

from base.paths import ROOT
from base.sql import run_sql
from documents.graph.entities import live_entities
from documents.graph.notes import graph_links, live_notes
from documents.graph.relations import live_relations
from documents.models import Document
from spaces.access import Access

# A note that only links know is counted under its id, which spares reading every document for its path.
# Each edge is `started` by one node, so those add up to the number of edges.
_RANKING = """
WITH links (source, target) AS ({links}),
relations (source, target) AS ({relations}),
entities (id, name) AS ({entities}),
types (name, type) AS ({types}),
named_notes (id, name) AS ({named_notes}),
named (id, name) AS (SELECT id, name FROM entities UNION ALL SELECT id, name FROM named_notes),
linked (id, degree, started) AS (
    SELECT id, COUNT(*), SUM(started)
    FROM (SELECT source AS id, 1 AS started FROM links UNION ALL SELECT target, 0 FROM links) ends GROUP BY id
),
mentions (name, type, degree, started) AS (
    SELECT name, type, 0, 0 FROM types
    UNION ALL SELECT name, 'note', 0, 0 FROM named_notes WHERE name NOT IN (SELECT name FROM types)
    UNION ALL SELECT source, '', 1, 1 FROM relations
    UNION ALL SELECT target, '', 1, 0 FROM relations WHERE target <> source
    UNION ALL SELECT name, '', degree, started FROM linked JOIN named ON named.id = linked.id
),
nodes (note, name, type, degree, started) AS (
    SELECT 0, name, MAX(type), SUM(degree), SUM(started) FROM mentions GROUP BY name
    UNION ALL SELECT id, '', 'note', degree, started FROM linked
    WHERE NOT EXISTS (SELECT 1 FROM named WHERE named.id = linked.id)
),
page AS (
    SELECT note, name, degree FROM nodes WHERE {is_wanted}
    ORDER BY degree DESC, note, LOWER(name), name LIMIT %s OFFSET %s
)
SELECT ROW_NUMBER() OVER (ORDER BY degree DESC, note, LOWER(name), name), name, note, degree FROM page
UNION ALL SELECT 0, type, COUNT(*), SUM(started) FROM nodes GROUP BY type
ORDER BY 1, 3 DESC, 2
"""


class Ranking(NamedTuple):
    degrees: dict[str, int]  # The nodes of the page in their order, each with its number of edges.
    types: dict[str, int]  # How many nodes have each type, the commonest first. A blank stands for none.
    edge_count: int


def rank_nodes(access: Access, page: slice, *, of_type: str | None = None) -> Ranking:
    """Read one page of the nodes, best connected first, and count the whole graph."""
    entities = live_entities(access)
    firsts = entities.values("key").annotate(first=Min("pk")).values("first")
    parts: dict[str, QuerySet[Any, Any]] = {
        "links": graph_links(access)
        .filter(space=access.space)
        .values_list("source", "destination")
        .distinct(),
        "relations": live_relations(access).values_list("source", "target"),
        "entities": entities.values_list("document", "name"),
        "types": entities.filter(pk__in=firsts).values_list("name", "type"),
        "named_notes": _notes_in_relations(access).values_list("pk", "path"),
    }
    compiled = {name: part.query.sql_with_params() for name, part in parts.items()}
    rows = run_sql(
        _RANKING.format(
            **{name: sql for name, (sql, _) in compiled.items()}, is_wanted="type = %s" if of_type else "TRUE"
        ),
        *(parameter for _, parameters in compiled.values() for parameter in parameters),
        *([of_type] if of_type else []),
        page.stop - page.start,
        page.start,
    )
    nodes, counts = [row[1:] for row in rows if row[0]], [row[1:] for row in rows if not row[0]]
    notes = Document.objects.filter(pk__in=[note for _, note, _ in nodes if note])
    paths = dict(access.narrow(notes).values_list("pk", "path"))
    return Ranking(
        degrees={paths.get(note, name): int(degree) for name, note, degree in nodes},
        types={name: count for name, count, _ in counts},
        edge_count=int(sum(started for _, _, started in counts)),
    )


def _notes_in_relations(access: Access) -> QuerySet[Document]:
    """Select the notes whose path a relation uses as a name."""
    relations = live_relations(access)
    if not relations.filter(Q(source__startswith=ROOT) | Q(target__startswith=ROOT)).exists():
        return Document.objects.filter(pk=0)  # Paths have no index, so the search below reads every document.
    is_named = Q(path__in=relations.values("source")) | Q(path__in=relations.values("target"))
    return live_notes(access).filter(is_named)
