from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_site.startup import open_store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a backup from any engine, of this release or an earlier one")
    parser.add_argument(
        "--replace",
        "--force",
        action="store_true",
        help="put it in the place of all that the database holds, which is backed up first",
    )


def run(arguments: Namespace) -> None:
    open_store()
    from memory_site.storage.backups.restoring import restore_backup
    from memory_site.storage.backups.saving import summary
    from memory_site.storage.upgrades import reporting_failures

    with reporting_failures():
        restored = restore_backup(arguments.file.expanduser(), replace=arguments.replace)
    print(f"Restored the backup of {restored.header.created_at}: {summary(restored.counts)}.")
    if restored.earlier_state:
        print(f"What it replaced is in {restored.earlier_state}")
