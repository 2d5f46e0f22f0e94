"""Imports a Markdown export: its manifest first, then what people have changed in its folder since."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from base.errors import Refusal
from base.paths import path_key
from documents.adoption import History, adopt_documents, find_successors, has_outgrown
from documents.history.reversals import current_revision, differing_fields
from documents.lookup import find_documents
from documents.models import Action, Document
from documents.saving import PlannedVersion, save_changes
from documents.writing import plan_delete
from operations.transfer.exports.attachments import load_attachments
from operations.transfer.exports.histories import read_histories
from operations.transfer.exports.manifest import ATTACHMENTS, DOCUMENTS, ManifestLine, read_manifest
from operations.transfer.exports.parts import PARTS
from operations.transfer.job import OUTSIDE, ImportJob, small_batches
from operations.transfer.notes.attachments import import_attachments
from operations.transfer.notes.bases import WRITE_SOURCE, Base
from operations.transfer.notes.importing import import_notes
from operations.transfer.notes.naming import by_file_name, claim_file, place_notes
from operations.transfer.sources.files import SourceFile
from operations.transfer.sources.references import wanted_attachments
from spaces.locking import writing

# Storing a version costs about as much as indexing this much text.
_VERSION_SIZE = 200


@dataclass(frozen=True)
class _IncomingDocument:
    history: History
    file: (
        SourceFile | None
    )  # None for a document in the trash, and for a note that was removed from the folder.
    edited: bool

    @property
    def key(self) -> str:
        return path_key(self.history.revision.path)


@dataclass
class _Notes:
    """The export's files, as the manifest accounts for them."""

    unclaimed: dict[str, SourceFile]
    edited: dict[str, SourceFile] = field(
        default_factory=dict
    )  # By the path of the document that each changes.
    bases: dict[str, Base] = field(default_factory=dict)  # The exported texts that those were edited from.
    taken: set[str] = field(default_factory=set)  # The keys of documents that have a file.
    seen: set[str] = field(default_factory=set)


def import_export(job: ImportJob, manifest: SourceFile) -> None:
    notes, others = _Notes(by_file_name(job.source.notes)), dict(job.source.attachments)
    with manifest.open() as stream:
        for name, lines in groupby(read_manifest(stream, job.report.refuse), key=lambda line: line.part):
            if name == DOCUMENTS:
                for batch in small_batches(_arrivals(job, lines, notes), _size_of):
                    with writing(job.access.space):
                        _take_in(job, batch, notes)
            elif name == ATTACHMENTS:
                load_attachments(job, lines, others)
            elif name not in PARTS:
                job.report.skip("of a kind that this Memory does not know", sum(1 for _ in lines))
            elif not PARTS[name].is_open_to(job.access):
                job.report.skip(OUTSIDE, sum(1 for _ in lines))
            else:
                PARTS[name].load(job, lines)
    import_notes(job, notes.edited, notes.bases)
    import_notes(job, place_notes(notes.unclaimed.values(), job.folder, job.report, taken=notes.taken))
    added = wanted_attachments(replace(job.source, attachments=others), job.report)
    import_attachments(replace(job, source=replace(job.source, attachments=added)))


def _arrivals(job: ImportJob, lines: Iterator[ManifestLine], notes: _Notes) -> Iterator[_IncomingDocument]:
    for history, name, where in read_histories(job, lines):
        revision = history.revision
        if (key := path_key(revision.path)) in notes.seen:
            job.report.refuse(where, f"{revision.path} is in the manifest twice.")
            continue
        notes.seen.add(key)
        if file := claim_file(notes.unclaimed, name) if name and not revision.trashed else None:
            notes.taken.add(key)
        if job.access.may_write_at(revision.path):
            yield _IncomingDocument(
                history, file, edited=file is not None and not _holds(file, revision.content)
            )
        else:
            job.report.skip(OUTSIDE)


def _holds(file: SourceFile, content: str) -> bool:
    expected = content.encode()
    with suppress(Refusal):  # It counts as edited, and is refused by name when the edit is read.
        return file.size == len(expected) and file.read() == expected
    return False


def _size_of(arrival: _IncomingDocument) -> int:
    return len(arrival.history.revision.content) + _VERSION_SIZE * len(arrival.history.versions)


def _take_in(job: ImportJob, arrivals: list[_IncomingDocument], notes: _Notes) -> None:
    histories = [arrival.history for arrival in arrivals]
    successors = find_successors(job.access, histories)
    occupants = find_documents(job.access, (history.revision.path for history in histories))
    new, changes = [], []
    for arrival in arrivals:
        document = successors.get(arrival.key) or occupants.get(arrival.key)
        if document is None:
            new.append(arrival)
        if arrival.file and arrival.edited:
            exported = arrival.history.revision
            notes.edited[path := document.path if document else exported.path] = arrival.file
            if document and (arrival.key in successors or has_outgrown(document, arrival.history)):
                notes.bases[path] = Base(text=exported.content)
        elif document and (change := _reconcile(job, arrival, document, known=arrival.key in successors)):
            changes.append(change)
    for saved in save_changes(job.access, changes):
        job.report.count(saved.action)
    _adopt(job, new)


def _reconcile(
    job: ImportJob, arrival: _IncomingDocument, document: Document, *, known: bool
) -> PlannedVersion | None:
    """Plan the change to a document that exists. It is never deleted, or taken back to an earlier state."""
    revision = replace(arrival.history.revision, path=document.path)
    if not differing_fields(revision, current_revision(document)):
        job.report.count(Action.UNCHANGED)
    elif known or has_outgrown(document, arrival.history):
        job.report.skip("changed in Memory since the export")
    elif arrival.file is None:
        job.report.skip("deleted in the export, and present here")
    else:
        job.report.warn(
            arrival.file.name, f"{document.path} keeps its own history, with this as a new version."
        )
        return PlannedVersion(
            document, revision, Action.CREATED if document.trashed else Action.UPDATED, WRITE_SOURCE
        )
    return None


def _adopt(job: ImportJob, arrivals: list[_IncomingDocument]) -> None:
    adopt_documents(job.access, [arrival.history for arrival in arrivals])
    job.report.count(Action.CREATED, len(arrivals))
    removed = [each.history.document for each in arrivals if not (each.file or each.history.revision.trashed)]
    for saved in save_changes(job.access, [plan_delete(document) for document in removed]):
        job.report.warn(saved.document.path, "Its file is no longer in the export, so it is in the trash.")
