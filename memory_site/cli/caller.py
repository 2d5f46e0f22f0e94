"""Calls an operation here or on MEMORY_SERVER_URL. A remote call loads no Django."""

import json
import sys
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, NamedTuple

from base.limits import MAX_METADATA_LEVELS
from base.metadata import check_storable
from memory_site.cli.remote import Json, remote_server
from memory_site.startup import open_store


class OperationRoute(NamedTuple):
    """The two ways to reach one operation: its name in this process, and its REST route on a server."""

    operation: str  # Like `operations.search:search`. A name, because importing it would load Django.
    route: str  # Like `GET /api/search`.
    purges: bool = False  # Whether the command has the rights of a purge on the local data folder.


def call(where: OperationRoute, space: str, /, **arguments: Any) -> Json:
    """Call an operation and return its reply as JSON. Arguments that are None are left out."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if server := remote_server(space):
        check_storable(given, name="An argument", levels=MAX_METADATA_LEVELS + 1)
        return server.call(where.route, given)
    reply: Json = run_here(where.operation, space, where.purges, **given).as_json()
    return reply


def run_here(operation: str, space: str, purges: bool = False, /, **arguments: Any) -> Any:
    """Run an operation on this machine's database, whatever MEMORY_SERVER_URL says."""
    return run_as(operation, space, arguments, purges=purges)


def run_as(
    operation: str,
    space: str,
    arguments: Json,
    *,
    actor: str | None = None,
    read_only: bool = False,
    purges: bool = False,
) -> Any:
    """Run an operation on this machine's database, under an actor's name and with its rights."""
    open_store()
    from base.database_errors import database_errors
    from operations.core.operation import run
    from spaces.access import COMMAND_LINE_ACTOR, local_access
    from spaces.tenancy import get_space

    with database_errors():
        access = local_access(get_space(space), actor=actor or COMMAND_LINE_ACTOR, read_only=read_only)
    return run(resolve_name(operation), replace(access, can_purge=purges), arguments)


def manage_here(operation: str, space: str = "default", /, **arguments: Any) -> Any:
    """Run an operation of `operations.access`, such as `tokens:list_tokens`, on the local data folder."""
    open_store()
    from operations.core.operation import run
    from spaces.access import manager_access
    from spaces.tenancy import get_space

    return run(resolve_name(f"operations.access.{operation}"), manager_access(get_space(space)), arguments)


def show(reply: Json, text: str, *, as_json: bool) -> None:
    """Print `text` exactly as it is, or the whole reply. Warnings go to standard error either way."""
    for warning in reply.get("warnings", []):
        print(f"memory: warning: {warning}", file=sys.stderr)
    sys.stdout.write(json.dumps(reply, ensure_ascii=False, indent=2) + "\n" if as_json else text)
    sys.stdout.flush()
