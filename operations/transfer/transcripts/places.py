"""Works out which project a transcript's folder belongs to, also when that folder is gone."""

import os
import re
from pathlib import Path

from base.checkouts import FolderIdentity, identify
from base.projects import ALL_PROJECTS
from base.remotes import MAX_ADDRESS_CHARACTERS, clean_remote, portable_path
from operations.transfer.transcripts.messages import Json, Session

_NO_PROJECT = re.compile(r"(?:/[a-z])?(?:/(?:home|Users)/[^/]+|/root|(?:/private|/var)?/tmp)?")
_WORKTREE = re.compile(r"(.*?)/(?:\.claude/worktrees|\.worktrees)/[^/]+")


def identify_here(folder: str, remote: str) -> FolderIdentity | None:
    """Identify the project of a folder that a transcript names, by what is left of it on this machine."""
    if not is_local_path(folder):
        return identify_by_name(folder, remote)
    if os.path.isdir(folder):  # noqa: PTH112 - `Path.is_dir` raises where there is no permission.
        return identify(Path(folder))
    path = Path(os.path.realpath(folder))
    found = identify(_repository_of_worktree(path) or path)
    if found is None or found != FolderIdentity(folder=str(path)):
        return found
    return identify_by_name(folder, remote)


def identify_by_name(folder: str, remote: str) -> FolderIdentity | None:
    """Identify a project by a folder's path and a recorded remote alone, without looking at any disk."""
    folder = portable_path(folder) if _is_storable(folder) else ""
    if worktree := _WORKTREE.match(folder):
        folder = worktree[0] if _NO_PROJECT.fullmatch(worktree[1]) else worktree[1]
    folder = "" if _NO_PROJECT.fullmatch(folder) else folder
    remote = clean_remote(remote) if _is_storable(remote) else ""
    return FolderIdentity(remote=remote, folder=folder) if remote or folder else None


def place_by_name(session: Session, project: str) -> Json:
    """Place a session in the project that was chosen or else by its folder's name, without any disk."""
    return chosen_place(project) if project else as_place(identify_by_name(session.folder, session.remote))


def chosen_place(project: str) -> Json:
    return {} if project == ALL_PROJECTS else {"project": project}


def as_place(identity: FolderIdentity | None) -> Json:
    """Give an identity as the fields of a session in `POST /api/transcripts`."""
    if identity is None or identity.name == ALL_PROJECTS:
        return {}
    fields = zip(("name", "remote", "folder", "clonedAt"), identity, strict=True)
    return {"checkout": {name: value for name, value in fields if value}}


def is_local_path(folder: str) -> bool:
    return _is_storable(folder) and Path(folder).is_absolute()


def _is_storable(text: str) -> bool:
    return len(text) <= MAX_ADDRESS_CHARACTERS and not re.search("[\0\ud800-\udfff]", text)


def _repository_of_worktree(gone: Path) -> Path | None:
    """Find the repository next to a deleted worktree, which lists it until `git worktree prune` is run."""
    parent = next(one for one in gone.parents if os.path.isdir(one))  # noqa: PTH112
    try:
        for pointer in parent.glob("*/.git/worktrees/*/gitdir"):
            if gone.is_relative_to(Path(os.fsdecode(pointer.read_bytes()).strip()).parent):
                return pointer.parents[3]
    except OSError:
        pass
    return None
