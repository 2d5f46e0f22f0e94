"""Sends a session's new turns, and then catches up on the sessions that earlier hooks could not finish.

A hook sends a transcript in portions, and notes its progress after each. The server takes a turn any number
of times, so every noted position is safe, and hooks that run at once need no lock.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from base.errors import InvalidArgument, TooLarge
from base.files import PRIVATE, atomic_write
from base.limits import MIB
from memory_site.cli.connecting.hook_formats import Moment
from memory_site.cli.hooks.events import Event
from memory_site.cli.hooks.link import Json, Link, TimedOut
from memory_site.cli.hooks.state import files_beside, prune, state_file
from memory_site.cli.transfer.exemptions import is_exempt
from memory_site.cli.transfer.transcripts import may_capture, send_transcript

WORK_SECONDS = 1  # After this time a hook begins no further portion.
PORTION_SECONDS = 0.1  # Of reading.
REPLY_SECONDS = 0.3  # How long the client gets to write its last reply to the transcript.
_ROUTE = "POST /api/transcripts"


@dataclass
class Progress:
    """How far one transcript has been sent."""

    transcript: str
    session: str
    folder: str
    project: str
    start: int = 0  # For `send_transcript`.
    calls: int = 0  # Those that got through before a reading from `start` was broken off.
    sent: list[int] = field(default_factory=lambda: [0, 0])  # The file's size and time when all was sent.

    def stamp(self) -> list[int]:
        """Give the transcript's size and time. One that is not there has nothing to send."""
        try:
            status = Path(self.transcript).stat()
        except (OSError, ValueError):
            return self.sent
        return [status.st_size, status.st_mtime_ns]

    def save(self, file: Path) -> None:
        with suppress(OSError), atomic_write(file, mode=PRIVATE, sync=False) as output:
            output.write(json.dumps(asdict(self)).encode())


def capture(link: Link, event: Event, moment: Moment, *, client: str, project: str | None) -> None:
    file = state_file("json", link.name, event.transcript)
    if not may_capture(event.folder) or is_exempt(event.transcript):
        with suppress(OSError):
            file.unlink()  # Or another session's hook would catch up on this one.
        return
    project = project or os.environ.get("MEMORY_PROJECT", "").strip()
    own = _load(file) or Progress(event.transcript, event.session, str(event.folder), project)
    if event.transcript:
        own.save(file)  # First of all, so that it is caught up on whatever happens next.
    prune(file.parent)
    others = {other: progress for other in files_beside(file) if other != file and (progress := _load(other))}
    behind = {path: one for path, one in ({file: own} | others).items() if one.stamp() != one.sent}
    if not (behind or event.last_reply):
        return
    link.call(_ROUTE, sessions=[])  # A server that is hung shows here, before anything takes long.
    if event.last_reply and event.transcript and moment == "reply":
        _wait_for_reply(own, event.last_reply)
        behind = {file: own} | behind
    deadline = time.monotonic() + WORK_SECONDS
    with suppress(TimedOut):  # The server is there, but busy. The next hook goes on.
        for path, progress in behind.items():
            if time.monotonic() < deadline and (progress is own or may_capture(Path(progress.folder))):
                _send(link, progress, path, client=client, deadline=deadline)


def _load(file: Path) -> Progress | None:
    try:
        return Progress(**json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _wait_for_reply(progress: Progress, reply: str) -> None:
    """Wait a moment for the end of a reply, which a client may write only after it has started the hook."""
    spellings = (json.dumps(reply.strip()[-40:], ensure_ascii=escaped)[1:-1] for escaped in (False, True))
    endings = [spelling.encode(errors="replace") for spelling in spellings]
    deadline = time.monotonic() + REPLY_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError, ValueError), Path(progress.transcript).open("rb") as stream:
            stream.seek(max(progress.sent[0], progress.stamp()[0] - MIB))
            added = stream.read()
            if added.endswith((b"\n", b"}")) and any(ending in added for ending in endings):
                return
        time.sleep(0.02)


def _send(link: Link, progress: Progress, file: Path, *, client: str, deadline: float) -> None:
    """Send a transcript in portions, until it is all sent or the time is over."""
    while (stamp := progress.stamp()) != progress.sent and time.monotonic() < deadline:
        try:
            if _send_portion(link, progress, client):
                progress.sent = stamp
        except (InvalidArgument, TooLarge):
            progress.sent = stamp  # It is tried again when it has changed, and holds up no other session.
            raise
        except OSError:
            return
        finally:
            progress.save(file)


def _send_portion(link: Link, progress: Progress, client: str) -> bool:
    """Send what can be read in a moment, and return whether that was the rest of the file."""
    pause_at, is_paused, calls = time.monotonic() + PORTION_SECONDS, False, 0

    def pause() -> bool:
        nonlocal is_paused
        is_paused = time.monotonic() > pause_at
        return is_paused

    def send(payload: Json) -> Json:
        # Some formats can only be read from their start. Their first calls are then the same each time.
        nonlocal calls
        calls += 1
        if calls <= progress.calls:
            return {"sessions": []}
        reply = link.call(_ROUTE, **payload)
        progress.calls = calls
        return reply

    progress.start = send_transcript(
        Path(progress.transcript),
        send=send,
        client=client,
        session_id=progress.session,
        folder=Path(progress.folder),
        project=progress.project,
        start=progress.start,
        pause=pause,
    )
    progress.calls = 0
    return not is_paused
