"""MEMORY_KNOWLEDGE_DIR. Only files that changed on the disk are taken again, so edits made in Memory stay."""

import hashlib
from copy import deepcopy
from pathlib import Path

from base.database_errors import database_errors
from base.paths import path_key
from documents.models import KnowledgeFile
from operations.transfer.job import Job, turns
from operations.transfer.notes.importing import Note, read_notes, save_notes
from operations.transfer.notes.naming import place_notes
from operations.transfer.report import Report
from operations.transfer.sources.disk import disk_source
from spaces.access import server_access
from spaces.locking import writing
from spaces.models import Space

KNOWLEDGE = "/knowledge"


def import_knowledge(space: Space, folder: Path) -> Report:
    with database_errors(), disk_source(folder) as source:
        job = Job(server_access(space, job="knowledge"), source, KNOWLEDGE, deepcopy(source.report))
        taken = dict(KnowledgeFile.objects.filter(space=space).values_list("key", "digest"))
        notes = read_notes(job, place_notes(source.notes, KNOWLEDGE, job.report))
        changed = (note for note in notes if taken.get(path_key(note.path)) != _digest(note))
        for turn in turns(changed, lambda note: len(note.content)):
            with writing(space):
                _take(job, turn)
    return job.report


def _take(job: Job, notes: list[Note]) -> None:
    space = job.access.space
    rows = [KnowledgeFile(space=space, key=path_key(note.path), digest=_digest(note)) for note in notes]
    save_notes(job, notes)
    KnowledgeFile.objects.filter(space=space, key__in=[row.key for row in rows]).delete()
    KnowledgeFile.objects.bulk_create(rows)


def _digest(note: Note) -> str:
    """Not the file's time: a checkout or a new container renews that without changing a word."""
    return hashlib.sha256(note.content.encode()).hexdigest()
