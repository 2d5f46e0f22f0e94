"""Imports, at each start, the folder in MEMORY_KNOWLEDGE_DIR and the graph file in MEMORY_FILE_PATH."""

import logging
import os
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

from django.conf import settings

from base.database_errors import database_errors
from base.errors import InvalidArgument, TooLarge
from base.paths import ROOT
from documents.graph.facts import Graph, missing_from
from documents.models import SeenFile
from operations.transfer.graph.files import json_lines, read_graph_file
from operations.transfer.graph.importing import read_reporting, save_graph
from operations.transfer.job import ImportJob
from operations.transfer.notes.importing import read_notes, save_notes
from operations.transfer.notes.naming import place_notes
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_source
from operations.transfer.tracking.stored import StoredTracker
from operations.transfer.tracking.tracker import digest_of
from spaces.access import server_access
from spaces.locking import writing
from spaces.models import Space
from spaces.tenancy import DEFAULT_SPACE, get_space

logger = logging.getLogger(__name__)

KNOWLEDGE = "/knowledge"
_KNOWLEDGE_ORIGIN = "knowledge"


def take_in_knowledge(space: str = DEFAULT_SPACE) -> None:
    if folder := settings.MEMORY.knowledge_dir:
        _take_in("MEMORY_KNOWLEDGE_DIR", import_knowledge, space, folder)


def take_in_graph_file(space: str) -> None:
    if file := settings.MEMORY.graph_file:
        _take_in("MEMORY_FILE_PATH", import_reference_file, space, file)


def _take_in(setting: str, load: Callable[[Space, Path], ImportReport], space: str, path: Path) -> None:
    """Import a path and log the result. A refusal does not stop the start, as earlier data is still there."""
    try:
        report = load(get_space(space), path)
    except (InvalidArgument, TooLarge) as refusal:
        logger.warning("%s was not imported: %s", setting, refusal.message)
        return
    for warning in report.warnings:
        logger.warning("%s: %s", setting, warning)
    logger.info("%s: %d created, %d updated.", setting, report.created, report.updated)


def import_knowledge(space: Space, folder: Path) -> ImportReport:
    """Import a folder of notes. Only files that changed on disk are taken in again, and they merge."""
    with database_errors(), disk_source(folder) as source:
        job = ImportJob(server_access(space, job="knowledge"), source, KNOWLEDGE, deepcopy(source.report))
        tracker = StoredTracker(job.access, _KNOWLEDGE_ORIGIN)
        notes = read_notes(job, place_notes(source.notes, KNOWLEDGE, job.report))
        changed = (note for note in notes if tracker.has_changed(note.name, note.fingerprint))
        save_notes(job, changed, _KNOWLEDGE_ORIGIN)
    return job.report


def import_reference_file(space: Space, path: Path) -> ImportReport:
    """Import the reference memory server's file, for those who only changed their command.

    Only what the file has gained since it was last read is imported, so a deletion in Memory stays.
    """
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
