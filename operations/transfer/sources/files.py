"""Describes the files of one import, whether they lie on a disk, in an archive or in an upload."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import IO

from base.errors import InvalidArgument, TooLarge
from base.limits import KIB, MAX_IMPORT_BYTES, MIB
from operations.transfer.report import ImportReport
from operations.transfer.sources.decoding import BOM, decode, decode_start

MANIFEST = "memory-manifest.jsonl"  # A source that holds this file is a Markdown export.
NOTE_SUFFIXES = (".md", ".markdown")
DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")
DIFF_FOLDER, DIFF_SUFFIX = "diff", ".diff"  # Where a work log keeps each entry's diff.


_START_BYTES = 64 * KIB


@dataclass(frozen=True)
class SourceFile:
    name: str  # From the top of its source, with `/` between folders.
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    fingerprint: tuple[int, ...] = ()  # On a disk, its inode, time and size, by which a change is noticed.

    @property
    def is_note(self) -> bool:
        return self.name.lower().endswith(NOTE_SUFFIXES)

    @property
    def is_diff(self) -> bool:
        return self.name.endswith(DIFF_SUFFIX) and self.name.split("/")[-2:-1] == [DIFF_FOLDER]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with unreadable_as_refusal("It"), self.opener() as stream:
            yield stream

    def read(self, limit: int = MAX_IMPORT_BYTES) -> bytes:
        if self.size > limit:
            raise TooLarge(f"It takes {self.size:,} bytes, and the limit is {limit // MIB} MiB. Split it.")
        with self.open() as stream:
            return stream.read()

    def text(self, limit: int = MAX_IMPORT_BYTES) -> str:
        """Return the file's text, in whatever encoding it was saved, without a byte order mark."""
        return decode(self.read(limit)).text.removeprefix(BOM)

    def start(self) -> str:
        """Return the first 64 KiB as text, by which the file's format is told."""
        with self.open() as stream:
            return decode_start(stream.read(_START_BYTES))


@dataclass(frozen=True)
class ImportSource:
    files: dict[str, SourceFile]  # By name, sorted.
    single: SourceFile | None = None  # The file that was named, where it was not a folder or an archive.
    report: ImportReport = field(
        default_factory=ImportReport
    )  # What was skipped or refused while listing the files.

    @property
    def notes(self) -> list[SourceFile]:
        return [file for file in self.files.values() if file.is_note]

    def beside(self, file: SourceFile, name: str) -> SourceFile | None:
        """Find the file at `name`, such as `diff/7.diff`, relative to the folder of `file`."""
        folder, slash, _ = file.name.rpartition("/")
        return self.files.get(folder + slash + name)


def select_files(found: Iterable[SourceFile], report: ImportReport) -> ImportSource:
    """Keep a folder's notes. Only a folder without any is searched for work logs and graphs."""
    files = sorted(found, key=lambda file: file.name)
    holds_notes = any(file.is_note or file.name == MANIFEST for file in files)
    kept = {}
    for file in files:
        is_data = file.name.lower().endswith(DATA_SUFFIXES)
        if file.is_note or file.name == MANIFEST or (not holds_notes and (is_data or file.is_diff)):
            kept[file.name] = file
        else:
            report.skip("CSV or JSON among notes (import each by itself)" if is_data else "not Markdown")
    return ImportSource(kept, report=report)


@contextmanager
def unreadable_as_refusal(subject: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidArgument(f"{subject} cannot be read: {error.strerror or error}.") from None
