"""Imports the reference memory server's file, MEMORY_FILE_PATH, for those who only changed their command.

Only what the file has gained since it was last read is imported, so what was deleted in Memory stays deleted.
"""

import os
from pathlib import Path

from base.database_errors import database_errors
from base.errors import InvalidArgument
from base.paths import ROOT
from documents.graph.facts import Graph, missing_from
from documents.models import SeenFile
from operations.sync.stored_tracking import StoredTracker
from operations.sync.tracking import digest_of
from operations.transfer.graph.files import json_lines, read_graph_file
from operations.transfer.graph.importing import read_reporting, save_graph
from operations.transfer.job import ImportJob
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_source
from spaces.access import server_access
from spaces.locking import writing
from spaces.models import Space


def import_reference_file(space: Space, path: Path) -> ImportReport:
    with database_errors(), disk_source(path) as source:
        if not (file := source.single):
            raise InvalidArgument(f"{path} is not a graph file.")
        job = ImportJob(server_access(space, job="graph-file"), source, ROOT, ImportReport())
        tracker = StoredTracker(job.access, "graph-file")
        name, digest = digest_of(os.fsencode(path))[:32], digest_of(file.read())
        if tracker.has_changed(name, digest):
            graph = read_reporting(job, file)
            save_graph(job, _gained(read_graph_file(tracker.last_text(name) or "").graph, graph))
            with writing(space):
                tracker.remember(SeenFile(name=name, fingerprint=digest, text=json_lines(graph)))
    return job.report


def _gained(seen: Graph, graph: Graph) -> Graph:
    nodes = {}
    for name, node in graph.nodes.items():
        if name not in seen.nodes:
            nodes[name] = node
        elif new := missing_from(seen.nodes[name].observations, node.observations):
            nodes[name] = node._replace(observations=new)
    known = set(seen.edges)
    return Graph(nodes, [edge for edge in graph.edges if edge not in known])
