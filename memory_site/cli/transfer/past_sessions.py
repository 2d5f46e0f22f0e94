"""Imports many transcripts with a progress bar, and finds those that agents' clients keep on this machine."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from memory_site.cli.caller import OperationRoute, call
from memory_site.cli.remote import Json
from memory_site.cli.transfer.exemptions import is_exempt
from memory_site.cli.transfer.sending import with_report
from memory_site.cli.transfer.transcripts import LocalPlaces
from memory_site.config import read_config
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_file
from operations.transfer.sources.files import unreadable_as_refusal
from operations.transfer.transcripts.importing import EXEMPT, NO_TURN, SessionImport, TranscriptFile
from operations.transfer.transcripts.reading import BrokenOff, Reading, unpacked
from operations.transfer.transcripts.turns import time_of

ADD = OperationRoute("operations.sessions.transcripts:add_transcripts", "POST /api/transcripts")
LIST = OperationRoute("operations.sessions.conversations:list_sessions", "GET /api/sessions")

Send = Callable[[Json], Json]


class ClientFolder(NamedTuple):
    variable: str  # The environment variable that moves it, if any.
    default: str
    patterns: tuple[str, ...]

    def files(self) -> list[Path]:
        folder = Path(os.environ.get(self.variable) or self.default).expanduser().absolute()
        return sorted(file for pattern in self.patterns for file in folder.glob(pattern) if file.is_file())


CLIENT_FOLDERS = {
    "claude-code": ClientFolder("CLAUDE_CONFIG_DIR", "~/.claude", ("projects/*/**/*.jsonl",)),
    "codex": ClientFolder("CODEX_HOME", "~/.codex", ("*sessions/**/*.jsonl", "*sessions/**/*.jsonl.zst")),
    "gemini": ClientFolder(
        "GEMINI_CLI_HOME", "~", (".gemini/tmp/*/chats/**/*.json", ".gemini/tmp/*/chats/**/*.jsonl")
    ),
    "cursor": ClientFolder("", "~/.cursor", ("projects/*/agent-transcripts/**/*.jsonl",)),
}


def import_past_sessions(
    *,
    space: str = "default",
    clients: Sequence[str] = (),
    since: datetime | None = None,
    dry_run: bool = False,
    send: Send | None = None,
) -> Json:
    """Import the sessions in the clients' own folders, and return counts like those of `memory import`.

    They go to the space, here or on MEMORY_SERVER_URL, unless `send` makes the calls.
    """
    report, files = ImportReport(), []
    if not read_config().capture:
        report.warn("MEMORY_CAPTURE", "It is off, so no session is imported.")
        return with_report({}, report)
    for path in (path for client in clients or CLIENT_FOLDERS for path in CLIENT_FOLDERS[client].files()):
        with report.attempt(str(path)), unreadable_as_refusal("It"):
            if not (file := disk_file(str(path), str(path), path.stat()).as_transcript()):
                report.skip(NO_TURN)
            elif is_exempt(path):
                report.skip(EXEMPT)
            elif since and not _goes_on_after(file, path, since):
                report.skip("older than asked for")
            else:
                files.append(file)
    send = _dry_run(space) if dry_run else send or sender(space)
    import_transcripts(files, send, LocalPlaces(honours_exemptions=True), report)
    return with_report({}, report)


def sender(space: str) -> Send:
    return lambda payload: call(ADD, space, **payload)


def _dry_run(space: str) -> Send:
    """Stand in for the server's answer, from how many turns it has of each session. No text is sent."""
    stored: dict[str, int] = {}
    while page := call(LIST, space, limit=200, offset=len(stored))["sessions"]:
        stored |= {session["id"]: session["entries"] for session in page}
    read: Counter[str] = Counter()

    def send(payload: Json) -> Json:
        parts = payload["sessions"]
        # A session without turns stores nothing, and the reply says whether it is forgotten.
        reply = call(
            ADD, space, sessions=[{"id": one["id"], "client": one["client"], "turns": []} for one in parts]
        )
        for part, session in zip(parts, reply["sessions"], strict=True):
            read[id := part["id"]] += len(part["turns"])
            if session["action"] == "unchanged" and read[id] > stored.get(id, 0):
                session["action"] = "updated" if id in stored else "created"
        return reply

    return send


def import_transcripts(
    files: Sequence[TranscriptFile], send: Send, places: LocalPlaces, report: ImportReport
) -> None:
    if not sys.stderr.isatty():
        SessionImport(send, places, report).add_all(files)
        return
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Importing sessions", total=sum(file.size for file in files))
        done = 0
        reading: list[IO[bytes]] = []

        @contextmanager
        def open_counted(file: TranscriptFile) -> Iterator[IO[bytes]]:
            nonlocal done
            with file.open() as stream:
                reading[:] = [stream]
                yield stream
            done += file.size
            bar.update(task, completed=done)

        def send_counted(payload: Json) -> Json:
            bar.update(task, completed=done + sum(one.tell() for one in reading if not one.closed))
            return send(payload)

        counted = (file._replace(open=partial(open_counted, file)) for file in files)
        SessionImport(send_counted, places, report).add_all(counted)


def _goes_on_after(file: TranscriptFile, path: Path, since: datetime) -> bool:
    """Whether anything was said since a time. A copied file is newer than what it holds."""
    if path.stat().st_mtime < since.timestamp():
        return False
    times = set()
    with suppress(BrokenOff), file.open() as stream, unpacked(stream) as content:
        for message in file.reader(Reading(content, PurePosixPath(file.name), path)):
            if (at := time_of(message.at)) and at >= since:
                return True
            times.add(bool(at))
    return True not in times
