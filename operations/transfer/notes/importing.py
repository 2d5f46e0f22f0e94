"""Reads Markdown files and saves them as documents."""

from collections.abc import Iterable, Iterator, Mapping

from base.limits import MAX_DOCUMENT_BYTES
from base.paths import path_key
from documents.saving import check_size
from documents.writing import is_blank
from operations.transfer.job import ImportJob, small_batches
from operations.transfer.notes.bases import WRITE_SOURCE, Base
from operations.transfer.notes.intake import Intake, Note
from operations.transfer.sources.decoding import BOM
from operations.transfer.sources.files import SourceFile
from operations.transfer.tracking.stored import IMPORTED, StoredTracker
from operations.transfer.tracking.tracker import digest_of
from spaces.locking import writing

_LEFT = (
    "Changed or deleted in Memory, and not on disk, so Memory's state stays. --overwrite makes the files win."
)


def import_notes(
    job: ImportJob, placed: Mapping[str, SourceFile], bases: Mapping[str, Base] | None = None
) -> None:
    """Import files by the paths that they go to. `bases` has the texts that some were edited from."""
    save_notes(job, (note._replace(base=(bases or {}).get(note.path)) for note in read_notes(job, placed)))


def read_notes(job: ImportJob, placed: Mapping[str, SourceFile]) -> Iterator[Note]:
    """Yield the notes that can be saved. The report counts those that are blank or refused."""
    for path, file in placed.items():
        with job.report.attempt(file.name):
            job.access.require_write(path)
            content = file.decoded(MAX_DOCUMENT_BYTES, job.report).text
            check_size(content, path=path)
            if "\n" not in content and content.removeprefix(BOM).startswith("---\r"):
                job.report.warn(file.name, "Its front matter was not read, as its lines end in CR. Use LF.")
            if is_blank(content):
                job.report.skip("blank")
            else:
                yield Note(
                    path_key(path), digest_of(content.encode()), path, content, file.name, file.modified
                )


def save_notes(job: ImportJob, notes: Iterable[Note], origin: str = IMPORTED) -> None:
    """Save notes as documents, a few in each transaction, and count them."""
    for batch in small_batches(notes, lambda note: len(note.content)):
        with writing(job.access.space):
            tracker = StoredTracker(job.access, origin, [note.name for note in batch])
            for taken in Intake(job.access, tracker, WRITE_SOURCE, overwrite=job.overwrite).take(batch):
                job.report.count(taken.action)
                if taken.outcome == "left":
                    job.report.warn_once(taken.note.file, _LEFT)
                taken.warn_in(job.report)
