"""Which files and folders an import skips: hidden ones, a few by name, and what ignore files match."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from base.errors import InvalidArgument
from operations.transfer.sources.decoding import decode_start
from operations.transfer.sources.files import unreadable_as_refusal

IGNORED = "hidden or ignored"
_NEVER_NOTES = ("node_modules", "__MACOSX")
IGNORE_FILES = (".gitignore", ".memoryignore")

# Each set of patterns with the folder that it applies to. A later one overrules an earlier one.
Rules = list[tuple[str, GitIgnoreSpec]]


class IgnoreRules:
    """Answers for single names what a walk through the folder would. They need not exist."""

    def __init__(self, root: Path, ignore: Sequence[str]) -> None:
        self._root, self._given = root, parse_patterns(ignore, "--ignore")
        self._by_folder: dict[str, Rules] = {}

    def leave_out(self, name: str) -> bool:
        folder, rules = "", []
        for segment in name.split("/"):
            rules += self._rules_in(folder)
            folder += f"{segment}/"
            reached = name if folder == f"{name}/" else folder
            if is_always_ignored(segment) or is_ignored([*rules, ("", self._given)], reached):
                return True
        return False

    def _rules_in(self, folder: str) -> Rules:
        if folder not in self._by_folder:
            self._by_folder[folder] = []
            with suppress(OSError), os.scandir(self._root / folder) as entries:
                found = read_ignore_files(sorted(entries, key=lambda entry: entry.name))
                self._by_folder[folder] = [(folder, patterns) for patterns in found]
        return self._by_folder[folder]


def is_always_ignored(segment: str) -> bool:
    return segment.startswith(".") or segment in _NEVER_NOTES


def read_ignore_files(entries: list[os.DirEntry[str]]) -> Iterator[GitIgnoreSpec]:
    """Read a folder's ignore files. An unreadable one stops the import, since it may keep notes private."""
    for entry in entries:
        if entry.name in IGNORE_FILES and entry.is_file():
            with unreadable_as_refusal(entry.path):
                lines = decode_start(Path(entry.path).read_bytes()).splitlines()
            yield parse_patterns(lines, entry.path)


def parse_patterns(lines: Sequence[str], origin: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise InvalidArgument(f"{origin} has a pattern that cannot be read: {error}.") from None


def is_ignored(rules: Rules, name: str) -> bool:
    for folder, patterns in reversed(rules):
        if patterns and (verdict := patterns.check_file(name.removeprefix(folder)).include) is not None:
            return verdict
    return False
