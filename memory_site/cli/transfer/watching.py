"""`import --watch`. Events only say when to look: what changed is told by comparing two listings.

So it makes no difference how an editor saves, and an event that was missed loses nothing.
"""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from base.errors import Conflict, Forbidden, InvalidArgument, NotFound, Refusal, Unauthorized
from base.paths import ROOT, drop_extension, join, path_key
from memory_site.cli.caller import Target, call
from memory_site.cli.remote import Json
from memory_site.cli.transfer.sending import send_source
from operations.transfer.exports.manifest import exported_notes
from operations.transfer.notes.naming import by_file_name, claim_file, place_notes
from operations.transfer.report import Report
from operations.transfer.sources.disk import disk_source
from operations.transfer.sources.files import MANIFEST, File, Source

DELETE = Target("operations.documents.writing:delete", "DELETE /api/documents/{path}")
EDIT = Target("operations.documents.writing:edit", "PATCH /api/documents/{path}")

SETTLE_SECONDS = 0.3
IDLE_MILLISECONDS = 1000
PATIENCE = 10  # Rounds of settling.


class Vanished(InvalidArgument):
    """What was watched is gone, which is never a reason to delete anything."""


@dataclass(frozen=True)
class Listing:
    source: Source
    notes: dict[str, File]  # By path, below the folder that they go to.

    @cached_property
    def stamps(self) -> dict[str, tuple[int, ...]]:
        return {name: file.stamp for name, file in self.source.files.items()}

    @cached_property
    def note_stamps(self) -> set[tuple[int, ...]]:
        return {file.stamp for file in self.notes.values()}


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
        gone = {path: file for path, file in self.last.notes.items() if self._is_gone(path, file, now)}
        changed = {
            path: file
            for path, file in now.notes.items()
            if path not in self.last.notes or self.last.notes[path].stamp != file.stamp
        }
        self._follow_renames(gone, changed)
        if changed:
            # Named by their paths, because the files that decided those are not sent along.
            files = [replace(file, name=f"{drop_extension(path)[1:]}.md") for path, file in changed.items()]
            self._send(Source(by_file_name(files)))
        elif not now.notes and now.source.files and MANIFEST not in now.source.files:
            self._send(now.source)
        for path in map(self._full, gone):
            with suppress(NotFound):
                call(DELETE, self.space, path=path)
                print(f"Moved {path} to the trash.", file=sys.stderr)
        self.last = now

    def _try_to_catch_up(self) -> str:
        """A server that is down, or a file that is half written, may be fine at the next look."""
        try:
            self.catch_up()
        except (Vanished, Unauthorized, Forbidden):
            raise
        except Refusal as refusal:
            return refusal.message
        return ""

    def _settled_listing(self) -> Listing | None:
        """Wait out a save in several steps, or a folder's removal. None if nothing has changed."""
        listing = self._listing()
        if listing and listing.stamps == self.last.stamps:
            return None
        for rounds in count(1):
            time.sleep(SETTLE_SECONDS)
            earlier, listing = listing, self._listing()
            if listing is None and earlier is None:
                break
            # A file that is written without pause must not hold up the rest for good.
            same_files = listing and earlier and listing.stamps.keys() == earlier.stamps.keys()
            if listing and earlier and same_files and (listing.stamps == earlier.stamps or rounds > PATIENCE):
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

    def _is_gone(self, path: str, file: File, now: Listing) -> bool:
        """Not merely ignored now, or in a folder that cannot be read."""
        if path in now.notes:
            return False
        try:
            (self.path / file.name).stat()
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False
        return file.stamp in now.note_stamps  # Under another path: it was respelled, or lost its number.

    def _follow_renames(self, gone: dict[str, File], changed: dict[str, File]) -> None:
        """A renamed note keeps its history, and the links that lead to it."""
        arrivals = {file.stamp: path for path, file in changed.items() if path not in self.last.notes}
        for path, file in list(gone.items()):
            if to := arrivals.pop(file.stamp, None):
                with suppress(Conflict, NotFound):
                    call(EDIT, self.space, path=self._full(path), operation="move", to=self._full(to))
                    print(f"Moved {self._full(path)} to {self._full(to)}.", file=sys.stderr)
                    del gone[path], changed[to]
        # A file whose name changed only in case is still the same document.
        keys = set(map(path_key, changed))
        for path in [path for path in gone if path_key(path) in keys]:
            del gone[path]

    def _send(self, source: Source) -> None:
        self.report(send_source(source, space=self.space, folder=self.folder))

    def _full(self, path: str) -> str:
        return join(self.folder, path[1:])


def list_source(source: Source) -> Listing:
    """With the path that an import gives each note. A file named by itself is always sent as it is."""
    if source.single:
        return Listing(source, {})
    unclaimed, notes = by_file_name(source.notes), {}
    if manifest := source.files.get(MANIFEST):
        with manifest.open() as stream:
            for note in exported_notes(stream):
                if file := claim_file(unclaimed, note.file):
                    notes[note.path] = file
    notes |= place_notes(unclaimed.values(), ROOT, Report(), taken=map(path_key, notes))
    return Listing(source, notes)
