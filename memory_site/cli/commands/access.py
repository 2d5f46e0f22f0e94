"""`memory space`, `token` and `password` manage who may use the local data folder."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from getpass import getpass

from base.errors import InvalidArgument
from memory_site.cli.caller import manage_here, show
from memory_site.cli.options import add_space_option, values_of


def add_token_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    create = actions.add_parser("create", help="print a new token; it is never shown again")
    create.add_argument("name", help="the name that its changes are recorded under")
    create.add_argument("--read-only", action="store_true", help="allow no changes")
    create.add_argument("--folder", default="", help="show it this folder's documents and nothing else")
    create.add_argument(
        "--project", default="", help="let it write only in this project, and read that and what is general"
    )
    create.add_argument("--allow-purge", action="store_true", help="allow it to destroy documents for good")
    revoke = actions.add_parser("revoke", help="end a token")
    revoke.add_argument("name")
    for action in (create, revoke, actions.add_parser("list", help="print each token's rights and last use")):
        add_space_option(action)


def run_token(arguments: Namespace) -> None:
    if arguments.action == "create":
        given = values_of(arguments, "name", "read_only", "folder", "project", "allow_purge")
        print(manage_here("tokens:create_token", arguments.space, **given).secret)
    elif arguments.action == "revoke":
        manage_here("tokens:revoke_token", arguments.space, name=arguments.name)
        print(f"Revoked the token {arguments.name}.")
    else:
        for token in manage_here("tokens:list_tokens", arguments.space).tokens:
            used = f"last used {token.last_used_at:%Y-%m-%dT%H:%MZ}" if token.last_used_at else "never used"
            print(token.name, token.rights, used, sep="\t")


def add_space_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("create", help="make a new space").add_argument("name")
    actions.add_parser("list", help="print each space's name")
    rename = actions.add_parser("rename", help="give a space another name; its tokens go on working")
    rename.add_argument("name")
    rename.add_argument("new_name")
    delete = actions.add_parser("delete", help="destroy a space and all that it holds, for good")
    delete.add_argument("name")
    delete.add_argument("--confirm", metavar="NAME", help="the name once more, in place of being asked")


def run_space(arguments: Namespace) -> None:
    if arguments.action == "create":
        space = manage_here("spaces:create_space", name=arguments.name)
        print(f"Created the space {space.name}.")
    elif arguments.action == "rename":
        space = manage_here("spaces:rename_space", arguments.name, name=arguments.new_name)
        show(space.as_json(), f"Renamed the space {arguments.name} to {space.name}.\n", as_json=False)
    elif arguments.action == "delete":
        typed = _ask_to_delete(arguments.name) if arguments.confirm is None else arguments.confirm
        gone = manage_here("spaces:delete_space", arguments.name, name=typed)
        show(gone.as_json(), f"Deleted the space {gone.name}, which held {gone.summary}.\n", as_json=False)
    else:
        print(*manage_here("spaces:list_spaces").names, sep="\n")


def _ask_to_delete(name: str) -> str:
    summary = manage_here("spaces:read_space_deletion", name).summary
    print(f"The space {name} holds {summary}. Deleting destroys it with its history and its trash, for good.")
    if os.environ.get("MEMORY_SERVER_URL"):
        print("This is the space in this machine's own store, and not one on MEMORY_SERVER_URL.")
    if sys.stdin and sys.stdin.isatty():
        with suppress(EOFError):
            return input("Type its name to delete it: ").strip()
    raise InvalidArgument(f"Nothing was deleted. To go ahead, add `--confirm {name}`.")


def add_password_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("user", nargs="?", default="owner", help="whose password (default: owner)")
    parser.epilog = "It asks for the password, or reads one line from standard input."


def run_password(arguments: Namespace) -> None:
    name = manage_here("passwords:read_account", user=arguments.user).name  # Fails before anything is typed.
    manage_here(
        "passwords:set_password",
        user=name,
        password=_ask_password() if sys.stdin.isatty() else _read_password(),
    )
    print(f"The password of {name} is set. Their earlier logins have ended.")


def _ask_password() -> str:
    try:
        password = getpass("New password: ")
        if getpass("Once more: ") == password:
            return password
    except EOFError:
        raise InvalidArgument("No password was given, so nothing has changed.") from None
    raise InvalidArgument("The two passwords differ, so nothing has changed.")


def _read_password() -> str:
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InvalidArgument("The password is not UTF-8 text.") from None
