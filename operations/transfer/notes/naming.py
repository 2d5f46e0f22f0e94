"""Decides the path of the document that each imported file becomes."""

from collections.abc import Iterable
from unicodedata import normalize

from base.paths import clean_path, drop_extension, join, path_key
from operations.transfer.report import ImportReport
from operations.transfer.sources.files import NOTE_SUFFIXES, SourceFile


def place_notes(
    files: Iterable[SourceFile], folder: str, report: ImportReport, *, taken: Iterable[str] = ()
) -> dict[str, SourceFile]:
    """Give each file a path whose key is not in `taken`. If two would share one, the later gets a number."""
    keys = set(taken)
    placed: dict[str, SourceFile] = {}
    colliding: list[tuple[str, SourceFile]] = []
    for file in files:
        with report.attempt(file.name):
            path = clean_path(join(folder, without_suffix(file.name)))
            if (key := path_key(path)) in keys:
                colliding.append((path, file))
            else:
                keys.add(key)
                placed[path] = file
    # Numbers are given last, so that a file that is really named `a (2)` keeps its own name.
    last_numbers: dict[str, int] = {}
    for path, file in colliding:
        number = last_numbers.get(path_key(path), 1) + 1
        while path_key(numbered := f"{drop_extension(path)} ({number})") in keys:
            number += 1
        last_numbers[path_key(path)] = number
        keys.add(path_key(numbered))
        with report.attempt(file.name):
            placed[clean_path(numbered)] = file
            report.warn(file.name, f"Another file is {path} too, so this one is {numbered}.")
    return placed


def by_file_name(files: Iterable[SourceFile]) -> dict[str, SourceFile]:
    return {file.name: file for file in files}


def claim_file(unclaimed: dict[str, SourceFile], name: str) -> SourceFile | None:
    """Take out the file that a manifest names. macOS and git may have respelled its accents on the way."""
    spellings = (name, normalize("NFC", name), normalize("NFD", name))
    return next((unclaimed.pop(spelling) for spelling in spellings if spelling in unclaimed), None)


def without_suffix(name: str) -> str:
    stem = name.rpartition(".")[0] if name.lower().endswith(NOTE_SUFFIXES) else name
    # The path /a.md is the same as /a, so the file a.md.md needs its whole name to stay itself.
    return stem if drop_extension(stem) == stem else f"{stem}.md"
