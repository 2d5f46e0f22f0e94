"""Imports MEMORY_KNOWLEDGE_DIR. Only files that changed on disk are read again, so edits in Memory stay."""

from copy import deepcopy
from pathlib import Path

from base.database_errors import database_errors
from base.paths import path_key
from documents.models import SeenFile
from operations.sync.stored_tracking import StoredTracker
from operations.sync.tracking import digest_of
from operations.transfer.job import ImportJob, small_batches
from operations.transfer.notes.importing import NoteFile, read_notes, save_notes
from operations.transfer.notes.naming import place_notes
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_source
from spaces.access import server_access
from spaces.locking import writing
from spaces.models import Space

KNOWLEDGE = "/knowledge"


def import_knowledge(space: Space, folder: Path) -> ImportReport:
    with database_errors(), disk_source(folder) as source:
        job = ImportJob(server_access(space, job="knowledge"), source, KNOWLEDGE, deepcopy(source.report))
        tracker = StoredTracker(job.access, "knowledge")
        notes = read_notes(job, place_notes(source.notes, KNOWLEDGE, job.report))
        changed = (note for note in notes if tracker.has_changed(path_key(note.path), _digest(note)))
        for batch in small_batches(changed, lambda note: len(note.content)):
            with writing(space):
                save_notes(job, batch)
                tracker.remember(
                    *(SeenFile(name=path_key(note.path), fingerprint=_digest(note)) for note in batch)
                )
    return job.report


def _digest(note: NoteFile) -> str:
    return digest_of(note.content.encode())
