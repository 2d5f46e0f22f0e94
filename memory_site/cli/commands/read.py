from argparse import ArgumentParser, Namespace

from base.paths import clean_path
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options

READ = OperationRoute("operations.documents.reading:read", "GET /api/documents/{path}")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="like /projects/shop/decisions")
    parser.add_argument("--version", dest="number", type=int, metavar="N", help="an earlier version")
    parser.add_argument("--section", metavar="HEADING", help="only the section under this heading")
    add_operation_options(parser)


def run(arguments: Namespace) -> None:
    path = clean_path(arguments.path)  # In an address, `/` or `..` would lead to another route.
    reply = call(READ, arguments.space, path=path, version=arguments.number, section=arguments.section)
    show(reply, reply["content"], as_json=arguments.json)
