"""Reads Markdown files and saves them as documents."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from base.limits import MAX_DOCUMENT_BYTES
from base.paths import path_key
from documents.lookup import find_documents
from documents.saving import check_size, save_changes
from documents.writing import is_blank, plan_write
from operations.transfer.job import ImportJob, small_batches
from operations.transfer.sources.decoding import BOM, UTF8, decode
from operations.transfer.sources.files import SourceFile
from spaces.locking import writing

WRITE_SOURCE = "import"


class NoteFile(NamedTuple):
    file: SourceFile
    path: str
    content: str


def import_notes(job: ImportJob, placed: Mapping[str, SourceFile]) -> None:
    for notes in small_batches(read_notes(job, placed), lambda note: len(note.content)):
        with writing(job.access.space):
            save_notes(job, notes)


def read_notes(job: ImportJob, placed: Mapping[str, SourceFile]) -> Iterator[NoteFile]:
    """Yield the notes that can be saved. The report counts those that are blank or refused."""
    for path, file in placed.items():
        with job.report.attempt(file.name):
            job.access.require_write(path)
            content, encoding = decode(file.read(MAX_DOCUMENT_BYTES))
            check_size(content, path=path)
            if encoding != UTF8:
                job.report.warn(file.name, f"It was read as {encoding}, and will be exported as UTF-8.")
            if "\n" not in content and content.removeprefix(BOM).startswith("---\r"):
                job.report.warn(file.name, "Its front matter was not read, as its lines end in CR. Use LF.")
            if is_blank(content):
                job.report.skip("blank")
            else:
                yield NoteFile(file, path, content)


def save_notes(job: ImportJob, notes: list[NoteFile]) -> None:
    """Save notes as documents and count them. The caller holds `writing(job.access.space)`."""
    stored = find_documents(job.access, (note.path for note in notes))
    changes = [
        plan_write(stored.get(path_key(path)), path=path, content=content, source=WRITE_SOURCE)
        for _, path, content in notes
    ]
    for note, saved in zip(notes, save_changes(job.access, changes), strict=True):
        job.report.count(saved.action)
        for warning in saved.warnings:
            job.report.warn(note.file.name, warning)
