"""`memory sessions import`, `list` and `forget` work here or on MEMORY_SERVER_URL."""

from argparse import ArgumentParser, Namespace
from datetime import tzinfo

from base.errors import InvalidArgument
from base.text import one_line
from base.times import parse_time, parse_zone
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.folder_project import chosen_project
from memory_site.cli.options import add_operation_options, add_zone_option, values_of
from memory_site.cli.transfer.past_sessions import CLIENT_FOLDERS, LIST, import_past_sessions
from memory_site.cli.transfer.sending import summary
from operations.transfer.report import printable

FORGET = OperationRoute(
    "operations.sessions.forgetting:forget_sessions", "POST /api/sessions/forget", purges=True
)


def add_sessions_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="import|list|forget")
    importing = verbs.add_parser(
        "import", help="import the sessions that agents' clients keep on this machine"
    )
    importing.add_argument("--client", action="append", choices=CLIENT_FOLDERS, help="(default: all of them)")
    importing.add_argument("--since", help="only sessions that went on after a time, such as 30d")
    importing.add_argument("--dry-run", action="store_true", help="count the sessions, and store nothing")
    listing = verbs.add_parser("list", help="list sessions, the latest first")
    listing.add_argument("--project", help="only those of this project, or of the working folder's with auto")
    listing.add_argument("--limit", type=int, help="(default: 50)")
    listing.add_argument("--offset", type=int, help="leave out this many")
    forget = verbs.add_parser("forget", help="destroy sessions, and never take them in again")
    forget.add_argument("ids", nargs="*", metavar="ID")
    forget.add_argument("--project", help="in place of ids: every session of this project")
    add_zone_option(importing)
    add_zone_option(listing)
    for verb, act in ((importing, _import), (listing, _list), (forget, _forget)):
        add_operation_options(verb)
        verb.set_defaults(act=act)


def run_sessions(arguments: Namespace) -> int | None:
    status: int | None = arguments.act(arguments)
    return status


def _import(arguments: Namespace) -> int:
    zone = _zone(arguments)
    try:
        since = None if arguments.since is None else parse_time(arguments.since, zone=zone)
    except ValueError as error:
        raise InvalidArgument(f"--since cannot be read: {error}.") from None
    clients = list(dict.fromkeys(arguments.client or ()))
    reply = import_past_sessions(
        space=arguments.space, clients=clients, since=since, dry_run=arguments.dry_run
    )
    heading = "Nothing was stored. An import would give:\n" if arguments.dry_run else ""
    show(reply, heading + summary(reply), as_json=arguments.json)
    return 1 if reply["refused"] else 0


def _list(arguments: Namespace) -> None:
    zone = _zone(arguments)
    project = chosen_project(arguments.project, arguments.space)
    reply = call(
        LIST, arguments.space, project=project, general=False, **values_of(arguments, "limit", "offset")
    )
    rows = [
        [
            one["id"],
            str(parse_time(one["endedAt"]).astimezone(zone).date()),
            one["agent"],
            one.get("project", ""),
            one_line(one["title"], 60),
        ]
        for one in reply["sessions"]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if rows and (more := reply["total"] - len(rows) - (arguments.offset or 0)) > 0:
        lines.append(f"There are {more:,} more. --limit and --offset show them.")
    text = "".join(f"{printable(line)}\n" for line in lines)
    show(
        reply,
        text or "There are no sessions. `memory sessions import` brings them.\n",
        as_json=arguments.json,
    )


def _forget(arguments: Namespace) -> None:
    project = chosen_project(arguments.project, arguments.space)
    reply = call(FORGET, arguments.space, ids=arguments.ids or None, project=project)
    count = len(reply["forgotten"])
    show(reply, f"Forgot {count:,} session{'s' * (count != 1)}.\n", as_json=arguments.json)


def _zone(arguments: Namespace) -> tzinfo:
    try:
        return parse_zone(arguments.time_zone or "UTC")
    except ValueError as error:
        raise InvalidArgument(f"--time-zone is not valid: {error}.") from None
