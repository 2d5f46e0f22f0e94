"""The SQLite backend, with the makers' `libsql` driver under it."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.db import OperationalError, transaction
from django.db.backends.sqlite3 import base, features, operations  # noqa: F401  These import only in this order.

from memory_site.storage.databases.libsql.dbapi import Connection, Cursor
from memory_site.storage.databases.libsql.local import LocalConnection, engine_version
from memory_site.storage.databases.libsql.remote import RemoteConnection
from memory_site.storage.databases.libsql.replica import shared_replica
from memory_site.storage.databases.sqlite import base as sqlite

# How long a server that died while migrating holds up the others. Each commit renews its lease.
LEASE_SECONDS = 60


class DatabaseFeatures(features.DatabaseFeatures):
    max_query_params = 32_766  # Fewer, larger inserts.
    minimum_database_version = None  # Every libSQL will do, and asking is a round trip.
    supports_json_field = can_return_columns_from_insert = True


class DatabaseOperations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: str, params: Any) -> str:
        """Show a query for debugging. SQLite's backend would ask the database to quote the values."""
        return sql % tuple(map(repr, params)) if params else sql


class DatabaseWrapper(sqlite.DatabaseWrapper):
    display_name = "libSQL"
    way_to_wal = "For a local file, the default engine is faster: move with a backup."
    features_class = DatabaseFeatures
    ops_class = DatabaseOperations

    _lease_held = ""

    @property
    def local_file(self) -> Path | None:
        return None if self.settings_dict["HOST"] else super().local_file

    def describe(self) -> str:
        if self.local_file:
            return super().describe()
        replica = ", with an embedded replica" if self.settings_dict["SYNC_SECONDS"] else ""
        return f"libSQL at {self.settings_dict['HOST']}{replica}"

    @contextmanager
    def migrating(self) -> Iterator[None]:
        with super().migrating() if self.local_file else self._lease():
            yield

    def bytes_to_rewrite(self) -> int:
        return super().bytes_to_rewrite() if self.local_file else 0

    def scrub(self, *, thoroughly: bool) -> list[str]:
        if self.local_file:
            return super().scrub(thoroughly=thoroughly)
        replicas = " and of its replicas in the data folder" if self.settings_dict["SYNC_SECONDS"] else ""
        return [
            f"Destroyed text may still be in the files of the libSQL server{replicas}, which Memory cannot "
            "rewrite. To be rid of it, restore a new backup into a new database."
        ]

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        if file := self.local_file:
            sqlite.create_private_file(file)
            return LocalConnection(file)
        stem, url, token = itemgetter("NAME", "HOST", "PASSWORD")(self.settings_dict)
        interval = self.settings_dict["SYNC_SECONDS"]
        replica = shared_replica(Path(stem), url, token, interval).join() if interval else None
        return RemoteConnection(url, token, replica)

    def create_cursor(self, name: Any = None) -> Cursor:
        return Cursor(self.connection)

    def get_database_version(self) -> tuple[int, ...]:
        self.ensure_connection()
        with self.wrap_database_errors:
            return engine_version(self.connection)

    def _commit(self) -> None:
        renewal = "UPDATE memory_migration_lease SET until = unixepoch() + %s WHERE holder = %s RETURNING 1"
        if self._lease_held and not self._rows(renewal, LEASE_SECONDS, self._lease_held):
            raise OperationalError("another server has taken over the upgrade")
        super()._commit()  # type: ignore[misc]

    @contextmanager
    def _lease(self) -> Iterator[None]:
        """Hold the migration lock as a row that expires, because a server would end a long transaction."""
        holder = secrets.token_hex(8)
        while not self._take_lease(holder):
            time.sleep(0.5)
        self._lease_held = holder
        try:
            yield
        finally:
            self._lease_held = ""
            self._rows("DELETE FROM memory_migration_lease WHERE holder = %s", holder)

    def _take_lease(self, holder: str) -> bool:
        with transaction.atomic():
            self._rows("CREATE TABLE IF NOT EXISTS memory_migration_lease (holder TEXT, until INTEGER)")
            self._rows("DELETE FROM memory_migration_lease WHERE until <= unixepoch()")
            if self._rows("SELECT 1 FROM memory_migration_lease"):
                return False
            self._rows(
                "INSERT INTO memory_migration_lease VALUES (%s, unixepoch() + %s)", holder, LEASE_SECONDS
            )
            return True
