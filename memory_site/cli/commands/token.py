from argparse import ArgumentParser, Namespace

from memory_site.cli.options import add_space_option
from memory_site.startup import open_store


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
    open_store()
    from spaces.tenancy import get_space
    from spaces.tokens import create_token, list_tokens, revoke_token

    space = get_space(arguments.space)
    if arguments.action == "create":
        rights = {name: getattr(arguments, name) for name in ("read_only", "folder", "allow_purge")}
        print(create_token(space, name=arguments.name, **rights))
    elif arguments.action == "revoke":
        revoke_token(space, name=arguments.name)
        print(f"Revoked the token {arguments.name}.")
    else:
        for token in list_tokens(space):
            used = f"last used {token.last_used_at:%Y-%m-%dT%H:%MZ}" if token.last_used_at else "never used"
            print(token.actor.name, token.rights, used, sep="\t")
