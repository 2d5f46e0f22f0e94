"""`memory token` creates, lists and revokes tokens in the local data folder."""

from argparse import ArgumentParser, Namespace

from memory_site.cli.caller import manage_here
from memory_site.cli.options import add_space_option


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    create = actions.add_parser("create", help="print a new token; it is never shown again")
    create.add_argument("name", help="the name that its changes are recorded under")
    create.add_argument("--read-only", action="store_true", help="allow no changes")
    create.add_argument("--folder", default="", help="show it this folder's documents and nothing else")
    create.add_argument("--allow-purge", action="store_true", help="allow it to destroy documents for good")
    revoke = actions.add_parser("revoke", help="end a token")
    revoke.add_argument("name")
    for action in (create, revoke, actions.add_parser("list", help="print each token's rights and last use")):
        add_space_option(action)


def run(arguments: Namespace) -> None:
    if arguments.action == "create":
        given = {name: getattr(arguments, name) for name in ("name", "read_only", "folder", "allow_purge")}
        print(manage_here("tokens:create_token", arguments.space, **given).secret)
    elif arguments.action == "revoke":
        manage_here("tokens:revoke_token", arguments.space, name=arguments.name)
        print(f"Revoked the token {arguments.name}.")
    else:
        for token in manage_here("tokens:list_tokens", arguments.space).tokens:
            used = f"last used {token.last_used_at:%Y-%m-%dT%H:%MZ}" if token.last_used_at else "never used"
            print(token.name, token.rights, used, sep="\t")
