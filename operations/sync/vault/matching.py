"""Works out which document or attachment each file of a synced folder stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from base.errors import InvalidPath
from base.paths import path_key
from operations.sync.vault.naming import Naming, kind_of, other_paths
from operations.sync.vault.records import Record, Stored, Subject, record_name
from operations.sync.vault.steps import Kind
from operations.transfer.tracking.stored import IMPORTED, StoredTracker
from operations.transfer.tracking.tracker import find_renamed
from spaces.access import Access


class _Content(NamedTuple):
    fingerprint: tuple[Kind, str]


@dataclass
class Match:
    """A file on the disk, with its record and with what Memory has of it. Either may be missing."""

    file: str
    digest: str
    record: Record | None = None
    stored: Stored | None = None
    # Unless its record is under this very name: the path that the name gives, and whether that can be had.
    path: str = ""
    state: Literal["known", "renamed", "new", "in the way"] = "known"

    @property
    def kind(self) -> Kind:
        return self.record.subject[0] if self.record else kind_of(self.file)

    @property
    def has_moved_in_memory(self) -> bool:
        return bool(self.record and self.stored and self.record.path != self.stored.path)


@dataclass
class Matching:
    """Sorts the files, the records and what is stored into those that belong together and those left over."""

    access: Access
    naming: Naming
    stored: Mapping[Subject, Stored]
    matches: list[Match] = field(default_factory=list)
    gone: dict[str, Record] = field(default_factory=dict)  # Records without a file.
    surplus: list[Record] = field(default_factory=list)  # Records of what another record stands for too.
    refused: dict[str, str] = field(default_factory=dict)  # Why a file's name makes no path.

    def __post_init__(self) -> None:
        self.unclaimed = dict(self.stored)  # What has neither a record nor a file.
        self._by_key = {(one.subject[0], one.key): one for one in self.stored.values()}

    def match(self, files: Mapping[str, str], records: Mapping[str, Record]) -> None:
        self.gone = self._claim(records)
        new = []
        for file, digest in sorted(files.items()):
            if record := self.gone.pop(record_name(file), None):
                self.matches.append(Match(file, digest, record, self.stored.get(record.subject)))
            elif path := self._path_of(file):
                self.matches.append(Match(file, digest, path=path, state="new"))
                new.append(self.matches[-1])
        if new := self._meet_unclaimed(new):
            self._find_renamed(new)
            self._meet_imported([one for one in new if not one.record])
            self._place([one for one in new if not one.stored or one.record])

    def _claim(self, records: Mapping[str, Record]) -> dict[str, Record]:
        """Leave one record for each stored thing. A new file that revives one may have added a second."""

        def is_elsewhere(record: Record) -> bool:
            return record.subject not in self.stored or self.stored[record.subject].path != record.path

        kept = {}
        for record in sorted(records.values(), key=is_elsewhere):
            if record.subject in self.stored and not self.unclaimed.pop(record.subject, None):
                self.surplus.append(record)
            else:
                kept[record.name] = record
        return kept

    def _path_of(self, file: str) -> str | None:
        try:
            return self.naming.path_of(file)
        except InvalidPath as refusal:
            self.refused[file] = refusal.message
            return None

    def _meet_unclaimed(self, new: list[Match]) -> list[Match]:
        """Give new files what Memory has under their names, and return the others."""
        by_name = {self.naming.name_for(one): one for one in self.unclaimed.values()} if new else {}
        by_spelling = [(match, by_name.get(match.file)) for match in new]
        for match, stored in [*by_spelling, *((match, self._at(match, match.path)) for match in new)]:
            if stored and not match.stored and self._take(match, stored):
                match.path = stored.path
        return [match for match in new if not match.stored]

    def _find_renamed(self, new: list[Match]) -> None:
        """Pair records whose files are gone with new files: by the path, and else by the content."""
        by_key = {(one.subject[0], path_key(one.path)): one for one in self.gone.values() if one.path}
        for record in self.gone.values():
            if stored := self.stored.get(record.subject):
                by_key[record.subject[0], stored.key] = record
        for match in new:
            if (found := by_key.get((match.kind, path_key(match.path)))) and found.name in self.gone:
                self._pair(match, found)
        left = {match.file: match for match in new if not match.record}
        gone = {one.file: one for one in self.gone.values()}
        renamed = find_renamed(
            {file: _Content((one.subject[0], one.fingerprint)) for file, one in gone.items()},
            {file: _Content((one.kind, one.digest)) for file, one in left.items()},
        )
        for former, file in renamed.items():
            self._pair(left[file], gone[former])

    def _meet_imported(self, new: list[Match]) -> None:
        """Find the documents that were imported from these files and have moved since."""
        notes = {path_key(one.path): one for one in new if one.kind == "note" and not self._at(one, one.path)}
        imported = StoredTracker(self.access, IMPORTED, notes).seen if self.unclaimed else {}
        for key, seen in imported.items():
            if stored := self.stored.get(("note", seen.document_id)):
                self._take(notes[key], stored)

    def _place(self, new: list[Match]) -> None:
        """Settle the paths of new and renamed files, which something else in Memory may have."""
        arriving = {one.stored for one in self.matches if one.has_moved_in_memory}
        wanted = {(one.kind, path_key(one.path)) for one in new}
        taken: set[tuple[Kind, str]] = set()
        for match in new:
            if match.record and (match.has_moved_in_memory or not match.stored):
                continue  # Memory has moved or deleted it too, and Memory decides.
            occupant = self._at(match, match.path)
            if occupant and occupant in arriving:
                match.state = "in the way"
            elif occupant not in (None, match.stored) or (match.kind, path_key(match.path)) in taken:
                match.path = self._numbered_path(match, wanted)
            for keys in (wanted, taken):
                keys.add((match.kind, path_key(match.path)))

    def _numbered_path(self, match: Match, wanted: set[tuple[Kind, str]]) -> str:
        """Find a path for one of two files like `Plan.md` and `plan.md`. An earlier run may have made it."""
        paths = (
            one for one in other_paths(match.path, match.kind) if (match.kind, path_key(one)) not in wanted
        )
        return next(
            path
            for path in paths
            if not (stored := self._at(match, path)) or (not match.record and self._take(match, stored))
        )

    def _at(self, match: Match, path: str) -> Stored | None:
        return self._by_key.get((match.kind, path_key(path)))

    def _take(self, match: Match, stored: Stored) -> bool:
        if stored.subject[0] == match.kind and stored.subject in self.unclaimed:
            match.stored = self.unclaimed.pop(stored.subject)
        return match.stored is not None

    def _pair(self, match: Match, record: Record) -> None:
        del self.gone[record.name]
        match.record, match.stored, match.state = record, self.stored.get(record.subject), "renamed"
