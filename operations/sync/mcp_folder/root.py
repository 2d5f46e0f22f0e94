"""Finds, checks and locks the root, which is the folder that holds an `.mcp` folder."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from base.errors import Conflict, InvalidPath, Unavailable

FOLDER = ".mcp"
MARKERS = (
    *(".git", FOLDER, ".gitignore", ".vscode", "package.json", "tsconfig.json", "go.mod", "Cargo.toml"),
    *("requirements.txt", "pom.xml", "composer.json", "pyproject.toml"),
)


class AwaitingConfirmation(Conflict):
    """A refusal that asks the agent to confirm a new root, in the shape that n2n-memory gives it."""

    def as_json(self) -> dict[str, Any]:
        return {"status": "AWAITING_CONFIRMATION", **self.details, "message": self.message}


def find_root(path: str, *, confirmed: str | None, may_create: bool) -> Path:
    """Check that `path` is a root, and create its `.mcp` folder once that is confirmed.

    Parent folders are never looked at, because a wrong guess could mix up two repositories.
    """
    root = _real_folder(path)
    markers = [name for name in MARKERS if os.path.lexists(root / name)]
    if not markers:
        raise InvalidPath(
            f"{root} is not the top of a project: it holds none of {', '.join(MARKERS)}. "
            "Give the project's own folder, not one inside or above it."
        )
    if FOLDER in markers:
        return root
    if not may_create:
        raise Conflict(f"{root} has no {FOLDER} folder, and a read-only server cannot make one.")
    if not (confirmed and Path(confirmed).is_absolute() and os.path.realpath(confirmed) == str(root)):
        raise AwaitingConfirmation(
            f"{root} has no memory yet. If it is the right project, repeat the call with "
            f"`confirmNewProjectRoot` set to `detectedRoot`, which creates {FOLDER} in it.",
            detectedRoot=str(root),
            markersFound=markers,
        )
    (root / FOLDER).mkdir(exist_ok=True)
    return root


def space_name(root: Path) -> str:
    """Name a root's space after its whole path, so that two clones do not mix their branches."""
    label = re.sub(r"[^\w.-]+", "-", root.name)[:40]
    return f"project-{label}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"


def inside(root: Path, name: str) -> Path:
    """Resolve a name through any links, and refuse it if it leads outside the root."""
    path = Path(os.path.realpath(root / name))
    if root not in path.parents:
        raise InvalidPath(f"{name[:200]} leads outside {root}. Memory only touches files inside the project.")
    return path


def read_file(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Lock the `.mcp` folder against other processes, whichever data folder they use.

    No lock file is left for git to notice.
    """
    folder = inside(root, FOLDER)
    with ExitStack() as held:
        if sys.platform == "win32":
            from filelock import FileLock

            held.enter_context(FileLock(folder / "memory.lock"))
        else:
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def file_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(
            f"{error.filename or path} cannot be used: {error.strerror}. Try again when that is mended."
        ) from None


def _real_folder(path: str) -> Path:
    if not Path(path).is_absolute():
        raise InvalidPath(f"`projectPath` must be absolute, and {path[:200]!r} is not.")
    if not os.path.isdir(path):  # noqa: PTH112 (pathlib raises for a name that is too long)
        raise InvalidPath(f"There is no folder at {path[:200]}. Give the top folder of the project.")
    return Path(os.path.realpath(path))
