from argparse import ArgumentParser, Namespace

from memory_site.startup import open_store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--noinput", "--no-input", action="store_true", help="accepted; it never asks")


def run(arguments: Namespace) -> None:
    """Upgrade the database. Django's own command would skip the lock and the backup, and can go backwards."""
    open_store()
    print("The database is up to date.")
