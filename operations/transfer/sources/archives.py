"""Reads uploads and zip archives, and packs files to upload. An archive is checked whole before use."""

import io
import re
import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from base.errors import InvalidArgument, InvalidPath, TooLarge
from base.limits import MAX_IMPORT_BYTES, MAX_IMPORT_FILES, MIB
from operations.transfer.report import ImportReport, printable
from operations.transfer.sources.decoding import check_encoding
from operations.transfer.sources.file_times import dated_entry, time_of_entry
from operations.transfer.sources.files import MANIFEST, ImportSource, SourceFile, select_files, single_source
from operations.transfer.sources.ignoring import IGNORED, is_always_ignored

_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # The second is an archive of nothing.
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CHATS = re.compile(r"(?:[^/]+/)?conversations(?:-\d+)?\.json")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def upload_source(stream: IO[bytes], name: str = "", encoding: str = "") -> ImportSource:
    """List an uploaded file or zip archive. The stream must be seekable, and stay open during the import."""
    check_encoding(encoding)
    if is_archive(stream):
        return archive_source(stream, name, encoding)

    def rewound() -> nullcontext[IO[bytes]]:
        stream.seek(0)
        return nullcontext(stream)

    return single_source(
        SourceFile(_checked_name(name), stream.seek(0, io.SEEK_END), rewound, encoding=encoding)
    )


def is_archive(stream: IO[bytes]) -> bool:
    stream.seek(0)
    return stream.read(4) in _STARTS


def archive_source(stream: IO[bytes], name: str = "", encoding: str = "") -> ImportSource:
    """List a zip archive. If `name` is a file in it, such as a work log with diffs, only that is imported."""
    _refuse_endless_directory(stream)
    files = _without_rest_of_chat_export(archived_files(stream, encoding))
    check_limits(files)
    for file in files:
        # Reading verifies the size that the archive declared, and the checksum.
        with file.open() as content:
            while content.read(MIB):
                pass
    if single := next((file for file in files if file.name == name), None):
        return single_source(single, files)
    report = ImportReport()
    visible = [file for file in files if not any(map(is_always_ignored, file.name.split("/")))]
    report.skip(IGNORED, len(files) - len(visible))
    return select_files(_unwrapped(visible), report)


def archived_files(stream: IO[bytes], encoding: str = "") -> list[SourceFile]:
    with _damage_as_refusal():
        archive = ZipFile(stream)
    files: dict[str, SourceFile] = {}
    for entry in archive.infolist():
        name = _checked_name(_decoded_name(entry))
        if entry.filename.endswith(("/", "\\")):
            continue
        if problem := "occurs twice" if name in files else _problem_with(entry):
            raise InvalidArgument(f"{printable(name)} {problem}. Make an ordinary zip archive of the files.")
        opener = partial(_open_entry, archive, entry)
        files[name] = SourceFile(
            name, entry.file_size, opener, modified=time_of_entry(entry), encoding=encoding
        )
    return list(files.values())


def _without_rest_of_chat_export(files: list[SourceFile]) -> list[SourceFile]:
    """Leave out the pictures and account data beside an export's chats, which may be past the limits."""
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
                entry = dated_entry(_checked_name(file.name), file.modified)
                entry.compress_type = ZIP_DEFLATED
                with file.open() as content, archive.open(entry, "w") as packed:
                    shutil.copyfileobj(content, packed)


def _refuse_endless_directory(stream: IO[bytes]) -> None:
    """Count the entries first, because `ZipFile` loads them all and millions would fill the memory."""
    stream.seek(0)
    entries = sum(chunk.count(_DIRECTORY_ENTRY) for chunk in iter(partial(stream.read, MIB), b""))
    if entries > 2 * MAX_IMPORT_FILES:  # Folders are entries too.
        raise _too_many_files()


def _too_many_files() -> TooLarge:
    return TooLarge(f"An archive or upload may hold {MAX_IMPORT_FILES:,} files. Import it in parts.")


def _decoded_name(entry: ZipInfo) -> str:
    """Read a name as UTF-8 if it can be, since macOS and many zip programs write that without saying so."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _checked_name(name: str) -> str:
    name = name.replace("\\", "/")  # Windows PowerShell separates folders with backslashes.
    segments = [segment for segment in name.split("/") if segment not in ("", ".")]
    if _ABSOLUTE.match(name) or any(segment.strip() == ".." for segment in segments):
        raise InvalidPath(f"{printable(name[:200])} leads outside its folder. Use names like notes/plan.md.")
    return "/".join(segments)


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
