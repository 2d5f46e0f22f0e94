"""Lists the files of a synced folder with their digests, and says why another name is not in that list."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from base.errors import Refusal, TooLarge
from base.limits import MAX_ATTACHMENT_BYTES, MAX_DOCUMENT_BYTES, MAX_SYNCED_FILES, MIB
from base.metadata import check_storable
from base.paths import name_of
from operations.transfer.exports.file_names import CLUTTER
from operations.transfer.report import ImportReport
from operations.transfer.sources.decoding import BOM
from operations.transfer.sources.disk import is_absent, walk_folder
from operations.transfer.sources.files import MANIFEST, SourceFile
from operations.transfer.sources.ignoring import IGNORED, IgnoreRules
from operations.transfer.tracking.tracker import digest_of


class Listed(NamedTuple):
    file: SourceFile
    digest: str


@dataclass
class Listing:
    root: Path
    rules: IgnoreRules
    report: ImportReport = field(default_factory=ImportReport)
    files: dict[str, Listed] = field(default_factory=dict)
    blank: dict[str, str] = field(default_factory=dict)  # Notes that Memory cannot store, with their digests.

    def is_left_out(self, name: str) -> bool:
        """Say whether a sync has no business with a name. This also keeps a server inside the folder."""
        if "\\" in name or "" in name.split("/") or Path(name).anchor or _is_no_content(name):
            return True
        location = self.root / name
        return self.rules.leave_out(name) or Path(os.path.realpath(location)) != location

    def holds(self, name: str, text: str) -> bool:
        try:
            return name in self.files and self.files[name].file.decoded().text == text
        except Refusal:
            return False

    def is_deleted(self, name: str) -> bool:
        """Say whether a file is really gone, and not merely ignored, unreadable or kept in the cloud."""
        location = self.root / name
        placeholder = location.parent / f".{location.name}.icloud"
        return not self.is_left_out(name) and is_absent(location) and not os.path.lexists(placeholder)


def list_files(root: Path, ignore: Sequence[str], encoding: str, earlier: Listing | None) -> Listing:
    """List a folder. Only files that have changed since an `earlier` listing are read."""
    listing = Listing(root, IgnoreRules(root, ignore))
    found = list(walk_folder(root, ignore, listing.report, encoding=encoding))
    if len(found) > MAX_SYNCED_FILES:
        raise TooLarge(f"A synced folder may have {MAX_SYNCED_FILES:,} files. Leave some out with --ignore.")
    for file in found:
        known = earlier and earlier.files.get(file.name)
        if known and known.file.fingerprint == file.fingerprint:
            listing.files[file.name] = known
        elif _is_no_content(file.name):
            listing.report.skip(IGNORED)
        elif file.location and file.location.is_symlink():
            listing.report.skip("a symbolic link")
        else:
            with listing.report.attempt(file.name):
                _add(listing, file)
    return listing


def _add(listing: Listing, file: SourceFile) -> None:
    check_storable(file.name, name="Its name", levels=0)
    if not file.is_note and file.size > MAX_ATTACHMENT_BYTES:
        limit = MAX_ATTACHMENT_BYTES // MIB
        raise TooLarge(f"An attachment may have {limit} MiB. Name it in .memoryignore to leave it out.")
    data = file.read(MAX_DOCUMENT_BYTES if file.is_note else MAX_ATTACHMENT_BYTES)
    if file.is_note and not data.removeprefix(BOM.encode()).strip():
        listing.blank[file.name] = digest_of(data)
        listing.report.skip("blank")
    else:
        listing.files[file.name] = Listed(file, digest_of(data))


def _is_no_content(name: str) -> bool:
    return name_of(name) in (MANIFEST, *CLUTTER)
