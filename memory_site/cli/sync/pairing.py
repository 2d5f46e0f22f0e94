"""Remembers, outside a synced folder, under which name Memory knows it and which folder it is synced with.

Inside the folder this would be copied by git or a cloud drive, and two machines would pass for one.
"""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from base.errors import Conflict, InvalidArgument
from base.files import atomic_write
from base.paths import clean_folder, folder_key
from operations.transfer.tracking.tracker import digest_of


@dataclass
class Pairing:
    file: Path
    replica: str = field(default_factory=lambda: secrets.token_hex(16))
    folder: str | None = None  # Until the first plan, None leaves the choice to the token.
    is_new: bool = True

    @property
    def unfinished(self) -> Path:
        """The file that exists while a round changes the folder. See `unfinished.py`."""
        return self.file.with_suffix(".unfinished")

    def settle_on(self, folder: str) -> None:
        if self.is_new:
            self.folder, self.is_new = folder, False
            with atomic_write(self.file) as output:
                output.write(json.dumps({"replica": self.replica, "folder": folder}).encode())


@contextmanager
def paired(root: Path, folder: str | None, *, reset: bool = False) -> Iterator[Pairing]:
    """Give a folder's pairing, and keep other syncs of it out meanwhile."""
    states = platformdirs.user_state_path("memory-sync", appauthor=False)
    file = states / f"{digest_of(os.fsencode(root))}.json"
    try:
        states.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(file.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise Conflict(f"Another `memory sync` is running on {root}. Stop it first.") from None
    except OSError as error:
        raise InvalidArgument(f"The sync cannot keep its state in {states}: {error.strerror}.") from None
    with lock:
        pairing, wanted = Pairing(file), folder and clean_folder(folder)
        with suppress(FileNotFoundError):
            pairing = Pairing(file, **json.loads(file.read_bytes()), is_new=False)
        if reset or pairing.is_new:
            pairing = Pairing(file, folder=wanted or pairing.folder)
        elif wanted and folder_key(wanted) != folder_key(pairing.folder or ""):
            raise Conflict(
                f"{root} is synced with {pairing.folder}. Leave out --folder, or add --reset to start anew "
                f"with {wanted}."
            )
        yield pairing
