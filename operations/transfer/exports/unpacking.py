"""Unpacks a Markdown export into a folder, without destroying anything that a person made there."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from base.errors import Conflict, InvalidArgument, InvalidPath
from base.files import atomic_write
from base.paths import fold
from base.text import first_of
from operations.transfer.exports.file_names import CLUTTER
from operations.transfer.exports.manifest import exported_digests
from operations.transfer.report import printable
from operations.transfer.sources.archives import archived_files
from operations.transfer.sources.files import MANIFEST, SourceFile

# The new manifest has this name until the last note is written, so that an interrupted export can be redone.
UNFINISHED = ".memory-manifest.unfinished"

_NAMED_IN_A_REFUSAL = 5
_NEVER_EXPORTED = re.compile(r"(^|/)\.|:")  # Something hidden, or on Windows another drive.


def require_export_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier export. It is quick, so call it before exporting."""
    if folder.exists() and not folder.is_dir():
        raise Conflict(f"{folder} is a file. Name a folder, or a file that ends in .zip.")
    if not folder.exists() or _manifests(folder):
        return
    if any(path.name not in CLUTTER for path in folder.iterdir()):
        raise Conflict(f"{folder} holds something other than an earlier export. Name a new or empty folder.")


def unpack_export(archive: IO[bytes], folder: Path) -> list[SourceFile]:
    """Make the folder hold this export, and list its notes and attachments. Unchanged ones stay."""
    files = {file.name: file for file in archived_files(archive)}
    if MANIFEST not in files or any(_NEVER_EXPORTED.search(name) for name in files):
        raise InvalidPath("What the server sent is not an export. Check MEMORY_SERVER_URL.")
    manifest = files.pop(MANIFEST)
    require_export_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    current, stale = _survey(folder, files)
    # Before the new manifest, which may replace the only one that vouches for them.
    for name in stale:
        _remove(folder, name)
    _write(manifest, folder / UNFINISHED)
    for name, file in files.items():
        if name not in current:
            _write(file, folder / name)
    (folder / UNFINISHED).replace(folder / MANIFEST)
    return list(files.values())


def _survey(folder: Path, files: dict[str, SourceFile]) -> tuple[set[str], list[str]]:
    """Find the files on the disk that are right already, and those of an earlier export that are not."""
    earlier = set(_earlier_files(folder))
    respelled = {fold(name): file for name, file in files.items()}
    current, stale, foreign = set(), [], []
    for name in _names_in(folder):
        path, new = folder / name, respelled.get(fold(name))
        digest = _digest(path) if path.is_file() and not path.is_symlink() else None
        is_new = new is not None and digest == hashlib.sha256(new.read()).hexdigest()
        if is_new and name in files:
            current.add(name)
        elif is_new or (fold(name), digest) in earlier:
            stale.append(name)
        else:
            foreign.append(name)
    if foreign:
        names = printable(first_of(sorted(foreign), _NAMED_IN_A_REFUSAL))
        raise Conflict(
            f"These were added or edited in {folder} since the last export: {names}. "
            "Import the folder first, move them away, or export to a new folder."
        )
    return current, stale


def _manifests(folder: Path) -> list[Path]:
    return [path for path in (folder / MANIFEST, folder / UNFINISHED) if path.is_file()]


def _earlier_files(folder: Path) -> Iterator[tuple[str, str]]:
    for manifest in _manifests(folder):
        with manifest.open("rb") as stream:
            try:
                yield from ((fold(name), digest) for name, digest in exported_digests(stream))
            except InvalidArgument:
                raise Conflict(f"{manifest} is not from this Memory's export. Name a new folder.") from None


def _names_in(folder: Path, prefix: str = "") -> Iterator[str]:
    """List a folder's files, apart from hidden ones such as `.git`, which are never written or removed."""
    with os.scandir(folder / prefix) as found:
        entries = [entry for entry in found if not entry.name.startswith(".") and entry.name not in CLUTTER]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _names_in(folder, f"{prefix}{entry.name}/")
        elif prefix + entry.name != MANIFEST:
            yield prefix + entry.name


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _write(file: SourceFile, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    # A sync for each note would make a large export several times as slow.
    with file.opener() as content, atomic_write(destination, sync=False) as output:
        shutil.copyfileobj(content, output)


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with suppress(OSError):  # A folder that still holds something.
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
