"""Finds out what identifies the project of a folder on this machine. A hook runs this at every prompt.

The layout of a checkout is read from disk, so subfolders and worktrees stay together even where git is
missing or refuses the folder. Git itself is asked for the settings, which it may take from many files.
"""

# Unlike pathlib, os.path raises nothing for a folder that may not be read or a home that is unknown.
# ruff: noqa: PTH111, PTH112, PTH113

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from base.projects import ALL_PROJECTS
from base.remotes import MAX_ADDRESS_CHARACTERS, clean_remote

GIT_SECONDS = 2
# Git sets these for its own hooks, and they would lead it to another repository than the folder's.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")


class FolderIdentity(NamedTuple):
    """What the server is told about a folder in order to name its project. Unknown parts are blank."""

    name: str = ""  # Chosen by the user. The rest is then blank.
    remote: str = ""
    folder: str = ""  # The main checkout, or the folder itself outside any repository.
    cloned_at: int = 0  # It tells a repository from one that was later cloned into the same folder.

    def as_json(self) -> dict[str, str | int]:
        return {"name": self.name, "remote": self.remote, "folder": self.folder, "clonedAt": self.cloned_at}


def identify_unless_named(folder: Path, name: str) -> FolderIdentity | None:
    """Identify a folder's project, unless `name` says which it is. The name `*` stands for none."""
    identity = FolderIdentity(name=name) if name else identify(folder)
    return None if identity and identity.name == ALL_PROJECTS else identity


def working_folder() -> Path:
    """Return the working folder. One that has been deleted is in no project, like the root."""
    try:
        return Path.cwd()
    except OSError:
        return Path(os.sep)


def identify(folder: Path) -> FolderIdentity | None:
    """Identify a folder, which need not exist any more. None means that it is in no project."""
    folder = Path(os.path.realpath(folder))
    too_wide = _folders_of_no_project()
    checkout, git_folder = _find_checkout(folder, too_wide)
    if name := git(checkout, "config", "--get", "memory.project").strip():
        return FolderIdentity(name=name)
    if checkout in too_wide or checkout == checkout.parent:
        return None
    if git_folder is None:
        return FolderIdentity(folder=_as_text(checkout))
    main = checkout
    if git_folder.parent.name == "worktrees":
        git_folder = git_folder.parent.parent
        # A hidden one, such as `.git` or `.bare`, lies in the main checkout. Any other is a bare repository.
        main = git_folder.parent if git_folder.name.startswith(".") else git_folder
    return FolderIdentity("", _remote(checkout, main), _as_text(main), _time_of_clone(git_folder))


def git_folder_of(folder: Path) -> Path | None:
    """Find git's own folder for the checkout that a folder is in."""
    return _find_checkout(folder, _folders_of_no_project())[1]


def git(folder: Path, *words: str) -> str:
    """Return what a git command prints in a folder, or a blank if git is missing, fails or takes long."""
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    try:
        return subprocess.run(
            ["git", "-C", folder, *words],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=GIT_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def _folders_of_no_project() -> set[Path]:
    # Not from `tempfile`, which is slow to import and writes a file to try each folder.
    temporary = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))
    folders = (os.path.expanduser("~"), *temporary, "/tmp", "/var/tmp")
    return {Path(os.path.realpath(folder)) for folder in folders}


def _find_checkout(folder: Path, too_wide: set[Path]) -> tuple[Path, Path | None]:
    """Find the top of a folder's checkout, and git's own folder for it. Without one, the folder is the top.

    The search ends below the home folder, where a repository of dotfiles would claim every plain folder.
    """
    for top in (folder, *folder.parents):
        if top in too_wide:
            break
        if os.path.isfile(top / ".git/HEAD"):
            return top, top / ".git"
        if (pointer := _first_line(top / ".git")).startswith("gitdir: "):
            return top, Path(os.path.realpath(top / pointer.removeprefix("gitdir: ")))
        if not top.name.startswith(".") and os.path.isfile(top / "HEAD") and os.path.isdir(top / "objects"):
            return top, top
    return folder, None


def _remote(checkout: Path, main: Path) -> str:
    remotes = dict(re.findall(r"^(\S+)\t(.+) \(fetch\)", git(checkout, "remote", "--verbose"), re.MULTILINE))
    address = next(iter(remotes.values())) if len(remotes) == 1 else remotes.get("origin", "")
    if address and ":" not in address:  # A folder, which may be given relative to the checkout.
        address = _as_text(Path(os.path.realpath(main / os.path.expanduser(address))))
    return clean_remote(address) if len(address) <= MAX_ADDRESS_CHARACTERS else ""


def _time_of_clone(git_folder: Path) -> int:
    """Read from the reflog when a repository was cloned, in Unix seconds. It is 0 for one made in place."""
    found = re.search(r" (\d{1,12}) [+-]\d{4}\tclone: ", _first_line(git_folder / "logs/HEAD"))
    return int(found[1]) if found else 0


def _first_line(file: Path) -> str:
    try:
        with file.open("rb") as lines:
            return os.fsdecode(lines.readline(8192)).strip().replace("\0", "")
    except OSError:
        return ""


def _as_text(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
