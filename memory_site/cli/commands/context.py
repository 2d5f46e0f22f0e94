from argparse import ArgumentParser, Namespace

from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options, values_of

CONTEXT = OperationRoute("operations.briefing.context:context", "GET /api/context")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", help="what the agent is about to work on")
    parser.add_argument("--persona", help="a name under /personas (default: the one named default, if any)")
    parser.add_argument("--session", help="include this conversation's turns")
    parser.add_argument("--budget", type=int, metavar="TOKENS", help="(default: 2000)")
    parser.add_argument("--hook", action="store_true", help="ask the Memory of Claude Code, and never fail")
    parser.add_argument("--entry", default="memory", help="with --hook: its name there (default: memory)")
    add_operation_options(parser)


def run(arguments: Namespace) -> None:
    options = values_of(arguments, "persona", "session", "budget")
    query = " ".join(arguments.query).strip()
    if arguments.hook:
        from memory_site.cli.connecting.hook import briefing

        flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
        print(briefing(arguments.entry, query=query, flags=flags), end="")
        return
    reply = call(CONTEXT, arguments.space, query=query or None, **options)
    show(reply, reply["text"] and reply["text"] + "\n", as_json=arguments.json)
