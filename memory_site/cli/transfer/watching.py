"""Runs `import --watch`. Two listings are compared, so it makes no difference how an editor saves."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from base.errors import Refusal
from base.paths import ROOT, drop_extension, join, path_key
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.remote import Json
from memory_site.cli.transfer.sending import send_source
from memory_site.cli.watching import Vanished, keep_watching
from operations.transfer.exports.manifest import exported_notes
from operations.transfer.notes.naming import by_file_name, claim_file, place_notes
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_source, is_absent
from operations.transfer.sources.files import MANIFEST, ImportSource, SourceFile
from operations.transfer.tracking.tracker import Tracker

FOLLOW = OperationRoute("operations.transfer.notes.following:follow_file", "POST /api/import/follow")

SETTLE_SECONDS = 0.3
PATIENCE = 10  # How many rounds to wait for a file that keeps changing.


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
    encoding: str = ""

    def run(self) -> None:
        keep_watching(self.path, lambda has_changed: self.catch_up() if has_changed else None)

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
            path
            for path, file in unlisted.items()
            if file.fingerprint in listed or is_absent(self.path / file.name)
        ]
        for path, to in renamed.items():
            if self._follow(path, to):
                gone.remove(path)
                del changed[to]
        if changed:
            # Named by their paths, because the files that decided those are not sent along.
            files = [replace(file, name=f"{drop_extension(path)[1:]}.md") for path, file in changed.items()]
            self._send(ImportSource(by_file_name(files), attachments=now.source.attachments))
        elif not now.notes and now.source.files and MANIFEST not in now.source.files:
            self._send(now.source)
        # A file whose name changed only in case is still the same document.
        keys = set(map(path_key, changed))
        for path in gone:
            if path_key(path) not in keys:
                self._follow(path)
        self.last = now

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
            with disk_source(self.path, self.ignore, self.encoding) as source:
                return list_source(source)
        except Refusal:
            if os.path.exists(self.path):  # noqa: PTH110 - `Path.exists` raises where there is no permission.
                raise
            return None

    def _follow(self, path: str, to: str | None = None) -> bool:
        """Move or trash a file's document. A move keeps its history and the links to it."""
        path, to = self._full(path), to and self._full(to)
        reply = call(FOLLOW, self.space, path=path, to=to)
        show(reply, "", as_json=False)
        if reply["action"] in ("moved", "deleted"):
            print(f"Moved {path} to {to or 'the trash'}.", file=sys.stderr)
        return bool(reply["action"] != "blocked")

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
