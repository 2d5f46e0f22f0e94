"""Reads uploads and zip archives, and packs files to upload. An archive is checked whole before use."""

import io
import re
import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from base.errors import InvalidArgument, InvalidPath, TooLarge
from base.limits import MAX_ATTACHMENT_BYTES, MAX_IMPORT_BYTES, MAX_IMPORT_FILES, MIB
from operations.transfer.report import ImportReport, printable
from operations.transfer.sources.decoding import check_encoding
from operations.transfer.sources.entry_names import checked_name, entry_names
from operations.transfer.sources.file_times import dated_entry, time_of_entry
from operations.transfer.sources.files import MANIFEST, ImportSource, SourceFile, select_files, single_source
from operations.transfer.sources.ignoring import IGNORED, is_always_ignored

_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # The second is an archive of nothing.
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED = 0x1
_OFFICE_PARTS = ("[Content_Types].xml", "META-INF/manifest.xml")  # Its files are zip archives too.
_CHATS = re.compile(r"(?:[^/]+/)?conversations(?:-\d+)?\.json")


def upload_source(stream: IO[bytes], name: str = "", encoding: str = "") -> ImportSource:
    """List an uploaded file or zip archive. The stream must be seekable, and stay open during the import."""
    check_encoding(encoding)
    if is_archive(stream):
        return archive_source(stream, name, encoding)

    def rewound() -> nullcontext[IO[bytes]]:
        stream.seek(0)
        return nullcontext(stream)

    return single_source(
        SourceFile(checked_name(name), stream.seek(0, io.SEEK_END), rewound, encoding=encoding)
    )


def is_archive(stream: IO[bytes]) -> bool:
    stream.seek(0)
    return stream.read(4) in _STARTS


def archive_source(stream: IO[bytes], name: str = "", encoding: str = "") -> ImportSource:
    """List a zip archive. If `name` is a file in it, such as a work log with diffs, only that is imported."""
    report = ImportReport()
    _refuse_endless_directory(_count_entries(stream))
    files = archived_files(stream, encoding, report)
    if any(file.name in _OFFICE_PARTS for file in files) and not any(file.is_note for file in files):
        raise InvalidArgument("This is an office document. Save a table as CSV, or a text as Markdown.")
    if (parts := _visible(files)) and all(map(_is_zip, parts)):
        files = _files_of_parts(parts, encoding, report)
    files = _without_rest_of_chat_export(files)
    # A film among notes is never unpacked, so it costs only itself.
    _verify([f for f in files if f.size <= MAX_ATTACHMENT_BYTES or f.may_be_large or f.name == name])
    if single := next((file for file in files if file.name == name), None):
        return single_source(single, _visible(files))
    visible = _visible(files)
    report.skip(IGNORED, len(files) - len(visible))
    return select_files(_unwrapped(visible), report)


def attachments_source(stream: IO[bytes]) -> ImportSource:
    """List a zip archive whose files all become attachments, since their notes came in an earlier upload."""
    _refuse_endless_directory(_count_entries(stream))
    _verify(files := _visible(archived_files(stream)))
    return ImportSource({}, attachments={file.name: file for file in files}, is_sifted=True)


def _verify(files: list[SourceFile]) -> None:
    check_limits(files)
    for file in files:
        # Reading verifies the size that the archive declared, and the checksum.
        with file.open() as content:
            while content.read(MIB):
                pass


def archived_files(
    stream: IO[bytes], encoding: str = "", report: ImportReport | None = None
) -> list[SourceFile]:
    with _damage_as_refusal():
        archive = ZipFile(stream)
    entries = archive.infolist()
    files: dict[str, SourceFile] = {}
    for entry, written in zip(entries, entry_names(entries, encoding, report or ImportReport()), strict=True):
        name = checked_name(written)
        if written.endswith(("/", "\\")):
            continue
        if problem := "occurs twice" if name in files else _problem_with(entry):
            raise InvalidArgument(f"{printable(name)} {problem}. Make an ordinary zip archive of the files.")
        opener = partial(_open_entry, archive, entry)
        files[name] = SourceFile(
            name, entry.file_size, opener, modified=time_of_entry(entry), encoding=encoding
        )
    return list(files.values())


def _visible(files: list[SourceFile]) -> list[SourceFile]:
    return [file for file in files if not any(map(is_always_ignored, file.name.split("/")))]


def _is_zip(file: SourceFile) -> bool:
    return file.name.lower().endswith(".zip")


def _files_of_parts(parts: list[SourceFile], encoding: str, report: ImportReport) -> list[SourceFile]:
    """List the archives inside an archive as one, as Notion splits an export. It goes no deeper than that."""
    check_limits(parts)
    files: dict[str, SourceFile] = {}
    entries = 0
    for part in parts:
        stream = io.BytesIO(part.read())  # Seeking inside a compressed entry would unpack it again each time.
        _refuse_endless_directory(entries := entries + _count_entries(stream))
        try:
            listed = archived_files(stream, encoding, report)
        except InvalidArgument as refusal:
            raise InvalidArgument(f"{printable(part.name)}: {refusal.message}") from None
        # Parts of one export share their folders. Archives that have a file's name in common are kept apart.
        folder = f"{part.name[:-4]}/" if any(file.name in files for file in _visible(listed)) else ""
        for file in listed:
            if (name := checked_name(folder + file.name)) in files and _visible([file]):
                raise InvalidArgument(f"{printable(name)} occurs twice. Import each archive by itself.")
            files[name] = replace(file, name=name)
    return list(files.values())


def _without_rest_of_chat_export(files: list[SourceFile]) -> list[SourceFile]:
    """Leave out the pictures and account data beside an export's chats, which may be past the limits."""
    if any(file.name == MANIFEST for file in _unwrapped(_visible(files))):
        return files  # In Memory's own export, chats are attachments.
    chats = [file for file in files if _CHATS.fullmatch(file.name) and file.as_transcript()]
    return [*chats, *(file for file in files if file.is_note or ".jsonl" in file.name)] if chats else files


def check_limits(files: list[SourceFile]) -> None:
    if len(files) > MAX_IMPORT_FILES:
        raise _too_many_files()
    if (size := sum(file.size for file in files)) > MAX_IMPORT_BYTES:
        raise TooLarge(
            f"An archive or upload may unpack to {MAX_IMPORT_BYTES // MIB} MiB, and this one takes "
            f"{size // MIB:,} MiB. Import it in parts, or as a folder on the server's machine."
        )


def new_archive(stream: IO[bytes]) -> ZipFile:
    return ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1)


def pack(files: Iterable[SourceFile], stream: IO[bytes], report: ImportReport) -> None:
    """Write files into a zip archive. One that it cannot carry is refused alone, and the rest go in."""
    with new_archive(stream) as archive:
        for file in files:
            with report.attempt(file.name):
                if re.search(r"[\\\ud800-\udfff]", file.name):
                    raise InvalidPath("Its name holds a backslash, or is not UTF-8. Rename it.")
                entry = dated_entry(checked_name(file.name), file.modified)
                entry.compress_type = ZIP_DEFLATED
                with file.open() as content, archive.open(entry, "w") as packed:
                    shutil.copyfileobj(content, packed)


def _count_entries(stream: IO[bytes]) -> int:
    """Count the entries first, because `ZipFile` loads them all and millions would fill the memory."""
    stream.seek(0)
    return sum(chunk.count(_DIRECTORY_ENTRY) for chunk in iter(partial(stream.read, MIB), b""))


def _refuse_endless_directory(entries: int) -> None:
    if entries > 2 * MAX_IMPORT_FILES:  # Folders are entries too.
        raise _too_many_files()


def _too_many_files() -> TooLarge:
    return TooLarge(f"An archive or upload may hold {MAX_IMPORT_FILES:,} files. Import it in parts.")


def _problem_with(entry: ZipInfo) -> str | None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "is a link"
    if entry.flag_bits & _ENCRYPTED:
        return "is encrypted"
    # Python unpacks the other methods without a bound on the memory that it takes.
    return None if entry.compress_type in (ZIP_STORED, ZIP_DEFLATED) else "is not compressed with Deflate"


@contextmanager
def _open_entry(archive: ZipFile, entry: ZipInfo) -> Iterator[IO[bytes]]:
    with _damage_as_refusal(), archive.open(entry) as content:
        yield content


@contextmanager
def _damage_as_refusal() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, NotImplementedError, OverflowError, ValueError, zlib.error) as error:
        cause = printable(str(error)[:200]) or "it ends too early"
        raise InvalidArgument(f"The zip archive is damaged ({cause}). Make it again.") from None


def _unwrapped(files: list[SourceFile]) -> list[SourceFile]:
    """Remove the folder's name that zipping an exported folder puts in front of every name."""
    top = files[0].name.partition("/")[0] + "/" if files else ""
    names = [file.name for file in files]
    if top + MANIFEST not in names or not all(name.startswith(top) for name in names):
        return files
    return [replace(file, name=file.name.removeprefix(top)) for file in files]
