"""`memory password` sets a user's password in the local data folder."""

import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from base.errors import InvalidArgument
from memory_site.cli.caller import manage_here


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("user", nargs="?", default="owner", help="whose password (default: owner)")
    parser.epilog = "It asks for the password, or reads one line from standard input."


def run(arguments: Namespace) -> None:
    name = manage_here("passwords:read_account", user=arguments.user).name  # Fails before anything is typed.
    manage_here("passwords:set_password", user=name, password=_ask() if sys.stdin.isatty() else _read())
    print(f"The password of {name} is set. Their earlier logins have ended.")


def _ask() -> str:
    try:
        password = getpass("New password: ")
        if getpass("Once more: ") == password:
            return password
    except EOFError:
        raise InvalidArgument("No password was given, so nothing has changed.") from None
    raise InvalidArgument("The two passwords differ, so nothing has changed.")


def _read() -> str:
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InvalidArgument("The password is not UTF-8 text.") from None
