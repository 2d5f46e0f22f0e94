"""Finds the name of the project that a folder on this machine belongs to. A remote call loads no Django."""

from pathlib import Path

from base.checkouts import FolderIdentity, identify_unless_named, working_folder
from base.errors import Forbidden, NotFound
from base.projects import AUTO
from memory_site.cli.caller import OperationRoute, call
from memory_site.cli.remote import Json
from memory_site.config import read_config

NAME = OperationRoute("operations.projects.naming:name", "POST /api/projects")


def identity_of(folder: Path) -> FolderIdentity | None:
    """Identify a folder's project, unless MEMORY_PROJECT names one. The name `*` stands for none."""
    return identify_unless_named(folder, read_config().project)


def ask_name(identity: FolderIdentity, space: str) -> Json:
    return call(NAME, space, **identity.as_json())


def chosen_project(flag: str | None, space: str) -> str | None:
    """Return the project that a `--project` flag stands for. `auto` is that of the working folder, if any."""
    if flag != AUTO:
        return flag
    if not (identity := identity_of(working_folder())):
        return None
    try:
        return str(ask_name(identity, space)["name"])
    except (NotFound, Forbidden):
        # A server of release 0.1.0 has no such route, and a folder token may not ask.
        return None
