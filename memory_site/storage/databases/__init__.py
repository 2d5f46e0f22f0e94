"""Chooses the database engine. What differs between engines stays here and in `search`'s SQL files."""

from importlib.util import find_spec
from typing import Any

from base.errors import InvalidArgument
from memory_site.config import Config
from memory_site.storage.databases.libsql.settings import libsql_settings
from memory_site.storage.databases.postgresql.settings import postgresql_settings
from memory_site.storage.databases.sqlite.settings import load_newest_sqlite, sqlite_settings


def database_settings(config: Config) -> dict[str, Any]:
    load_newest_sqlite()  # On any engine: an older backup is brought up to date in SQLite.
    return _engine_settings(config) | {"CONN_MAX_AGE": None}


def _engine_settings(config: Config) -> dict[str, Any]:
    if config.database_url and config.turso_url:
        raise InvalidArgument("MEMORY_DATABASE_URL and TURSO_DATABASE_URL are both set. Unset one of them.")
    if config.database_url:
        _require_driver("psycopg", extra="postgres", setting="MEMORY_DATABASE_URL")
        return postgresql_settings(config.database_url)
    if config.turso_url:
        _require_driver("libsql", extra="libsql", setting="TURSO_DATABASE_URL")
        return libsql_settings(config)
    return sqlite_settings(config.data_dir / "memory.sqlite3")


def _require_driver(module: str, *, extra: str, setting: str) -> None:
    if not find_spec(module):
        raise InvalidArgument(
            f"{setting} is set, but its driver is not installed. Install Memory with the extra `{extra}`: "
            f'in its folder, `pip install ".[{extra}]"`.'
        )
