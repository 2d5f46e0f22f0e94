"""`memory space` creates and lists spaces in the local data folder."""

from argparse import ArgumentParser, Namespace

from memory_site.cli.caller import manage_here


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("create", help="make a new space").add_argument("name")
    actions.add_parser("list", help="print each space's name")


def run(arguments: Namespace) -> None:
    if arguments.action == "create":
        space = manage_here("spaces:create_space", name=arguments.name)
        print(f"Created the space {space.name}.")
    else:
        print(*manage_here("spaces:list_spaces").names, sep="\n")
