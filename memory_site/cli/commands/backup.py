from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_site.startup import configure_django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="where to save it; only an earlier backup is overwritten")


def run(arguments: Namespace) -> None:
    configure_django()
    from memory_site.storage.backups.saving import save_backup, summary
    from memory_site.storage.upgrades import create_if_new, reporting_failures

    create_if_new()  # No upgrade: this may be the backup that is meant to come before one.
    with reporting_failures():
        counts = save_backup(arguments.file.expanduser())
    print(f"Saved and verified {arguments.file}: {summary(counts)}.")
