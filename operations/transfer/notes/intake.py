"""Takes the texts of files into their documents, and keeps what was done in Memory meanwhile.

An import, the knowledge folder and `memory sync` all save notes here. The caller holds `writing(space)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import Literal, NamedTuple

from django.utils import timezone

from base.limits import MAX_DOCUMENT_BYTES
from base.paths import conflict_path, path_key
from documents.history.merging import merge_text
from documents.lookup import find_document, find_documents
from documents.markdown.front_matter import TEMPLATE_WARNING
from documents.models import Action, Document, SeenFile
from documents.saving import PlannedVersion, Saved, save_change, save_changes
from documents.writing import is_blank, numbered_paths, plan_write
from operations.transfer.notes.bases import (
    Base,
    as_imported,
    last_import,
    moved_since_import,
    version_holding,
)
from operations.transfer.notes.dates import dates_of
from operations.transfer.report import ImportReport
from operations.transfer.tracking.stored import StoredTracker
from spaces.access import Access

Outcome = Literal[
    "saved",  # The document has the file's text.
    "left",  # The file brings no edit, so the document stays as it is in Memory.
    "merged",
    "conflict",  # The document keeps its text, and the file's is stored beside it.
]

_REVIVED = (
    "Deleted in Memory after it was imported, and restored because the file is still here. Delete the file "
    "if the note should stay in the trash."
)
_SHARED = (TEMPLATE_WARNING, _REVIVED)  # Warnings that many files may have, and that take one line.


class Note(NamedTuple):
    """The text of one file."""

    name: str  # As the tracker knows the file.
    fingerprint: str
    path: str  # Where it goes, unless the tracker knows its document.
    content: str
    file: str  # As its owner knows it.
    modified: datetime | None = None
    base: Base | None = None  # What it was edited from, where that is known without the tracker.
    document: int | None = None  # The id of its document, likewise.


class Taken(NamedTuple):
    note: Note
    outcome: Outcome
    action: Action
    path: str
    warnings: list[str]

    def warn_in(self, report: ImportReport) -> None:
        for warning in self.warnings:
            (report.warn_once if warning in _SHARED else report.warn)(self.note.file, warning)


@dataclass
class _Meeting:
    """A file and its document, with what is decided for the two."""

    note: Note
    document: Document | None
    seen: SeenFile | None  # The tracker's record of the file, if it is about this document.
    outcome: Outcome = "saved"
    content: str | None = None  # What the document is to hold. None leaves it alone, even in the trash.
    base: Base | None = None  # For the next merge, unless that is the version which is saved now.
    saved: Saved | None = None
    warning: str = ""


@dataclass(frozen=True)
class Intake:
    access: Access
    tracker: StoredTracker
    source: str
    overwrite: bool = False  # Whether the files win.
    two_way: bool = False  # In a sync, a file that was never seen does not replace the document at its path.

    def take(self, notes: Sequence[Note]) -> list[Taken]:
        meetings, later, claimed = [], [], set()
        for meeting in self._meetings(notes):
            # A document that was moved to another file's path belongs to two files, and takes them in turn.
            if meeting.document and meeting.document.pk in claimed:
                later.append(meeting.note)
            else:
                claimed.add(meeting.document and meeting.document.pk)
                meetings.append(self._decide(meeting))
        planned = [(one, self._plan(one, one.content)) for one in meetings if one.content is not None]
        results = save_changes(self.access, [plan for _, plan in planned])
        for (meeting, _), saved in zip(planned, results, strict=True):
            meeting.saved, meeting.document = saved, saved.document
        self.tracker.remember(*filter(None, map(self._record, meetings)))
        return [*map(self._finish, meetings), *(self.take(later) if later else [])]

    def _meetings(self, notes: Sequence[Note]) -> list[_Meeting]:
        """Find each file's document wherever it is now, or else the one at the file's path."""
        records = [self.tracker.seen.get(note.name) for note in notes]
        ids = [one.document_id if one else note.document for note, one in zip(notes, records, strict=True)]
        known = self.access.query(Document).in_bulk(list(filter(None, ids)))
        known = {pk: document for pk, document in known.items() if self.access.may_write_at(document.path)}
        others = [note.path for note, pk in zip(notes, ids, strict=True) if pk not in known]
        at_paths = find_documents(self.access, others)
        if not self.two_way:
            at_paths = moved_since_import(self.access, others) | at_paths
        return [
            _Meeting(note, known[pk], seen)
            if pk in known
            else _Meeting(note, at_paths.get(path_key(note.path)), None)
            for note, seen, pk in zip(notes, records, ids, strict=True)
        ]

    def _decide(self, meeting: _Meeting) -> _Meeting:
        note, document, seen = meeting.note, meeting.document, meeting.seen
        as_it_is = replace(meeting, content=note.content)
        if self.overwrite or (document and not document.trashed and document.content == note.content):
            return as_it_is
        if not self.tracker.has_changed(note.name, note.fingerprint):
            return replace(meeting, outcome="left")
        if document is None:
            return as_it_is
        if seen:
            return _merge(meeting, document, Base(seen.version, seen.text), after=seen.version)
        if not self.two_way:
            base = note.base or last_import(document)
            return _merge(meeting, document, base, after=0) if base else as_it_is
        imported = as_imported(document, note.content)
        if document.trashed:  # The file may have been put back from a trash, or its import undone.
            return replace(as_it_is, warning=_REVIVED if imported else "")
        if imported:
            return replace(meeting, outcome="left", base=imported)
        return _merge(meeting, document, last_import(document, before=note.modified) or Base(), after=0)

    def _plan(self, meeting: _Meeting, content: str) -> PlannedVersion:
        note, document = meeting.note, meeting.document
        is_same = document and (meeting.seen or document.content == content)
        returning = document if document and document.trashed and is_same else None
        path, given = (returning.path, returning.given) if returning else (note.path, None)
        planned = plan_write(document, path=path, content=content, given=given, source=self.source)
        if meeting.outcome != "saved" or (document and document.content == content):
            return planned
        return replace(planned, dates=dates_of(content, note.modified, document))

    def _record(self, meeting: _Meeting) -> SeenFile | None:
        """Make the tracker's new record of a file, or None if the old one still holds."""
        note, document, seen = meeting.note, meeting.document, meeting.seen
        if document is None or (meeting.outcome == "left" and meeting.base is None):
            return None
        base = meeting.base or Base(document.version, note.content if meeting.outcome == "merged" else "")
        if seen and (seen.fingerprint, seen.version) == (note.fingerprint, base.version):
            return None
        record = SeenFile(name=note.name, fingerprint=note.fingerprint, document_id=document.pk)
        record.version, record.text = base
        if self.two_way:
            # The path that the file's name stands for. If the document has another, the file is to follow.
            named = document.path if document.key == path_key(note.path) else note.path
            record.file, record.path = note.file, seen.path if seen else named
        return record

    def _finish(self, meeting: _Meeting) -> Taken:
        note, saved = meeting.note, meeting.saved
        path = meeting.document.path if meeting.document else note.path
        if meeting.outcome != "conflict":
            action, warnings = (saved.action, saved.warnings) if saved else (Action.UNCHANGED, [])
            return Taken(note, meeting.outcome, action, path, [*warnings, *filter(None, [meeting.warning])])
        wanted = conflict_path(path, timezone.now())
        beside = next(
            one for one in chain([wanted], numbered_paths(wanted)) if not find_document(self.access, one)
        )
        copy = save_change(
            self.access, plan_write(None, path=beside, content=note.content, source=self.source)
        )
        warning = (
            f"The same lines differ in Memory. {path} keeps Memory's text, and the file's is in {beside}."
        )
        return Taken(note, "conflict", Action.CREATED, path, [warning, *copy.warnings])


def _merge(meeting: _Meeting, document: Document, base: Base, *, after: int) -> _Meeting:
    """Join the edits of both sides. An edit wins over a deletion, so a document in the trash comes back."""
    content = meeting.note.content
    if version := version_holding(document, content, after=after):
        return replace(meeting, outcome="left", base=Base(version))
    common = base.text_in(document)
    merged = None if common is None else merge_text(common, document.content, content)
    if merged is None or is_blank(merged) or len(merged.encode()) > MAX_DOCUMENT_BYTES:
        # The file keeps its old base, since none of its edits were taken.
        return replace(meeting, outcome="conflict", content=document.content, base=base)
    return replace(meeting, outcome="saved" if merged == content else "merged", content=merged)
