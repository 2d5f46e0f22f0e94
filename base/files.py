"""Writes a file atomically: a reader, or a crash, meets the old file or the new one, and never a part."""

import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

PRIVATE = 0o600
DRAFT_PREFIX = ".memory-"

# The second is how the first release named the draft of a backup.
_DRAFT = re.compile(rf"{re.escape(DRAFT_PREFIX)}[0-9a-f]{{8}}|\..+\.[0-9a-f]{{8}}\.part")
_CLAIMING_SECONDS = 60


@contextmanager
def atomic_write(
    path: Path, *, mode: int | None = None, sync: bool = True, draft_prefix: str = DRAFT_PREFIX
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
        with ExitStack() as until_renamed:
            with open(draft, "xb", opener=opener) as output:
                until_renamed.enter_context(_claimed(draft))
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


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a private folder that goes at the end, or after a kill with `remove_abandoned_drafts`."""
    (folder := parent / (DRAFT_PREFIX + secrets.token_hex(4))).mkdir(mode=0o700)
    with _claimed(folder):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_drafts(folder: Path, *, of: str = "") -> None:
    """Remove what killed processes have left in a folder. `of` names the file that is about to be written."""
    with suppress(OSError):
        for draft in [one for one in folder.iterdir() if _DRAFT.fullmatch(one.name)]:
            if draft.name.endswith(".part") and draft.name[1 : -len(".01234567.part")] != of:
                continue  # It may be another program's.
            with suppress(OSError), _claimed(draft) as is_free:
                is_empty = not any(draft.iterdir()) if draft.is_dir() else not draft.stat().st_size
                # A draft is empty in the moment between being made and being claimed.
                if is_free and not (is_empty and time.time() - draft.stat().st_mtime < _CLAIMING_SECONDS):
                    shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


@contextmanager
def _claimed(draft: Path) -> Iterator[bool]:
    """Take a lock that ends with this process, and say whether that has worked."""
    if sys.platform == "win32":  # There, a file that is open cannot be removed.
        yield True
        return
    import fcntl

    with ExitStack() as held:
        is_claimed = False
        with suppress(OSError):  # Another process has it, or the file system has no locks.
            held.callback(os.close, descriptor := os.open(draft, os.O_RDONLY | os.O_NONBLOCK))
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_claimed = True
        yield is_claimed


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network shares cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
