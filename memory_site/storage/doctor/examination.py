"""Runs the checks in order. The content is checked only in a database that is whole and up to date."""

from collections.abc import Iterable, Iterator

from django.conf import settings
from django.db import DatabaseError, InterfaceError

from base.database_errors import is_damage
from base.errors import Refusal
from memory_site.storage.databases.schema import FIRST_MIGRATION, applied_migrations, shipped_migrations
from memory_site.storage.databases.upkeep import database
from memory_site.storage.doctor.findings import Finding, Level, failure, warning
from memory_site.storage.doctor.machine import check_disk, check_settings
from memory_site.storage.doctor.store import (
    RESTORE,
    check_database,
    check_embeddings,
    check_history,
    check_index,
)
from memory_site.storage.upgrades import bring_up_to_date
from spaces.access import local_access
from spaces.tenancy import get_space, list_spaces

_Findings = Iterator[tuple[str, Finding]]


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
            yield from _about("index", check_index(access))
    yield from _about("embeddings", check_embeddings(accesses))


def _about(subject: str, findings: Iterable[Finding]) -> _Findings:
    return ((subject, finding) for finding in findings)
