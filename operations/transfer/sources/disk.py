"""Lists a file or folder on this machine for import. Only commands and the server's own start use it."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from base.errors import InvalidArgument
from base.paths import fold, name_of
from operations.transfer.report import ImportReport
from operations.transfer.sources.archives import archive_source, is_archive
from operations.transfer.sources.decoding import check_encoding
from operations.transfer.sources.file_times import known_time
from operations.transfer.sources.files import (
    DIFF_FOLDER,
    ImportSource,
    SourceFile,
    select_files,
    single_source,
    unreadable_as_refusal,
)
from operations.transfer.sources.ignoring import (
    IGNORED,
    Rules,
    is_always_ignored,
    is_ignored,
    parse_patterns,
    read_ignore_files,
)
from operations.transfer.sources.references import references_in


@contextmanager
def disk_source(path: Path, ignore: Sequence[str] = (), encoding: str = "") -> Iterator[ImportSource]:
    check_encoding(encoding)
    with unreadable_as_refusal(path):
        status = path.stat()
        stream = path.open("rb") if stat.S_ISREG(status.st_mode) else None
    if stream:
        with stream:
            yield (
                archive_source(stream, encoding=encoding)
                if is_archive(stream)
                else _file_source(path, status, ignore, encoding)
            )
    elif stat.S_ISDIR(status.st_mode):
        report = ImportReport()
        yield select_files(walk_folder(path, ignore, report, encoding=encoding), report)
    else:
        raise InvalidArgument(f"{path} is neither a file nor a folder. Save it as a file first.")


def _file_source(path: Path, status: os.stat_result, ignore: Sequence[str], encoding: str) -> ImportSource:
    single = disk_file(path.name, str(path.absolute()), status, encoding)
    if single.is_note:
        try:
            return single_source(single, _files_near(path, references_in(single), ignore))
        except InvalidArgument as refusal:
            (source := single_source(single)).report.warn(
                path.name, f"No attachment came along. {refusal.message}"
            )
            return source
    diffs = path.parent / DIFF_FOLDER
    if not diffs.is_dir() or diffs.is_symlink():
        return single_source(single)
    found = walk_folder(diffs, (), ImportReport(), encoding=encoding, prefix=f"{DIFF_FOLDER}/")
    return single_source(single, (file for file in found if file.is_diff))


def _files_near(note: Path, references: list[str], ignore: Sequence[str]) -> list[SourceFile]:
    """List what a note by itself may refer to. It may lie in a home folder, so not all of that is walked."""
    named = {fold(folder) for reference in references for folder in reference.split("/")[:-1]}

    def is_near(folder: str) -> bool:
        return "/" not in folder or fold(name_of(folder)) in named

    return list(walk_folder(note.parent, ignore, ImportReport(), enters=is_near)) if references else []


def walk_folder(
    root: Path,
    ignore: Sequence[str],
    report: ImportReport,
    *,
    encoding: str = "",
    prefix: str = "",
    enters: Callable[[str], bool] = lambda folder: True,
) -> Iterator[SourceFile]:
    """Yield every file below a folder that is not hidden or ignored, without opening any.

    `ignore` holds the patterns of `--ignore`. The report counts what is left out as skipped, and a file or
    subfolder that cannot be read as refused. If `root` itself cannot be read, that is raised.
    """
    top, given = root.resolve(), parse_patterns(ignore, "--ignore")
    pending: list[tuple[list[os.DirEntry[str]], str, Rules]] = [(_entries(top), prefix, [])]
    while pending:
        entries, prefix, rules = pending.pop()
        rules = [*rules, *((prefix, patterns) for patterns in read_ignore_files(entries))]
        for entry in entries:
            name = prefix + entry.name
            with report.attempt(name), unreadable_as_refusal("It"):
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_always_ignored(entry.name) or is_ignored([*rules, ("", given)], name + "/" * is_folder):
                    report.skip(IGNORED)
                elif is_folder:
                    pending.append((_entries(entry.path) if enters(name) else [], f"{name}/", rules))
                elif _is_file_inside(entry, top):
                    yield disk_file(name, entry.path, entry.stat(), encoding)
                else:
                    report.skip("linked from elsewhere or not a file")


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    with unreadable_as_refusal(folder), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)


def _is_file_inside(entry: os.DirEntry[str], top: Path) -> bool:
    if not entry.is_symlink():
        return entry.is_file()
    target = Path(os.path.realpath(entry.path))
    return target.is_relative_to(top) and target.is_file()


def is_absent(location: Path) -> bool:
    """Unlike `Path.exists`, this does not take a file that cannot be reached for a missing one."""
    try:
        location.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def disk_file(name: str, location: str, status: os.stat_result, encoding: str = "") -> SourceFile:
    fingerprint = (status.st_ino, status.st_mtime_ns, status.st_size)
    path, modified = Path(location), known_time(status.st_mtime)
    return SourceFile(name, status.st_size, lambda: path.open("rb"), fingerprint, path, modified, encoding)
