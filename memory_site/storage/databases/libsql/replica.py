"""An embedded replica: a copy on this disk, which answers the reads that are outside a transaction."""

import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from base.files import PRIVATE, atomic_write
from memory_site.storage.databases.libsql.dbapi import typed_error
from memory_site.storage.databases.libsql.driver import Result, Value
from memory_site.storage.databases.libsql.driver_process import DriverProcess

FIRST_SYNC_SECONDS = 600.0


class Replica:
    """A process's own copy of the database, since the driver allows no one else at a file that it syncs."""

    def __init__(self, stem: Path, url: str, token: str, sync_seconds: float) -> None:
        self._stem, self._sync_seconds = stem, sync_seconds
        self._options = {"sync_url": url, "auth_token": token}
        # Changed at each write, so that all processes of a machine see each other's without waiting.
        self._write_mark = stem.with_suffix(".written")
        self._lock = threading.Lock()
        self._users = 0
        self._process: DriverProcess | None = None
        self._claim: BaseFileLock | None = None
        self._synced_at, self._synced_mark = 0.0, b""

    def join(self) -> "Replica":
        with self._lock:
            self._users += 1
        return self

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._close()

    def note_write(self) -> None:
        self._synced_at = float("-inf")
        # If this fails, the other processes see the write after the sync interval.
        with suppress(OSError), atomic_write(self._write_mark, mode=PRIVATE, sync=False) as output:
            output.write(secrets.token_hex(8).encode())

    def query(self, sql: str, parameters: Sequence[Value]) -> Result:
        with self._lock:
            try:
                result: Result = self._up_to_date().call("query", sql, parameters)
            except ValueError as failure:
                self._close()
                raise typed_error(failure) from None
        return result

    def _up_to_date(self) -> DriverProcess:
        now, mark = time.monotonic(), b""
        with suppress(OSError):
            mark = self._write_mark.read_bytes()
        if self._process and mark == self._synced_mark and now - self._synced_at < self._sync_seconds:
            return self._process
        self._synced_at, self._synced_mark = now, mark
        seconds = None
        if self._process is None:
            self._process, seconds = DriverProcess(), FIRST_SYNC_SECONDS
            self._process.call("connect", str(self._claim_a_file()), self._options, seconds=seconds)
        self._process.call("sync", seconds=seconds)
        return self._process

    def _claim_a_file(self) -> Path:
        """Lock the first replica file that no one is using, so that a restart fetches only what is new."""
        files = (self._stem.with_suffix(f".{number}.db") for number in count(1))
        return next(file for file in files if self._try_to_claim(file))

    def _try_to_claim(self, file: Path) -> bool:
        self._claim = FileLock(f"{file}.lock", thread_local=False, mode=0o600)
        with suppress(Timeout):
            self._claim.acquire(blocking=False)
        return self._claim.is_locked

    def _close(self) -> None:
        if self._process:
            self._process.close()
        if self._claim:
            self._claim.release()
        self._process = self._claim = None


shared_replica = cache(Replica)
