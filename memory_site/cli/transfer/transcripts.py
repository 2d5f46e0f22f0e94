"""Sends transcripts from this machine. They are read and redacted here, so none is uploaded as it is.

A hook runs this after every turn, so it imports neither Django nor Pydantic.
"""

import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from base.checkouts import FolderIdentity, git
from base.errors import InvalidArgument
from base.limits import KIB
from memory_site.config import read_config
from operations.transfer.transcripts.formats import reader_of
from operations.transfer.transcripts.importing import SessionImport, TranscriptFile
from operations.transfer.transcripts.messages import Json, Session
from operations.transfer.transcripts.places import as_place, chosen_place, identify_here, is_local_path

_OFFSET_BITS = 40


@dataclass
class LocalPlaces:
    """Gives each session its project, and asks git only once about a folder."""

    project: str | None = None  # Overrules every folder.
    folder: str = ""  # For a transcript that names none.
    honours_exemptions: bool = False
    _known: dict[tuple[str, str], Json | None] = field(default_factory=dict)

    def __call__(self, session: Session) -> Json | None:
        key = (session.folder or self.folder, session.remote)
        if key not in self._known:
            self._known[key] = self._place(*key)
        return self._known[key]

    def _place(self, folder: str, remote: str) -> Json | None:
        if self.project:
            return chosen_place(self.project)
        identity = identify_here(folder, remote)
        # The main checkout speaks for a worktree that is gone.
        folders = {folder, (identity or FolderIdentity()).folder}
        if self.honours_exemptions and not all(
            may_capture(Path(one)) for one in folders if is_local_path(one)
        ):
            return None
        return as_place(identity)


def may_capture(folder: Path) -> bool:
    """Whether sessions in a folder may be kept. For one that is gone, the nearest above it decides."""
    if not read_config().capture:
        return False
    nearest = next((one for one in (folder, *folder.parents) if os.path.isdir(one)), folder)  # noqa: PTH112
    return git(nearest, "config", "--type=bool", "--get", "memory.capture").strip() != "false"


def send_transcript(
    path: Path,
    *,
    send: Callable[[Json], Json],
    client: str,
    session_id: str = "",
    folder: Path | None = None,
    project: str | None = None,
    start: int = 0,
    pause: Callable[[], bool] = lambda: False,
) -> int:
    """Send a transcript's turns from `start` on, and return the `start` for the next call.

    `send` makes one `POST /api/transcripts`. `session_id` and `folder` serve where the file names none.
    The reading ends early if `pause` says so, which is asked wherever a later call could go on.
    The result is a byte offset with a checksum above it, by which a replaced file is noticed and read whole.
    The file tells its own format, whatever `client` says, since Cursor also runs Claude Code's hooks.
    """
    with path.open("rb") as stream:
        if not (reader := reader_of(stream)):
            return 0  # A transcript that has only just begun may show nothing of its format.
        offset = start % 2**_OFFSET_BITS
        offset = offset if _bookmark(stream, offset) == start else 0
        file = TranscriptFile(path.name, 0, reader, lambda: path.open("rb"), path.absolute())
        sessions = SessionImport(
            send, LocalPlaces(read_config().project if project is None else project, str(folder or ""))
        )
        offset = sessions.add(file, session_id=session_id, start=offset, pause=pause)
        sessions.finish()
        if sessions.report.refused:
            raise InvalidArgument(f"{client}: {sessions.report.warnings[0]}")
        return _bookmark(stream, offset)


def _bookmark(stream: IO[bytes], offset: int) -> int:
    checksum = 0
    for place in (0, max(offset - KIB, 0)):
        stream.seek(place)
        checksum = zlib.crc32(stream.read(min(offset, KIB)), checksum)
    return checksum << _OFFSET_BITS | offset
