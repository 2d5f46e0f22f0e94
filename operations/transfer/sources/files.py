"""Describes the files of one import, whether they lie on a disk, in an archive or in an upload."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO

from base.errors import InvalidArgument, TooLarge
from base.limits import KIB, MAX_IMPORT_BYTES, MIB
from operations.transfer.report import ImportReport
from operations.transfer.sources.decoding import BOM, UTF8, Decoded, decode, decode_start
from operations.transfer.transcripts.formats import TRANSCRIPT_SUFFIXES, reader_of
from operations.transfer.transcripts.importing import TranscriptFile

MANIFEST = "memory-manifest.jsonl"  # A source that holds this file is a Markdown export.
NOTE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")
DIFF_FOLDER, DIFF_SUFFIX = "diff", ".diff"  # Where a work log keeps each entry's diff.


_START_BYTES = 64 * KIB


@dataclass(frozen=True)
class SourceFile:
    name: str  # From the top of its source, with `/` between folders.
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    fingerprint: tuple[int, ...] = ()  # On a disk, its inode, time and size, by which a change is noticed.
    location: Path | None = None  # On a disk.
    modified: datetime | None = None  # In UTC, to the second. None where it is not known.
    encoding: str = ""  # What `--encoding` named, for a file that is not Unicode.

    @property
    def is_note(self) -> bool:
        return self.name.lower().endswith(NOTE_SUFFIXES)

    @property
    def is_data(self) -> bool:
        return self.name.lower().endswith(DATA_SUFFIXES)

    @property
    def may_be_large(self) -> bool:
        """Whether it is of a kind that is not bound by the limit for an attachment."""
        return self.is_note or self.is_data or self.name.lower().endswith(TRANSCRIPT_SUFFIXES)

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

    def decoded(self, limit: int = MAX_IMPORT_BYTES, report: ImportReport | None = None) -> Decoded:
        """Return the text, with any byte order mark, and its encoding. A guess is noted in `report`."""
        decoded = decode(self.read(limit), self.encoding)
        # A form of Unicode is certain, and matters only for a note, which is otherwise kept byte for byte.
        is_guessed = not decoded.encoding.startswith("UTF")
        if report and decoded.encoding not in (UTF8, self.encoding) and (is_guessed or not self.is_data):
            advice = " If that is wrong, name another with --encoding." if is_guessed else ""
            report.warn(
                self.name or "The file",
                f"It was read as {decoded.encoding}, and will be exported as UTF-8.{advice}",
            )
        return decoded

    def text(self, limit: int = MAX_IMPORT_BYTES) -> str:
        """Return the file's text, in whatever encoding it was saved, without a byte order mark."""
        return self.decoded(limit).text.removeprefix(BOM)

    def start(self) -> str:
        """Return the first 64 KiB as text, by which the file's format is told."""
        with self.open() as stream:
            return decode_start(stream.read(_START_BYTES), self.encoding)

    def as_transcript(self) -> TranscriptFile | None:
        """Return the file as an agent's transcript or a chat export, or None if it is neither."""
        with self.open() as stream:
            reader = reader_of(stream)
        return TranscriptFile(self.name, self.size, reader, self.open, self.location) if reader else None


@dataclass(frozen=True)
class ImportSource:
    files: dict[str, SourceFile]  # By name, sorted.
    single: SourceFile | None = None  # The file that was named, where it was not a folder or an archive.
    report: ImportReport = field(
        default_factory=ImportReport
    )  # What was skipped or refused while listing the files.
    # These are not among `files`, since they are redacted where they lie and never sent as they are.
    transcripts: list[TranscriptFile] = field(default_factory=list)
    attachments: dict[str, SourceFile] = field(default_factory=dict)  # The other files, by name.
    is_sifted: bool = False  # Whether `attachments` holds only those that are to be stored.

    @property
    def is_export(self) -> bool:
        return MANIFEST in self.files and not self.single

    @property
    def notes(self) -> list[SourceFile]:
        return [file for file in self.files.values() if file.is_note]

    def beside(self, file: SourceFile, name: str) -> SourceFile | None:
        """Find the file at `name`, such as `diff/7.diff`, relative to the folder of `file`."""
        folder, slash, _ = file.name.rpartition("/")
        return self.files.get(folder + slash + name)


def single_source(single: SourceFile, beside: Iterable[SourceFile] = ()) -> ImportSource:
    """Make the source for a file that was named by itself. `beside` holds its diffs or its pictures."""
    if not single.is_note and single.name != MANIFEST and (transcript := single.as_transcript()):
        return ImportSource({}, transcripts=[transcript])
    files, others = {single.name: single}, {}
    for file in beside:
        if file.is_diff and not single.is_note:
            files[file.name] = file
        elif not file.is_note and file.name != single.name:
            others[file.name] = file
    return ImportSource(files, single=single, attachments=others)


def select_files(found: Iterable[SourceFile], report: ImportReport) -> ImportSource:
    """Keep a folder's notes and transcripts. Only one with neither is searched for work logs and graphs."""
    files = sorted(found, key=lambda file: file.name)
    is_export = any(file.name == MANIFEST for file in files)  # A transcript in one is an attachment.
    transcripts = {} if is_export else {one.name: one for one in _transcripts_among(files)}
    holds_notes = is_export or bool(transcripts) or any(file.is_note for file in files)
    kept, others = {}, {}
    for file in (file for file in files if file.name not in transcripts):
        if file.is_note or file.name == MANIFEST or (not holds_notes and (file.is_data or file.is_diff)):
            kept[file.name] = file
        else:
            others[file.name] = file
    return ImportSource(kept, report=report, transcripts=list(transcripts.values()), attachments=others)


def _transcripts_among(files: list[SourceFile]) -> Iterator[TranscriptFile]:
    for file in files:
        if file.name.lower().endswith(TRANSCRIPT_SUFFIXES):
            with suppress(InvalidArgument):  # A file that cannot be read is reported with the other files.
                if transcript := file.as_transcript():
                    yield transcript


@contextmanager
def unreadable_as_refusal(subject: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidArgument(f"{subject} cannot be read: {error.strerror or error}.") from None
