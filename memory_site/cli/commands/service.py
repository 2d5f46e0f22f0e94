"""`memory service` has the system start the server at login."""

from argparse import ArgumentParser, Namespace

from memory_site.cli.options import between
from memory_site.cli.service import choose_address, install_service, service_status, uninstall_service


def add_service_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    install = actions.add_parser("install", help="start the server now and at each login")
    install.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    install.add_argument("--port", type=between(1, 65535), help="(default: where it last served, or 8000)")
    actions.add_parser("uninstall", help="stop the server, and no longer start it")
    actions.add_parser("status", help="say whether it is installed and running")


def run_service(arguments: Namespace) -> None:
    if arguments.action == "install":
        print(*install_service(choose_address(arguments.host, arguments.port)), sep="\n")
    else:
        print(uninstall_service() if arguments.action == "uninstall" else service_status())
