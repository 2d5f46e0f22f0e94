"""Builds Django's settings for libSQL from TURSO_DATABASE_URL."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from base.errors import InvalidArgument
from memory_site.config import Config
from memory_site.storage.data_folder import open_data_folder

_ENGINE = {"ENGINE": "memory_site.storage.databases.libsql", "OPTIONS": {"transaction_mode": "IMMEDIATE"}}


def libsql_settings(config: Config) -> dict[str, Any]:
    parts = urlsplit(config.turso_url)
    if parts.scheme == "file":
        return _ENGINE | {"NAME": _file(config, url2pathname(parts.path), host=parts.netloc)}
    if not parts.hostname or parts.username or parts.query:
        raise InvalidArgument(
            "TURSO_DATABASE_URL is malformed: give an address like libsql://memory-team.turso.io, "
            "and the token in TURSO_AUTH_TOKEN."
        )
    # Replicas and locks are named after the database, so that another one never takes them for its own.
    digest = hashlib.sha256(config.turso_url.encode()).hexdigest()[:12]
    return _ENGINE | {
        "NAME": open_data_folder(config.data_dir / "libsql") / digest,
        "HOST": config.turso_url.rstrip("/"),
        "PASSWORD": config.turso_token,
        "SYNC_SECONDS": config.sync_interval_ms and config.sync_interval_ms / 1000,
    }


def _file(config: Config, path: str, *, host: str) -> Path:
    # Not from the working directory: `memory mcp` would make a new database in each project.
    file = config.data_dir / Path(path).expanduser()
    if host not in ("", "localhost") or not path or file.is_dir() or not file.parent.is_dir():
        raise InvalidArgument(
            "TURSO_DATABASE_URL is malformed: give a file in a folder that exists, "
            "like file:/srv/memory.db, or file:memory.db for one in the data folder."
        )
    return file
