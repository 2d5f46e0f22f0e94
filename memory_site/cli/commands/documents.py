"""`memory search`, `read`, `write` and `context` work here or on MEMORY_SERVER_URL."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from base.checkouts import working_folder
from base.errors import InvalidArgument, TooLarge, Unavailable
from base.limits import MAX_DOCUMENT_BYTES, MIB
from base.paths import clean_path
from base.projects import AUTO
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.folder_project import chosen_project, identity_of
from memory_site.cli.options import add_operation_options, add_zone_option, values_of
from memory_site.cli.remote import remote_server
from memory_site.startup import open_store
from operations.transfer.report import printable
from operations.transfer.sources.decoding import UTF8, decode
from operations.transfer.sources.files import unreadable_as_refusal

SEARCH = OperationRoute("operations.search:search", "GET /api/search")
CATCH_UP_SECONDS = 1
PROJECT_HELP = "only this project and what is general; auto: the working folder's; * for all"
SEARCH_FILTERS = {
    "project": PROJECT_HELP,
    "folder": "only inside this folder",
    "tags": "only what has all of these, separated by commas",
    "type": "only documents of this type",
    "kind": "note, entity, persona, task, log, session, turn or memory",
    "metadata": 'a filter in JSON, like {"status": "open"}',
    "since": "last written since: a time, a day, or an age like 7d",
    "until": "last written until",
    "mode": "auto (default), keyword or semantic",
}
READ = OperationRoute("operations.documents.reading:read", "GET /api/documents/{path}")
WRITE = OperationRoute("operations.documents.writing:write", "POST /api/documents")
WRITE_FIELDS = {
    "title": "(default: from the content)",
    "tags": "separated by commas",
    "type": "a word for what it is, like decision",
    "metadata": "a JSON object",
    "source": "where it comes from",
}
CONTEXT = OperationRoute("operations.briefing.context:context", "GET /api/context")


def add_search_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", help="a question, words or an identifier")
    for name, summary in SEARCH_FILTERS.items():
        parser.add_argument(f"--{name}", help=summary)
    parser.add_argument("--limit", type=int, metavar="N", help="(default: 10, at most 50)")
    parser.add_argument("--offset", type=int, metavar="N", help="results to skip")
    add_zone_option(parser)
    add_operation_options(parser)


def run_search(arguments: Namespace) -> None:
    options = values_of(arguments, *SEARCH_FILTERS, "time_zone", "limit", "offset")
    options["project"] = chosen_project(arguments.project, arguments.space)
    if arguments.mode != "keyword" and not remote_server(arguments.space):
        catch_up()
    reply = call(SEARCH, arguments.space, query=" ".join(arguments.query), **options)
    lines = []
    for result in reply["results"]:
        title = " › ".join(dict.fromkeys(filter(None, (result["title"], result["heading"]))))
        title += f" › turn {result['turn']}" if "turn" in result else ""
        title += f" (superseded by {result['supersededBy']})" if "supersededBy" in result else ""
        lines += [f"{result['path']}  {title}", "    " + " ".join(result["snippet"].split())]
        lines += (f"    Later, in {one['path']}: {one['snippet']}" for one in result.get("newer", []))
    show(reply, "".join(f"{printable(line)}\n" for line in lines), as_json=arguments.json)
    if not lines and not arguments.json:
        print("Nothing matches.", file=sys.stderr)


def catch_up() -> None:
    """Embed what other commands have written, since no one else does while no server is running."""
    open_store()
    from base.database_errors import database_errors
    from search.embedding.worker import embed_pending

    with suppress(Unavailable), database_errors():  # Searching goes on when the disk is full.
        embed_pending(seconds=CATCH_UP_SECONDS)


def add_read_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="like /projects/shop/decisions")
    parser.add_argument("--version", dest="number", type=int, metavar="N", help="an earlier version")
    parser.add_argument("--at", metavar="TIME", help="as it was then: a time, a day, or an age like 7d")
    parser.add_argument("--section", metavar="HEADING", help="only the section under this heading")
    parser.add_argument("--turn", type=int, metavar="N", help="for a session: start near this turn")
    add_zone_option(parser)
    add_operation_options(parser)


def run_read(arguments: Namespace) -> None:
    path = clean_path(arguments.path)  # In an address, `/` or `..` would lead to another route.
    reply = call(
        READ,
        arguments.space,
        path=path,
        version=arguments.number,
        **values_of(arguments, "at", "time_zone", "section", "turn"),
    )
    show(reply, reply["content"], as_json=arguments.json)
    if "supersededBy" in reply and not arguments.json:
        print(printable(f"memory: This is superseded by {reply['supersededBy']}."), file=sys.stderr)


def add_write_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="like /projects/shop/decisions")
    parser.add_argument("--append", action="store_true", help="add to the end in place of replacing")
    parser.add_argument(
        "--expected-version", type=int, metavar="N", help="fail unless at this version (0: must not exist)"
    )
    parser.add_argument(
        "--supersedes",
        action="append",
        metavar="PATH",
        help="what it outdates, also as PATH#Heading; repeatable; [] for none",
    )
    for name, summary in WRITE_FIELDS.items():
        parser.add_argument(f"--{name}", help=summary)
    add_operation_options(parser)


def run_write(arguments: Namespace) -> None:
    reply = call(
        WRITE,
        arguments.space,
        path=arguments.path,
        content=_standard_input(),
        mergeStrategy="append" if arguments.append else None,
        expectedVersion=arguments.expected_version,
        supersedes=[] if arguments.supersedes == ["[]"] else arguments.supersedes,
        **values_of(arguments, *WRITE_FIELDS),
    )
    outcome = f"{reply['action'].capitalize()} {reply['path']} (version {reply['version']}).\n"
    show(reply, outcome, as_json=arguments.json)
    for one in [] if arguments.json else reply.get("related", []):
        print(printable(f"This may change or repeat {one['path']}: {one['snippet']}"), file=sys.stderr)


def _standard_input() -> str:
    if sys.stdin is None:
        raise InvalidArgument("Standard input is closed. Send the content, as in `memory write /a < a.md`.")
    if sys.stdin.isatty():
        print("Type the content, then Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    with unreadable_as_refusal("Standard input"):
        data = sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"A document may take {MAX_DOCUMENT_BYTES // MIB} MiB. Split it into several.")
    try:
        content, encoding = decode(data)
    except InvalidArgument as refusal:
        raise InvalidArgument(f"Standard input was refused: {refusal.message}") from None
    if encoding != UTF8:
        print(f"memory: warning: Standard input was read as {encoding}.", file=sys.stderr)
    return content


def add_context_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", help="what the agent is about to work on")
    parser.add_argument("--project", help=PROJECT_HELP)
    parser.add_argument("--persona", help="a name under /personas (default: the one named default, if any)")
    parser.add_argument("--session", help="include this conversation's turns")
    parser.add_argument("--budget", type=int, metavar="TOKENS", help="(default: 2000)")
    parser.add_argument("--hook", action="store_true", help="ask the Memory of Claude Code, and never fail")
    parser.add_argument("--entry", default="memory", help="with --hook: its name there (default: memory)")
    add_operation_options(parser)


def run_context(arguments: Namespace) -> None:
    options = values_of(arguments, "project", "persona", "session", "budget")
    query = " ".join(arguments.query).strip()
    if arguments.hook:
        from memory_site.cli.commands.hook import print_plain_briefing

        print_plain_briefing(arguments.entry, query=query, **options)
        return
    options["project"] = chosen_project(arguments.project, arguments.space)
    if arguments.project == AUTO:  # The name also finds the general notes that speak of the project.
        query = (
            query or options["project"] or (working_folder().name if identity_of(working_folder()) else "")
        )
    reply = call(CONTEXT, arguments.space, query=query or None, **options)
    show(reply, reply["text"] and reply["text"] + "\n", as_json=arguments.json)
