"""The journal's background jobs in a long-running process: saving call counts and pruning memories."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

from journal.calls import count_call, save_counts
from journal.memories import prune_memories, spaces_to_prune
from operations.core.operation import Call, observers
from operations.core.scrubbing import scrub_after_destroying
from spaces.access import server_access
from spaces.actors import PREFIXES
from spaces.locking import writing
from spaces.models import Actor

logger = logging.getLogger(__name__)

SAVE_SECONDS = 5
PRUNE_SECONDS = 300


def count_agents_calls(call: Call) -> None:
    """Count a call if an agent made it. People in the browser and the server's own jobs are not counted."""
    actor = call.access.actor
    if actor.kind != Actor.Kind.USER and not actor.name.startswith(PREFIXES[Actor.Kind.SERVER]):
        count_call(call.access, call.operation, failed=call.error_code is not None)


def prune_every_space() -> None:
    """Destroy the memories that have expired, and then scrub the database once for all of them."""
    spaces = spaces_to_prune()
    for space in spaces:
        with writing(space):
            prune_memories(server_access(space, job="pruning"))
    for warning in scrub_after_destroying() if spaces else []:
        logger.warning("Expired memories were destroyed. %s", warning)


@contextmanager
def upkeep(*, pruning: bool) -> Iterator[None]:
    """Count calls and run the jobs in the background. On leaving, wait until the last counts are saved."""
    jobs = [(save_counts, SAVE_SECONDS), *([(prune_every_space, PRUNE_SECONDS)] if pruning else [])]
    stopping = threading.Event()
    threads = [threading.Thread(target=_repeat, args=(*job, stopping), daemon=True) for job in jobs]
    observers.append(count_agents_calls)
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        observers.remove(count_agents_calls)
        stopping.set()
        for thread in threads:
            thread.join()


def _repeat(job: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    """Run a job at the start, then every so many seconds, and once more when it is told to stop."""
    _attempt(job)
    while not stopping.wait(seconds):
        _attempt(job)
    _attempt(job)
    connection.close()


def _attempt(job: Callable[[], None]) -> None:
    try:
        job()
    except Exception:
        logger.exception("The background job %s failed, and will be tried again.", job.__name__)
        connection.close()
