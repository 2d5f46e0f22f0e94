"""What a server does besides answering requests."""

import logging
from contextlib import ExitStack

from django.conf import settings

from memory_site.storage.data_folder import note_address
from operations.journal.upkeep import upkeep
from operations.sync.at_start import take_in_knowledge
from search.embedding.worker import start_worker
from spaces.passwords import setup_secret

logger = logging.getLogger(__name__)

_running = ExitStack()


def before_serving(url: str) -> None:
    """Runs once, after migrating and before the workers fork, so it must start no thread.

    `url` is where people reach the server. A `Refusal` stops the start.
    """
    take_in_knowledge()
    note_address(settings.MEMORY.data_dir, url)
    print(f"Memory is at {url} (MCP: {url}/mcp, REST: {url}/api/docs)", flush=True)
    print(f"Its data is in {settings.MEMORY.data_dir}", flush=True)
    if secret := setup_secret():
        print(f"Choose your password at this one-time link: {url}/setup/{secret}", flush=True)


def in_each_worker() -> None:
    """Runs in each worker before its first request: the place to start a daemon thread."""
    start_worker()
    _running.enter_context(upkeep(pruning=True))
    logger.info("A worker is ready.")


def after_each_worker() -> None:
    """Runs in each worker after its last request. `atexit` would not: a worker ends by a signal."""
    _running.close()
