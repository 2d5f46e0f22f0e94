"""Names the project of a remote or a folder, and remembers which identity took which name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from base.checkouts import FolderIdentity
from base.database_errors import database_errors
from base.errors import Unavailable
from base.limits import MAX_PROJECT_CHARACTERS
from base.paths import fold
from base.projects import ALL_PROJECTS
from projects.identities import add_identity, find_identity, live_identities, note_repository
from projects.models import IdentityKind
from spaces.access import Access
from spaces.locking import writing

_UNFIT = re.compile(r"[/\\*\x00-\x1f\x7f-\x9f]+")
_LONGEST_PART = (MAX_PROJECT_CHARACTERS - len("--1000000")) // 2


def name_project(access: Access, identity: FolderIdentity) -> str:
    """Name an identity's project. Only one that is new takes the write lock, and only if the caller may."""
    if identity.name:
        return current_name(access, _usable_name(identity.name))
    project, is_stored = _look_up(access, identity)
    if is_stored or not access.can_write:
        return project
    # Reading goes on when the disk is full. The identity is then stored at a later call.
    with suppress(Unavailable), database_errors(), writing(access.space):
        project, _ = _look_up(access, identity)  # Another caller may have taken the name meanwhile.
        _store(access, identity, project)
    return project


def with_default_project(access: Access, name: str) -> Access:
    """Give a connection its default project, by a clean name. A blank or `*` means none."""
    if name in ("", ALL_PROJECTS):
        return access
    return replace(access, default_project=current_name(access, name))


def current_name(access: Access, name: str) -> str:
    """Return the name of the project that this one was merged into, or else its own."""
    former = find_identity(access, IdentityKind.FORMER_NAME, name)
    return former.project if former else name


def _look_up(access: Access, identity: FolderIdentity) -> tuple[str, bool]:
    """Return the project, and whether everything that the identity says is stored already."""
    folder = find_identity(access, IdentityKind.FOLDER, identity.folder)
    is_same_clone = folder is not None and folder.cloned_at == identity.cloned_at
    if not identity.remote:
        if folder is None:
            return _free_name(access, identity.folder), False
        return (find_identity(access, IdentityKind.REMOTE, folder.remote) or folder).project, True
    if remote := find_identity(access, IdentityKind.REMOTE, identity.remote):
        is_noted = is_same_clone and folder is not None and folder.remote == identity.remote
        return remote.project, is_noted or not identity.folder
    if folder and is_same_clone and not folder.remote:  # The repository has gained a remote.
        return folder.project, False
    return _free_name(access, identity.remote), False


def _store(access: Access, identity: FolderIdentity, project: str) -> None:
    if identity.remote and not find_identity(access, IdentityKind.REMOTE, identity.remote):
        add_identity(access, IdentityKind.REMOTE, identity.remote, project=project)
    if identity.folder:
        folder = find_identity(access, IdentityKind.FOLDER, identity.folder) or add_identity(
            access, IdentityKind.FOLDER, identity.folder, project="" if identity.remote else project
        )
        note_repository(access, folder, remote=identity.remote or folder.remote, cloned_at=identity.cloned_at)


def _free_name(access: Access, address: str) -> str:
    """Choose the first name that no identity has. A folder in /projects alone does not take a name."""
    return next(name for name in _names_for(address) if not _is_taken(access, name))


def _is_taken(access: Access, name: str) -> bool:
    return live_identities(access).filter(project=name).exists() or current_name(access, name) != name


def _names_for(address: str) -> Iterator[str]:
    *above, last = address.strip("/").split("/")
    name = _usable_name(last.removesuffix(".git"))
    yield name
    if above:
        name = f"{_usable_name(above[-1])[:_LONGEST_PART]}-{name[:_LONGEST_PART]}".strip()
        yield name
    yield from (f"{name[: 2 * _LONGEST_PART + 1]}-{number}" for number in count(2))


def _usable_name(text: str) -> str:
    """Make a project's name from any text, by replacing what a folder in /projects cannot be called."""
    name = _UNFIT.sub("-", fold(text)).strip()[:MAX_PROJECT_CHARACTERS].strip()
    return name if name.strip(".-") else "unnamed"
