"""Makes the small writes that come with a read, such as a token's last use, without holding that read up.

In a server they are handed to one thread, which waits for the write lock in the reader's place. Any other
process makes them at once, because it might end before that thread has its turn.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection

T = TypeVar("T")

PATIENCE_SECONDS = 0.05

_thread: ThreadPoolExecutor | None = None
_busy_since: float | None = None


@contextmanager
def writing_aside() -> Iterator[None]:
    """Run the thread. At the end, it finishes what it has been given."""
    global _thread
    with ThreadPoolExecutor(1, "aside") as _thread:
        try:
            yield
        finally:
            _thread = None


def write_aside(write: Callable[[], T]) -> Future[T]:
    """Start a write, and wait a moment for it, unless an earlier one has been waiting for longer."""
    if (thread := _thread) is None or connection.in_atomic_block:
        done = Future[T]()
        done.set_result(write())
        return done
    now = time.monotonic()
    deadline = (_busy_since or now) + PATIENCE_SECONDS
    started = thread.submit(_timed, write)
    if wait([started], timeout=max(0, deadline - now)).done:
        started.result()
    return started


def _timed(write: Callable[[], T]) -> T:
    global _busy_since
    _busy_since = time.monotonic()
    try:
        return write()
    finally:
        _busy_since = None
