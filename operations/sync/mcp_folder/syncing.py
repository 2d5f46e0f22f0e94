"""Runs one call on an `.mcp` folder: read what changed on disk, do the call, and write what it changed.

The files are written inside the call's transaction. If that then fails to commit, they are merely ahead of
the space, like after a pull, and the next call takes them in.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from django.db.models import Count, Max

from base.database_errors import database_errors
from base.errors import Conflict, InvalidArgument, Refusal
from base.files import atomic_write
from documents.models import Relation, SeenFile, Version
from operations.sync.mcp_folder.mirrors import CONTEXT, GRAPH, MirroredFile
from operations.sync.mcp_folder.root import (
    FOLDER,
    file_errors,
    find_root,
    inside,
    locked,
    read_file,
    space_name,
)
from operations.transfer.sources.json_text import line_at
from operations.transfer.tracking.stored import StoredTracker
from operations.transfer.tracking.tracker import digest_of
from spaces.access import Access, local_access, server_access
from spaces.locking import writing
from spaces.models import Space
from spaces.tenancy import get_space

T = TypeVar("T")

SYNC_JOB = "project-files"
_ORIGIN = "mcp-folder"
_ATTEMPTS = 3


@dataclass(frozen=True)
class McpFolder:
    """The root that holds an `.mcp` folder, and an access to the space that mirrors it."""

    root: Path
    access: Access


class _ChangedMeanwhile(Conflict):
    """A file was changed during the call by git or an editor, which know nothing of the lock."""


def on_mcp_folder(
    caller: Access, path: str, call: Callable[[McpFolder], T], *, confirmed: str | None, writes: bool
) -> T:
    """Run `call` on the `.mcp` folder inside `path`, while its files and its space are in step."""
    with file_errors(path), database_errors():
        root = find_root(path, confirmed=confirmed, may_create=caller.can_write)
        access = local_access(_space_of(root), actor=caller.actor.name, read_only=not caller.can_write)
        folder = McpFolder(root, access)
        with locked(root):
            if not writes:
                _with_retries(folder, lambda _: None, writes=False)
                return call(folder)
            return _with_retries(folder, call, writes=True)


def file_text(folder: McpFolder, mirror: MirroredFile) -> str | None:
    return _FileOnDisk(folder.root, mirror).text()


def _space_of(root: Path) -> Space:
    get_space()  # The default space is always the first.
    return Space.objects.get_or_create(name=space_name(root))[0]


def _with_retries(folder: McpFolder, call: Callable[[McpFolder], T], *, writes: bool) -> T:
    for _ in range(_ATTEMPTS - 1):
        try:
            return _call_in_sync(folder, call, writes=writes)
        except _ChangedMeanwhile:
            continue
    return _call_in_sync(folder, call, writes=writes)


def _call_in_sync(folder: McpFolder, call: Callable[[McpFolder], T], *, writes: bool) -> T:
    access = folder.access
    files = [_FileOnDisk(folder.root, mirror) for mirror in (GRAPH, CONTEXT)]
    if not writes:
        tracker, state = StoredTracker(access, _ORIGIN), _space_state(access)
        if all(file.agrees_with(tracker, state) for file in files):
            return call(folder)
    with writing(access.space):
        tracker = StoredTracker(access, _ORIGIN)
        for file in files:
            file.take_in(access.space, tracker)
        result = call(folder)
        if access.can_write:
            state = _space_state(access)
            for file in files:
                file.write_out(access, tracker, state)
        return result


def _space_state(access: Access) -> str:
    """Return a text that differs whenever the space has changed, by any route."""
    versions = access.query(Version).order_by("-at", "-pk").values_list("pk", "at")
    relations = access.query(Relation).aggregate(Max("pk"), Count("deleted_at"))
    return repr([*versions[:1], *relations.values()])


class _FileOnDisk:
    def __init__(self, root: Path, mirror: MirroredFile) -> None:
        self.mirror = mirror
        self.path = inside(root, f"{FOLDER}/{mirror.name}")
        self.data = read_file(self.path)
        self.digest = digest_of(self.data)

    def text(self) -> str | None:
        try:
            return None if self.data is None else self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = line_at(error.object.decode("latin-1"), error.start)
            raise InvalidArgument(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None

    def agrees_with(self, tracker: StoredTracker, state: str) -> bool:
        """Whether neither the file nor the space has changed since they were last found to agree."""
        seen = tracker.seen.get(self.mirror.name)
        return seen is not None and (seen.fingerprint, seen.space_state) == (self.digest, state)

    def take_in(self, space: Space, tracker: StoredTracker) -> None:
        if not tracker.has_changed(self.mirror.name, self.digest):
            return
        try:
            base = tracker.last_text(self.mirror.name)
            self.mirror.take_in(server_access(space, job=SYNC_JOB), base, self.text())
        except Refusal as refusal:
            raise Conflict(
                f"{self.path} cannot be taken in. {refusal.message} The file was left as it is: "
                "mend it and repeat the call.",
                path=str(self.path),
            ) from None
        self._remember(tracker, state="")

    def write_out(self, access: Access, tracker: StoredTracker, state: str) -> None:
        if self.agrees_with(tracker, state):
            return
        if (text := self.mirror.rewritten(access, self.text())) is None:
            self._remember(tracker, state)
            return
        if read_file(self.path) != self.data:
            raise _ChangedMeanwhile(f"{self.path} keeps changing. Repeat the call when that has stopped.")
        # Git on Windows checks text out with CRLF.
        self.data = (text.replace("\n", "\r\n") if b"\r\n" in (self.data or b"") else text).encode()
        self.digest = digest_of(self.data)
        self._remember(tracker, state)
        with atomic_write(self.path) as output:
            output.write(self.data)

    def _remember(self, tracker: StoredTracker, state: str) -> None:
        name, text = self.mirror.name, self.text() or ""
        tracker.remember(SeenFile(name=name, fingerprint=self.digest, text=text, space_state=state))
