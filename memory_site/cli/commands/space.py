from argparse import ArgumentParser, Namespace

from memory_site.startup import open_store


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("create", help="make a new space").add_argument("name")
    actions.add_parser("list", help="print each space's name")


def run(arguments: Namespace) -> None:
    open_store()
    from spaces.tenancy import create_space, list_spaces

    if arguments.action == "create":
        print(f"Created the space {create_space(arguments.name).name}.")
    else:
        for space in list_spaces():
            print(space.name)
