"""The background worker that embeds passages after their text is committed, so that no write waits for it."""

import atexit
import logging
import math
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from django.db import connection

from search.embedding import queue
from search.embedding.errors import EmbeddingError, TextRejected
from search.embedding.loading import Loader, loader

if TYPE_CHECKING:
    from search.embedding.embedder import Embedder

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0  # For what other processes write; this one's writes wake the worker.
_GATHER_SECONDS = 0.05
_LONGEST_BURST_SECONDS = 0.5
_MAX_PAUSE_SECONDS = 300
_SHORTEST_TEXT = 100
_NICENESS = 10

_wake = threading.Event()


class Backlog:
    """The passages that, as far as this process knows, still lack one model's vector."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._seen: dict[int, int] = {}
        self._waiting: dict[int, list[int]] = defaultdict(list)
        self._with_others: dict[int, list[int]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, [*self._waiting.values(), *self._with_others.values()]))

    def work(self, embedder: "Embedder") -> bool:
        """Embed one batch of each space, newest first, so that a new note does not wait for an import.

        What agents said in sessions comes last, because it is most of the text and counts least.
        Return False when nothing is left but what other processes have claimed.
        """
        newest_passages = queue.newest_passages()
        for emptied in self._waiting.keys() - newest_passages.keys():  # Such as a space that was deleted.
            del self._waiting[emptied]
        for space_id, newest in newest_passages.items():
            if newest > (seen := self._seen.get(space_id, 0)):
                first, last = queue.unembedded(space_id, self.model, after=seen, up_to=newest)
                self._waiting[space_id] = [*last, *self._waiting[space_id], *first]
                self._seen[space_id] = newest
            if waiting := self._waiting[space_id]:
                batch = waiting[-embedder.batch_size :]
                self._with_others[space_id] += _embed_batch(embedder, space_id, batch)
                del waiting[-len(batch) :]
            if not waiting:
                del self._waiting[space_id]
        if any(self._waiting.values()):
            return True
        self._waiting, self._with_others = self._with_others, defaultdict(list)
        return False


class Burst:
    """Writes in quick succession, by any process. A batch would cost them two commits and a core."""

    def __init__(self, pause: Callable[[float], object], *, longest: float = _LONGEST_BURST_SECONDS) -> None:
        self._pause, self._longest = pause, longest
        self._newest: dict[int, int] = {}

    def let_pass(self) -> None:
        """Pause until no new passage has come during a pause, or for `longest` seconds."""
        deadline = monotonic() + self._longest
        while (newest := queue.newest_passages()) != self._newest and monotonic() < deadline:
            self._newest = newest
            self._pause(_GATHER_SECONDS)


class Worker(threading.Thread):
    def __init__(self, source: Loader, after: float) -> None:
        super().__init__(name="embedding", daemon=True)
        self._source, self._after = source, after
        self._backlog = Backlog("")
        self._stopping = threading.Event()
        self._burst = Burst(self._stopping.wait)

    def run(self) -> None:
        self._stopping.wait(self._after)
        _yield_to_requests()
        pause = 0.0
        while not self._stopping.is_set():
            try:
                self._work()
                pause = 0
            except Exception as error:  # Whatever it was, the next attempt may fare better.
                pause = min(2 * pause + 1, _MAX_PAUSE_SECONDS if self._source.is_local else 30)
                self._stopping.wait(max(pause, self._note(error)))
        connection.close()

    def stop(self) -> None:
        """Stop after the current batch, because a process that exits inside onnxruntime's code aborts."""
        self._stopping.set()
        _wake.set()
        self.join(timeout=2)

    def _work(self) -> None:
        embedder = self._source.load()
        if self._backlog.model != embedder.key:
            self._backlog = Backlog(embedder.key)
        if not self._backlog.work(embedder):
            _wake.wait(POLL_SECONDS)
        _wake.clear()
        self._burst.let_pass()

    def _note(self, error: Exception) -> float:
        if isinstance(error, EmbeddingError):
            self._source.fail(error)
            return error.retry_after
        logger.warning("Embedding was interrupted, and will go on.", exc_info=error)
        connection.close()
        return 0


def _yield_to_requests() -> None:
    if sys.platform == "linux":  # Elsewhere a priority is the whole process's.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)


def start_worker(*, after: float = 0) -> Worker | None:
    """Start embedding in the background until this process ends. Call it once, after any fork."""
    if (source := loader()) is None:
        return None
    worker = Worker(source, after)
    worker.start()
    atexit.register(worker.stop)
    return worker


def wake_worker() -> None:
    _wake.set()


def embed_pending(*, seconds: float = math.inf, report: Callable[[int], None] = lambda left: None) -> str:
    """Embed the waiting passages in this thread, for a command that runs without a worker.

    Return the error message, or "" if all went well. Only a call without a time limit downloads the model.
    """
    if (source := loader()) is None:
        return ""
    try:
        if embedder := source.load() if seconds == math.inf else source.at_hand():
            backlog, deadline = Backlog(embedder.key), monotonic() + seconds
            while backlog.work(embedder) and monotonic() < deadline:
                report(len(backlog))
    except EmbeddingError as error:
        source.fail(error)
    return str(source.failure or "")


def _embed_batch(embedder: "Embedder", space_id: int, ids: list[int]) -> list[int]:
    """Claim, embed and store a batch. Return the passages that other processes had claimed."""
    from search.embedding.vectors import pack

    texts, busy = queue.claim(space_id, embedder.key, ids, seconds=embedder.batch_seconds)
    if texts:
        vectors: dict[int, bytes] = {}
        try:
            vectors = dict(
                zip(texts, map(pack, embedder.embed(list(texts.values()), patient=True)), strict=True)
            )
        except TextRejected:
            for pk, text in texts.items():
                vectors[pk] = _embed_shortened(embedder, text)
        finally:
            queue.settle(space_id, embedder.key, list(texts), vectors)
    return busy


def _embed_shortened(embedder: "Embedder", text: str) -> bytes:
    """Embed a rejected text, halving it until it is accepted, since it is most likely too long.

    A text that is never accepted gets a vector of zeros, so that it does not block the queue.
    """
    from search.embedding.vectors import pack

    while True:
        with suppress(TextRejected):
            return pack(embedder.embed([text], patient=True)[0])
        if len(text) <= _SHORTEST_TEXT:
            embedder.embed(["A test."], patient=True)  # Raises if the service now rejects everything.
            return bytes(embedder.size)
        text = text[: len(text) // 2]
