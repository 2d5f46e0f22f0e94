"""Imports, at each start, the folder in MEMORY_KNOWLEDGE_DIR and the graph file in MEMORY_FILE_PATH."""

import logging
from collections.abc import Callable
from pathlib import Path

from django.conf import settings

from base.errors import InvalidArgument, TooLarge
from operations.sync.knowledge_folder import import_knowledge
from operations.sync.reference_file import import_reference_file
from operations.transfer.report import ImportReport
from spaces.models import Space
from spaces.tenancy import DEFAULT_SPACE, get_space

logger = logging.getLogger(__name__)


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
