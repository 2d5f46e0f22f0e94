"""Writers to one database file take turns.

SQLite's own waiting backs off for up to 100 ms at a time, so under load a writer can starve for seconds.
"""

import os
import threading
import time
from functools import cache

from django.db import OperationalError
from filelock import FileLock, Timeout

POLL_SECONDS = 0.001
# A thread that has had a long turn pauses before its next, or an import would take the lock straight back.
_LONG_TURN_SECONDS = 0.02
_PAUSE_SECONDS = 0.005


class WriteQueue:
    def __init__(self, database_file: str) -> None:
        self._among_threads = threading.Lock()
        self._among_processes = FileLock(f"{database_file}.lock", thread_local=False, mode=0o600)
        self._entered_at = 0.0
        self._this_thread = threading.local()

    def enter(self, timeout: float) -> None:
        if (pause := getattr(self._this_thread, "next_turn", 0) - time.monotonic()) > 0:
            time.sleep(pause)
        if not self._among_threads.acquire(timeout=timeout):
            raise OperationalError("database is locked")
        try:
            self._among_processes.acquire(timeout=timeout, poll_interval=POLL_SECONDS)
        except OSError as error:
            self._among_threads.release()
            cause = "database is locked" if isinstance(error, Timeout) else error.strerror
            raise OperationalError(cause) from error
        self._entered_at = time.monotonic()

    def leave(self) -> None:
        if (now := time.monotonic()) - self._entered_at > _LONG_TURN_SECONDS:
            self._this_thread.next_turn = now + _PAUSE_SECONDS
        self._among_processes.release()
        self._among_threads.release()


@cache
def write_queue(database_file: str) -> WriteQueue:
    return WriteQueue(database_file)


if hasattr(os, "register_at_fork"):
    # A server writes before it forks, as when it migrates, and a worker cannot use its parent's locks.
    os.register_at_fork(after_in_child=write_queue.cache_clear)
