"""Manages the data folder, which holds the database, the secret and the models, for its user alone."""

import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from base.errors import Unavailable
from base.files import PRIVATE, atomic_write


def open_data_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            folder.chmod(0o700)
    except OSError as error:
        raise _unusable(folder, error) from None
    return folder


def stored_secret(folder: Path) -> str:
    """Return the key that signs logins. It is made once, even when several processes start together."""
    file = folder / "secret-key"
    try:
        if not file.exists():
            with FileLock(folder / "secret-key.lock", mode=PRIVATE):
                if not file.exists():
                    with atomic_write(file, mode=PRIVATE) as output:
                        output.write(secrets.token_urlsafe(48).encode())
        return file.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error) from None


def note_address(folder: Path, url: str) -> None:
    """Remember the server's address for `memory connect`. A full disk does not stop the start."""
    with suppress(OSError), atomic_write(folder / "address", mode=PRIVATE) as output:
        output.write(url.encode())


def last_address(folder: Path) -> str:
    try:
        return (folder / "address").read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return ""


def _unusable(folder: Path, error: OSError) -> Unavailable:
    return Unavailable(
        f"The data folder {folder} cannot be used: {error.strerror}. Set MEMORY_DATA_DIR to another one."
    )
