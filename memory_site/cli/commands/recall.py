"""`memory recall` prints what a hook would add to a prompt."""

import sys
from argparse import ArgumentParser, Namespace

from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.commands.documents import PROJECT_HELP, catch_up
from memory_site.cli.folder_project import chosen_project
from memory_site.cli.options import add_operation_options, values_of
from memory_site.cli.remote import remote_server
from operations.transfer.report import printable

RECALL = OperationRoute("operations.sessions.recall:recall", "POST /api/recall")


def add_recall_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="+", help="what a person might say to an agent")
    parser.add_argument("--project", help=PROJECT_HELP)
    parser.add_argument("--session", help="the asking session, which is given nothing twice")
    parser.add_argument("--budget", type=int, metavar="TOKENS", help="(default: 375)")
    parser.add_argument("--explain", action="store_true", help="also list what was considered, and why")
    add_operation_options(parser)


def run_recall(arguments: Namespace) -> None:
    if not remote_server(arguments.space):
        catch_up()
    reply = call(
        RECALL,
        arguments.space,
        prompt=" ".join(arguments.prompt),
        project=chosen_project(arguments.project, arguments.space),
        **values_of(arguments, "session", "budget", "explain"),
    )
    lines = reply["text"].splitlines()
    for one in reply.get("considered", []):
        verdict = "recalled" if one["recalled"] else "left out"
        lines.append(f"{one['confidence']:.2f}  {verdict}  {one['path']}  {one['reason']}")
    show(reply, "".join(f"{printable(line)}\n" for line in lines), as_json=arguments.json)
    if not reply["text"] and not arguments.json:
        print("Memory has nothing that it is confident about.", file=sys.stderr)
