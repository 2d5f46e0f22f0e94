from argparse import ArgumentParser, Namespace

from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options

UNDO = OperationRoute("operations.undo:undo", "POST /api/undo")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--actor", required=True, help="whose changes, as the history names them")
    parser.add_argument("--since", required=True, help="a time, a day, or an age like 2h")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")
    add_operation_options(parser)


def run(arguments: Namespace) -> None:
    reply = call(
        UNDO, arguments.space, actor=arguments.actor, since=arguments.since, dryRun=arguments.dry_run
    )
    revert, skip = ("Would revert", "Would skip") if arguments.dry_run else ("Reverted", "Skipped")
    lines = [f"{revert} {path}\n" for path in reply["reverted"]]
    lines += [f"{skip} {skipped['path']}: {skipped['reason']}\n" for skipped in reply["skipped"]]
    show(reply, "".join(lines) or "There is nothing to undo.\n", as_json=arguments.json)
