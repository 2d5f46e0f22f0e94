"""Imports a graph file by merging it into the space's graph."""

from collections.abc import Sequence

from base.batches import batches
from base.errors import Refusal, Unavailable
from documents.graph.facts import Graph, Node
from documents.graph.relations import create_relations
from operations.graph.updating import update_graph
from operations.transfer.graph.files import read_graph_file
from operations.transfer.job import ImportJob, small_batches
from operations.transfer.sources.files import SourceFile
from operations.transfer.sources.wrapping import data_text
from spaces.locking import writing

_KEYS_NAMED = 10


def import_graph(job: ImportJob, file: SourceFile) -> None:
    save_graph(job, read_reporting(job, file))


def read_reporting(job: ImportJob, file: SourceFile) -> Graph:
    """Read a graph file, and put what is wrong with it in the job's report."""
    found, where = read_graph_file(data_text(file, job.report)), file.name or "The file"
    for problem in found.problems:
        job.report.refuse(f"An item of {where}", problem)
    if unused := sorted({key[:80] for extras in found.extras.values() for key in extras}):
        job.report.warn(where, f"A graph has no place for these keys: {', '.join(unused[:_KEYS_NAMED])}.")
    graph = found.graph
    if repeats := len(found.nodes) - len(graph.nodes):
        job.report.warn(where, f"Entities that repeat an earlier name were merged into it: {repeats:,}.")
    return graph


def save_graph(job: ImportJob, graph: Graph) -> None:
    """Merge a graph into the space's. Each entity and each relation counts as one item in the report."""
    for nodes in small_batches(graph.nodes.values(), lambda node: sum(map(len, node.observations))):
        try:
            _save(job, nodes)
        except Unavailable:
            raise
        except Refusal:  # One entity spoils its whole batch, so find out which.
            for node in nodes:
                with job.report.attempt(f"The entity {node.name[:80]!r}"):
                    _save(job, [node])
    for edges in batches(graph.edges):
        with writing(job.access.space):
            created = len(create_relations(job.access, edges))
        job.report.count("created", created)
        job.report.count("unchanged", len(edges) - created)


def _save(job: ImportJob, nodes: Sequence[Node]) -> None:
    with writing(job.access.space):
        tally = update_graph(job.access, nodes=nodes)
    job.report.count("created", tally.created_entities)
    job.report.count("updated", tally.updated_entities)
    job.report.count("unchanged", len(nodes) - tally.created_entities - tally.updated_entities)
    for warning in tally.warnings:
        job.report.warn(*warning.split(": ", 1))
