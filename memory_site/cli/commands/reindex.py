import sys
from argparse import ArgumentParser, Namespace

from memory_site.cli.caller import run_here, show
from memory_site.cli.options import add_operation_options


def add_arguments(parser: ArgumentParser) -> None:
    add_operation_options(parser)


def run(arguments: Namespace) -> None:
    reply = run_here("operations.maintenance:reindex", arguments.space).as_json()
    from search.embedding.worker import embed_pending

    if problem := embed_pending(report=_count_down):
        reply.setdefault("warnings", []).append(f"Some passages have no vector yet: {problem}.")
    counts = [f"{count:,} {name}" for name, count in reply.items() if isinstance(count, int)]
    show(reply, f"Reindexed {' and '.join(counts)}.\n", as_json=arguments.json)


def _count_down(left: int) -> None:
    if sys.stderr.isatty():
        print(f"\x1b[KEmbedding: {left:,} passages to go", end="\r", file=sys.stderr, flush=True)
