"""Changes the files of a synced folder. Nothing that was saved since the listing is overwritten."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from base.errors import Conflict
from base.files import atomic_write
from base.text import numbered_names
from operations.transfer.sources.disk import is_absent
from operations.transfer.tracking.tracker import MISSING, digest_of

TRASH = ".trash"  # Obsidian's own.
_DRAFT = ".memory-sync-"


class Overtaken(Exception):
    """A file, or what it stands for, has changed since the plan. The next round deals with it."""


def remove_drafts(root: Path) -> None:
    with _failing_as_refusal():
        for draft in root.rglob(f"{_DRAFT}*"):
            draft.unlink()


def write_file(location: Path, data: bytes, *, replaces: str, modified: datetime | None = None) -> None:
    """Write over a file whose digest is `replaces`, or write a new one, which gets the time `modified`."""
    with _failing_as_refusal():
        location.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(location, draft_prefix=_DRAFT) as output:
            output.write(data)
            output.flush()
            # The draft gets the time, because the file may be edited or deleted as soon as it is there.
            if modified and not replaces:
                os.utime(output.name, (modified.timestamp(), modified.timestamp()))
            # The slow part comes before the check, so that hardly any time lies between it and the change.
            os.fsync(output.fileno())
            _require_digest(location, replaces)


def rename_file(root: Path, name: str, to: str) -> None:
    source, target = root / name, root / to
    with _failing_as_refusal():
        if is_absent(source) or not (is_absent(target) or target.samefile(source)):  # It may be respelled.
            raise Overtaken
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    with suppress(OSError):  # It ends at the first folder that is not empty.
        for folder in Path(name).parents[:-1]:
            (root / folder).rmdir()


def trash_file(root: Path, name: str, digest: str) -> None:
    ending = Path(name).suffix
    names = (f"{TRASH}/{stem}{ending}" for stem in numbered_names(name.removesuffix(ending)))
    with _failing_as_refusal():
        _require_digest(root / name, digest)
    rename_file(root, name, next(one for one in names if not os.path.lexists(root / one)))


def _require_digest(location: Path, digest: str) -> None:
    if (MISSING if is_absent(location) else digest_of(location.read_bytes())) != digest:
        raise Overtaken


@contextmanager
def _failing_as_refusal() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Conflict(f"It cannot be written: {error.strerror}.") from None
