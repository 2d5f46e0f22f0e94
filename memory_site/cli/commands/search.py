import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from base.errors import Unavailable
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options, values_of
from memory_site.cli.remote import remote_server
from memory_site.startup import open_store
from operations.transfer.report import printable

SEARCH = OperationRoute("operations.search:search", "GET /api/search")
CATCH_UP_SECONDS = 1
FILTERS = {
    "folder": "only inside this folder",
    "tags": "only what has all of these, separated by commas",
    "type": "only documents of this type",
    "kind": "note, entity, persona, task, log, turn or memory",
    "metadata": 'a filter in JSON, like {"status": "open"}',
    "since": "last written since: a time, a day, or an age like 7d",
    "until": "last written until",
    "mode": "auto (default), keyword or semantic",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", help="a question, words or an identifier")
    for name, summary in FILTERS.items():
        parser.add_argument(f"--{name}", help=summary)
    parser.add_argument("--limit", type=int, metavar="N", help="(default: 10, at most 50)")
    parser.add_argument("--offset", type=int, metavar="N", help="results to skip")
    add_operation_options(parser)


def run(arguments: Namespace) -> None:
    options = values_of(arguments, *FILTERS, "limit", "offset")
    if arguments.mode != "keyword" and not remote_server(arguments.space):
        _catch_up()
    reply = call(SEARCH, arguments.space, query=" ".join(arguments.query), **options)
    lines = []
    for result in reply["results"]:
        title = " › ".join(dict.fromkeys(filter(None, (result["title"], result["heading"]))))
        lines += [f"{result['path']}  {title}", "    " + " ".join(result["snippet"].split())]
    show(reply, "".join(f"{printable(line)}\n" for line in lines), as_json=arguments.json)
    if not lines and not arguments.json:
        print("Nothing matches.", file=sys.stderr)


def _catch_up() -> None:
    """Embed what other commands have written, since no one else does while no server is running."""
    open_store()
    from base.database_errors import database_errors
    from search.embedding.worker import embed_pending

    with suppress(Unavailable), database_errors():  # Searching goes on when the disk is full.
        embed_pending(seconds=CATCH_UP_SECONDS)
