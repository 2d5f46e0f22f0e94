"""Builds Django's settings for SQLite, with the newest version of it that is installed."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

# How long a writer waits for another program that has locked the file.
WRITE_TIMEOUT_SECONDS = 30
# How long it waits for Memory's other writers. Those are at work, and the longest legal calls take minutes.
TURN_TIMEOUT_SECONDS = 600


def sqlite_settings(file: Path) -> dict[str, Any]:
    journal = journal_mode(load_newest_sqlite())
    return {
        "ENGINE": "memory_site.storage.databases.sqlite",
        "NAME": file,
        "OPTIONS": {
            # A deferred transaction fails at once, without waiting, when it meets another writer.
            "transaction_mode": "IMMEDIATE",
            "timeout": WRITE_TIMEOUT_SECONDS,
            "init_command": f"PRAGMA journal_mode={journal}; PRAGMA synchronous=FULL",
        },
    }


def load_newest_sqlite() -> tuple[int, ...]:
    """Put the `pysqlite3` wheel, where there is one, in the place of Python's own module."""
    with suppress(ImportError):
        import pysqlite3

        sys.modules["sqlite3"] = pysqlite3
        sys.modules["sqlite3.dbapi2"] = pysqlite3.dbapi2
    import sqlite3

    return sqlite3.sqlite_version_info


def journal_mode(version: tuple[int, ...]) -> str:
    return "DELETE" if has_wal_reset_bug(version) else "WAL"


def has_wal_reset_bug(version: tuple[int, ...]) -> bool:
    """Whether two connections that write in WAL mode could corrupt the file (sqlite.org/wal.html)."""
    mended_by_backport = (3, 44, 6) <= version < (3, 45) or (3, 50, 7) <= version < (3, 51)
    return version < (3, 51, 3) and not mended_by_backport
