"""Holds the checks of `memory doctor`. They mend nothing, and each finding names its remedy.

The settings and the disk are checked first, since they need no database. The content is checked only in a
database that is whole and up to date.
"""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from attachments.checking import damaged_attachments
from base.database_errors import is_damage
from base.errors import Refusal
from base.limits import MIB
from base.text import first_of
from documents.reindexing import documents_without_history, misindexed_documents
from journal.indexing import misindexed_entries
from memory_site.config import Config
from memory_site.storage.databases.schema import (
    FIRST_MIGRATION,
    applied_migrations,
    models_at,
    shipped_migrations,
)
from memory_site.storage.databases.upkeep import database
from memory_site.storage.upgrades import bring_up_to_date
from search.embedding import files
from search.embedding.loading import loader
from search.embedding.queue import pending_count
from search.indexing.checking import unfindable_paths
from spaces.access import Access, local_access
from spaces.tenancy import get_space, list_spaces

LITTLE_ROOM = 500 * MIB
SHORT_KEY_CHARACTERS = 20
RESTORE = "Stop Memory, keep a copy of the database, and restore the last backup into an empty one."


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"  # Damage, or a setting that cannot work.


class Finding(NamedTuple):
    level: Level
    text: str


_Findings = Iterator[tuple[str, Finding]]


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def warning(text: str) -> Finding:
    return Finding(Level.WARNING, text)


def failure(text: str) -> Finding:
    return Finding(Level.FAILED, text)


def examine(space_name: str | None = None) -> _Findings:
    """Yield each finding with its subject, as soon as it is known."""
    yield from _about("settings", check_settings(settings.MEMORY))
    yield from _about("disk", check_disk(settings.MEMORY))
    try:
        yield from _examine_store(space_name)
    except Refusal as refusal:
        yield "database", failure(refusal.message)
    except (DatabaseError, InterfaceError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        remedy = RESTORE if is_damage(error) else "Check that it runs, its address and rights, and its disk."
        yield "database", failure(f"{database().describe()} cannot be read: {cause}. {remedy}")


def _examine_store(space_name: str | None) -> _Findings:
    if FIRST_MIGRATION not in applied_migrations():
        bring_up_to_date()
    findings = list(check_database())
    yield from _about("database", findings)
    if any(finding.level is Level.FAILED for finding in findings):
        return
    if applied_migrations() != shipped_migrations():
        yield "database", warning("It is an earlier release's, so its content waits. Run `memory migrate`.")
        return
    spaces = [get_space(space_name)] if space_name else list_spaces()
    accesses = [local_access(space, read_only=True) for space in spaces]
    with database().snapshot():
        for access in accesses:
            yield from _about("history", check_history(access))
            yield from _about("attachments", check_attachments(access))
            yield from _about("index", check_index(access))
    yield from _about("embeddings", check_embeddings(accesses))


def _about(subject: str, findings: Iterable[Finding]) -> _Findings:
    return ((subject, finding) for finding in findings)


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


def check_database() -> Iterator[Finding]:
    problems = _missing_tables() or database().damage()
    if problems:
        yield failure(f"{database().describe()} is damaged: {_some(problems, '; ')}. {RESTORE}")
    else:
        yield ok(f"{database().describe()} is whole.")
    yield from map(warning, database().advice())


def check_history(access: Access) -> Iterator[Finding]:
    if paths := documents_without_history(access):
        yield failure(
            f"In the space {access.space}, versions are missing from {_some(paths)}. Their text is "
            "there, but not all of their past can be read or restored. Only a backup has it."
        )


def check_attachments(access: Access) -> Iterator[Finding]:
    if paths := damaged_attachments(access):
        yield failure(
            f"In the space {access.space}, the bytes of {_some(paths)} are damaged or missing, in the newest "
            "version or an earlier one. Restore a backup, or purge each of them and upload it again."
        )


def check_index(access: Access) -> Iterator[Finding]:
    wrong = [*misindexed_documents(access), *misindexed_entries(access), *unfindable_paths(access.space)]
    if wrong:
        yield failure(
            f"In the space {access.space}, the index is wrong about {_some(sorted(set(wrong)))}. "
            f"Nothing is lost: run `memory reindex --space {access.space}`."
        )
    else:
        yield ok(f"In the space {access.space}, it agrees with every document and entry.")


def check_embeddings(accesses: Sequence[Access]) -> Iterator[Finding]:
    config = settings.MEMORY
    if (source := loader()) is None:
        yield warning(
            "They are off, so search goes by words alone. To have them, unset MEMORY_EMBEDDING_MODEL."
        )
    elif embedder := source.at_hand():
        yield ok(f"{config.embedding_model} answers, with vectors of {embedder.size} numbers.")
        if waiting := sum(map(pending_count, accesses)):
            yield warning(
                f"{waiting:,} passages have no vector yet, and are found by their words alone. "
                "A running server makes them, and so does `memory reindex`."
            )
    elif source.failure:
        yield failure(f"Search goes by words alone: {source.failure}. Mend that, or set the model to off.")
    else:
        yield warning(
            f"{config.embedding_model} is not in {files.folder_of(config.embedding_model)} yet, or damaged. "
            "`memory serve` downloads it."
        )


def _missing_tables() -> list[str]:
    expected = {model._meta.db_table for model in models_at(applied_migrations())}
    return [
        f"it has no table {name}" for name in sorted(expected - {*connection.introspection.table_names()})
    ]


def _some(items: Sequence[str], joiner: str = ", ") -> str:
    return first_of([" ".join(item.split())[:200] for item in items], joiner=joiner)
