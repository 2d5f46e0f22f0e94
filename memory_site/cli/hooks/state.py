"""Keeps what one run of a hook must tell the next, in small files that hold no text of any session."""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs

KEPT_SECONDS = 30 * 24 * 3600  # As long as Claude Code keeps a transcript.


def state_file(kind: str, owner: str, session: str) -> Path:
    """Name a session's file. Its name tells nothing of the owner, which may hold a token."""
    folder = platformdirs.user_state_path("memory-hooks", appauthor=False)
    with suppress(OSError):  # A hook works without its notes, only less well.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{_digest(owner)}-{_digest(session)}.{kind}"


def files_beside(file: Path) -> list[Path]:
    """List the files of the same kind and owner."""
    return list(file.parent.glob(f"{file.name.partition('-')[0]}-*{file.suffix}"))


def is_first_notice(owner: str, session: str) -> bool:
    """Note that a session's user is told of a failure. Of two hooks at once, only one is the first."""
    try:
        file = state_file("told", owner, session)
        prune(file.parent)
        file.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        return False
    except OSError:
        pass  # To say it again is better than never to say it.
    return True


def prune(folder: Path) -> None:
    oldest = time.time() - KEPT_SECONDS
    for file in folder.glob("*"):
        with suppress(OSError):  # Another hook may have been first.
            if file.stat().st_mtime < oldest:
                file.unlink()


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
