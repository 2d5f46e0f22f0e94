"""Connects to a libSQL database in a file."""

import time
from collections.abc import Sequence
from pathlib import Path

from memory_site.storage.databases.libsql.dbapi import Connection, typed_error
from memory_site.storage.databases.libsql.driver import Driver, Result, Value
from memory_site.storage.databases.sqlite.settings import WRITE_TIMEOUT_SECONDS, journal_mode
from memory_site.storage.databases.write_queue import POLL_SECONDS

SPILL_PAGES = 16_000


class LocalConnection(Connection):
    def __init__(self, file: Path) -> None:
        self._driver = Driver()
        try:
            # The driver would wait with the interpreter's lock held, for a thread that needs it to finish.
            self._driver.connect(str(file), {"timeout": 0})
        except ValueError as failure:
            raise typed_error(failure) from None
        self.run(f"PRAGMA journal_mode={journal_mode(engine_version(self))}")
        self.run("PRAGMA synchronous=FULL")
        self.run("PRAGMA foreign_keys=ON")
        # A transaction that spills to the file keeps readers out from then on.
        self.run(f"PRAGMA cache_spill={SPILL_PAGES}")

    def run(self, sql: str, parameters: Sequence[Value] = ()) -> Result:
        deadline = time.monotonic() + WRITE_TIMEOUT_SECONDS
        while True:
            try:
                return self._driver.query(sql, parameters)
            except ValueError as failure:
                if "database is locked" not in str(failure) or time.monotonic() > deadline:
                    raise typed_error(failure) from None
            time.sleep(POLL_SECONDS)

    def rollback(self) -> None:
        if self._driver.in_transaction():
            self.run("ROLLBACK")

    def close(self) -> None:
        self._driver.close()


def engine_version(connection: Connection) -> tuple[int, ...]:
    """Ask the engine for its version, since the driver's own `sqlite_version_info` is out of date."""
    _, [(version,)], _ = connection.run("SELECT sqlite_version()")
    return tuple(map(int, str(version).split(".")))
