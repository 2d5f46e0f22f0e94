"""Checks the settings and the disk. None of this needs the database."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from base.limits import MIB
from memory_site.config import Config
from memory_site.storage.databases.upkeep import database
from memory_site.storage.doctor.findings import Finding, failure, ok, warning

LITTLE_ROOM = 500 * MIB
SHORT_KEY_CHARACTERS = 20


def check_settings(config: Config) -> Iterator[Finding]:
    problems = [
        *map(failure, _broken(config)),
        *map(warning, _unwise(config)),
        *map(warning, _without_effect(config)),
    ]
    yield from problems or [ok("Nothing is amiss.")]


def check_disk(config: Config) -> Iterator[Finding]:
    file = database().local_file
    size = file.stat().st_size if file and file.exists() else 0
    for folder in sorted({config.data_dir, file.parent if file else config.data_dir}):
        free = shutil.disk_usage(folder).free
        # A backup or an upgrade needs as much again as the database takes.
        if free < max(LITTLE_ROOM, 2 * size):
            yield warning(f"Only {free // MIB:,} MiB are free in {folder}. Make room, or writes will fail.")
        else:
            yield ok(f"{free // MIB:,} MiB are free in {folder}.")
    if _is_open_to_others(config.data_dir):
        yield warning(f"Other users of this machine may enter {config.data_dir}. Run `chmod 700` on it.")


def _broken(config: Config) -> Iterator[str]:
    if config.knowledge_dir and not config.knowledge_dir.is_dir():
        yield f"MEMORY_KNOWLEDGE_DIR names {config.knowledge_dir}, which does not exist. Correct or unset it."
    if config.server_url and not config.token:
        yield "MEMORY_SERVER_URL is set without MEMORY_TOKEN. Make one there with `memory token create NAME`."


def _unwise(config: Config) -> Iterator[str]:
    if not database().local_file and not config.secret_key:
        yield (
            "MEMORY_SECRET_KEY is not set, so a login holds on this server alone. "
            "Give the same long random text to every server on this database."
        )
    for name, key in (("MEMORY_API_KEY", config.api_key), ("MEMORY_SECRET_KEY", config.secret_key)):
        if 0 < len(key) < SHORT_KEY_CHARACTERS:
            yield f"{name} is short enough to guess. Use the output of `openssl rand -hex 32`."
    public = urlsplit(config.public_url)
    if public.scheme == "http" and public.hostname not in ("localhost", "127.0.0.1", "::1"):
        yield "MEMORY_PUBLIC_URL is not https, so tokens and passwords travel in the clear. Put TLS in front."


def _without_effect(config: Config) -> Iterator[str]:
    """Name the settings that have no effect without another one."""
    remote = config.turso_url and not config.turso_url.startswith("file:")
    for name, value, needed, other in (
        ("MEMORY_SYNC_INTERVAL", config.sync_interval_ms, "a server in TURSO_DATABASE_URL", remote),
        ("TURSO_AUTH_TOKEN", config.turso_token, "a server in TURSO_DATABASE_URL", remote),
        ("MEMORY_EMBEDDING_KEY", config.embedding_key, "MEMORY_EMBEDDING_URL", config.embedding_url),
        ("MEMORY_LLM_KEY", config.llm_key, "MEMORY_LLM_URL", config.llm_url),
        ("MEMORY_LLM_MODEL", config.llm_model, "MEMORY_LLM_URL", config.llm_url),
    ):
        if value and not other:
            yield f"{name} does nothing without {needed}. Set that, or unset this."


def _is_open_to_others(folder: Path) -> bool:
    return sys.platform != "win32" and bool(folder.stat().st_mode & 0o007)
