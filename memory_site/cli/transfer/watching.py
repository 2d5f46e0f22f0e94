"""Runs `import --watch`. Events only say when to look, and two listings are compared to tell what changed.

So it makes no difference how an editor saves, and an event that was missed loses nothing.
"""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from base.errors import Conflict, Forbidden, InvalidArgument, NotFound, Refusal, Unauthorized
from base.paths import ROOT, drop_extension, join, path_key
from memory_site.cli.caller import OperationRoute, call
from memory_site.cli.remote import Json
from memory_site.cli.transfer.sending import send_source
from operations.transfer.exports.manifest import exported_notes
from operations.transfer.notes.naming import by_file_name, claim_file, place_notes
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_source
from operations.transfer.sources.files import MANIFEST, ImportSource, SourceFile
from operations.transfer.tracking.tracker import Tracker

DELETE = OperationRoute("operations.documents.writing:delete", "DELETE /api/documents/{path}")
EDIT = OperationRoute("operations.documents.writing:edit", "PATCH /api/documents/{path}")

SETTLE_SECONDS = 0.3
IDLE_MILLISECONDS = 1000
PATIENCE = 10  # How many rounds to wait for a file that keeps changing.


class Vanished(InvalidArgument):
    """What was watched is gone, which is never a reason to delete anything."""


class Listing(NamedTuple):
    source: ImportSource
    notes: dict[str, SourceFile]  # By path, below the folder that they go to.

    def is_same_as(self, earlier: "Listing") -> bool:
        return not any(Tracker(earlier.source.files).compare(self.source.files))


@dataclass
class Watch:
    path: Path
    ignore: Sequence[str]
    space: str
    folder: str
    report: Callable[[Json], None]
    last: Listing  # As it was last imported.

    def run(self) -> None:
        from watchfiles import watch

        is_folder = self.path.is_dir()
        print(f"Watching {self.path}. Ctrl-C stops.", file=sys.stderr)
        events = watch(
            self.path if is_folder else self.path.parent,  # An editor replaces the file itself.
            watch_filter=None,
            recursive=is_folder,
            rust_timeout=IDLE_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        behind, complaint = True, ""  # Something may have changed during the first import.
        try:
            for changes in events:
                if changes or behind or not self.path.is_dir():
                    problem = self._try_to_catch_up()
                    if problem and problem != complaint:
                        print(f"memory: warning: {problem} Still watching.", file=sys.stderr)
                    behind, complaint = bool(problem), problem
        except (OSError, RuntimeError) as error:
            raise InvalidArgument(f"{self.path} cannot be watched: {error}.") from None

    def catch_up(self) -> None:
        """Bring the store to what is on the disk now."""
        if (now := self._settled_listing()) is None:
            return
        if len(self.last.notes) > 1 and not now.source.files:
            raise Vanished(f"All notes in {self.path} are gone at once. Nothing was deleted.")
        changed, unlisted, renamed = Tracker(self.last.notes).compare(now.notes)
        # A note that is listed under another path was respelled, or lost its number.
        listed = {file.fingerprint for file in now.notes.values()}
        gone = [
            path for path, file in unlisted.items() if file.fingerprint in listed or self._is_deleted(file)
        ]
        for path, to in renamed.items():
            if self._move(path, to):
                gone.remove(path)
                del changed[to]
        if changed:
            # Named by their paths, because the files that decided those are not sent along.
            files = [replace(file, name=f"{drop_extension(path)[1:]}.md") for path, file in changed.items()]
            self._send(ImportSource(by_file_name(files)))
        elif not now.notes and now.source.files and MANIFEST not in now.source.files:
            self._send(now.source)
        # A file whose name changed only in case is still the same document.
        keys = set(map(path_key, changed))
        for path in (self._full(path) for path in gone if path_key(path) not in keys):
            with suppress(NotFound):
                call(DELETE, self.space, path=path)
                print(f"Moved {path} to the trash.", file=sys.stderr)
        self.last = now

    def _try_to_catch_up(self) -> str:
        """Catch up, and return a problem that may pass, like a server that is down or a half-written file."""
        try:
            self.catch_up()
        except (Vanished, Unauthorized, Forbidden):
            raise
        except Refusal as refusal:
            return refusal.message
        return ""

    def _settled_listing(self) -> Listing | None:
        """List the files once a save in several steps, or a removal, is over. None means nothing changed."""
        listing = self._listing()
        if listing and listing.is_same_as(self.last):
            return None
        for rounds in count(1):
            time.sleep(SETTLE_SECONDS)
            earlier, listing = listing, self._listing()
            if listing is None and earlier is None:
                break
            if not (listing and earlier and listing.source.files.keys() == earlier.source.files.keys()):
                continue
            if listing.is_same_as(earlier) or rounds > PATIENCE:  # A file may be written without pause.
                return listing
        raise Vanished(f"{self.path} is gone. Nothing was deleted.")

    def _listing(self) -> Listing | None:
        try:
            with disk_source(self.path, self.ignore) as source:
                return list_source(source)
        except Refusal:
            if os.path.exists(self.path):  # noqa: PTH110 - `Path.exists` raises where there is no permission.
                raise
            return None

    def _is_deleted(self, file: SourceFile) -> bool:
        """Whether a file is really gone, and not merely ignored now or in a folder that cannot be read."""
        try:
            (self.path / file.name).stat()
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        return False

    def _move(self, path: str, to: str) -> bool:
        """Move the document of a renamed note, so that it keeps its history and the links to it."""
        try:
            call(EDIT, self.space, path=self._full(path), operation="move", to=self._full(to))
        except (Conflict, NotFound):
            return False
        print(f"Moved {self._full(path)} to {self._full(to)}.", file=sys.stderr)
        return True

    def _send(self, source: ImportSource) -> None:
        self.report(send_source(source, space=self.space, folder=self.folder))

    def _full(self, path: str) -> str:
        return join(self.folder, path[1:])


def list_source(source: ImportSource) -> Listing:
    """Find the path that an import gives each note. A file named by itself is always sent as it is."""
    if source.single:
        return Listing(source, {})
    unclaimed, notes = by_file_name(source.notes), {}
    if manifest := source.files.get(MANIFEST):
        with manifest.open() as stream:
            for note in exported_notes(stream):
                if file := claim_file(unclaimed, note.file):
                    notes[note.path] = file
    notes |= place_notes(unclaimed.values(), ROOT, ImportReport(), taken=map(path_key, notes))
    return Listing(source, notes)
