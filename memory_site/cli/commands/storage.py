"""`memory backup`, `restore-backup`, `doctor`, `migrate` and `reindex` look after the local database."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_site.cli.caller import run_here, show
from memory_site.cli.options import add_operation_options
from memory_site.startup import configure_django, open_store


def add_backup_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="where to save it; only an earlier backup is overwritten")


def run_backup(arguments: Namespace) -> None:
    configure_django()
    from memory_site.storage.backups.saving import save_backup, summary
    from memory_site.storage.upgrades import create_if_new, reporting_failures

    create_if_new()  # No upgrade: this may be the backup that is meant to come before one.
    with reporting_failures():
        counts = save_backup(arguments.file.expanduser())
    print(f"Saved and verified {arguments.file}: {summary(counts)}.")


def add_restore_backup_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a backup from any engine, of this release or an earlier one")
    parser.add_argument(
        "--replace",
        "--force",
        action="store_true",
        help="put it in the place of all that the database holds, which is backed up first",
    )


def run_restore_backup(arguments: Namespace) -> None:
    open_store()
    from memory_site.storage.backups.restoring import restore_backup
    from memory_site.storage.backups.saving import summary
    from memory_site.storage.upgrades import reporting_failures

    with reporting_failures():
        restored = restore_backup(arguments.file.expanduser(), replace=arguments.replace)
    print(f"Restored the backup of {restored.header.created_at}: {summary(restored.counts)}.")
    if restored.earlier_state:
        print(f"What it replaced is in {restored.earlier_state}")


def add_doctor_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--space", help="check this space's content alone (default: every space's)")


def run_doctor(arguments: Namespace) -> int:
    configure_django()  # No upgrade: a database in doubt is left as it is.
    from memory_site.storage.doctor import Level, examine

    failed = False
    for subject, (level, text) in examine(arguments.space):
        print(
            f"{level:<8}{subject:<12}{text}", file=sys.stdout if level is Level.OK else sys.stderr, flush=True
        )
        failed |= level is Level.FAILED
    return int(failed)


def add_migrate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--noinput", "--no-input", action="store_true", help="accepted; it never asks")


def run_migrate(arguments: Namespace) -> None:
    """Upgrade the database. Django's own command would skip the lock and the backup, and can go backwards."""
    open_store()
    print("The database is up to date.")


def add_reindex_arguments(parser: ArgumentParser) -> None:
    add_operation_options(parser)


def run_reindex(arguments: Namespace) -> None:
    reply = run_here("operations.maintenance:reindex", arguments.space).as_json()
    from search.embedding.worker import embed_pending

    if problem := embed_pending(report=_count_down):
        reply.setdefault("warnings", []).append(f"Some passages have no vector yet: {problem}.")
    counts = [f"{count:,} {name}" for name, count in reply.items() if isinstance(count, int)]
    show(reply, f"Reindexed {' and '.join(counts)}.\n", as_json=arguments.json)


def _count_down(left: int) -> None:
    if sys.stderr.isatty():
        print(f"\x1b[KEmbedding: {left:,} passages to go", end="\r", file=sys.stderr, flush=True)
