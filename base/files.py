"""Writes a file atomically: a reader, or a crash, meets the old file or the new one, and never a part."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

PRIVATE = 0o600


@contextmanager
def atomic_write(
    path: Path, *, mode: int | None = None, sync: bool = True, draft_prefix: str = ".memory-"
) -> Iterator[IO[bytes]]:
    """Open a draft beside `path`, which takes its place if the block ends well and is removed otherwise.

    Without `mode`, a file keeps its permissions and a new one gets the umask's. With `sync`, the content and
    the new name outlast a power cut; leave it off for many small files that can be written again.
    """
    if mode is None:
        with suppress(FileNotFoundError):
            mode = stat.S_IMODE(path.stat().st_mode)
    draft = path.with_name(draft_prefix + secrets.token_hex(4))
    # The draft is private from its first moment if the file may have to be.
    opener = partial(os.open, mode=0o666 if mode is None else PRIVATE)
    try:
        with open(draft, "xb", opener=opener) as output:
            yield output
            if sync:
                output.flush()
                os.fsync(output.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    if sync:
        _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network shares cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
