import sys
from argparse import ArgumentParser, Namespace

from memory_site.startup import configure_django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--space", help="check this space's content alone (default: every space's)")


def run(arguments: Namespace) -> int:
    configure_django()  # No upgrade: a database in doubt is left as it is.
    from memory_site.storage.doctor.examination import examine
    from memory_site.storage.doctor.findings import Level

    failed = False
    for subject, (level, text) in examine(arguments.space):
        print(
            f"{level:<8}{subject:<12}{text}", file=sys.stdout if level is Level.OK else sys.stderr, flush=True
        )
        failed |= level is Level.FAILED
    return int(failed)
