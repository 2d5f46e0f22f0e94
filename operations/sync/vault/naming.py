"""Turns the names of a synced folder's files into paths, and paths into the names of files."""

from collections.abc import Collection, Container, Iterator
from functools import cached_property
from posixpath import dirname, splitext

from django.utils import timezone

from attachments.saving import clean_attachment_path
from base.paths import clean_path, conflict_path, folder_of, join, name_of, path_key
from base.text import numbered_names
from documents.writing import numbered_paths
from operations.sync.vault.records import Stored
from operations.sync.vault.steps import Kind
from operations.transfer.exports.file_names import FileNames
from operations.transfer.notes.naming import without_suffix
from operations.transfer.sources.files import NOTE_SUFFIXES


class Naming:
    def __init__(self, folder: str, stored: Collection[Stored]) -> None:
        self._folder, self._stored = folder, stored

    def path_of(self, file: str) -> str:
        """Give the path that a new file takes, or raise InvalidPath."""
        escaped = self._folders.get(dirname(file)) if "%" in dirname(file) else None
        path = join(escaped or join(self._folder, dirname(file)), name_of(file))
        return clean_path(without_suffix(path)) if kind_of(file) == "note" else clean_attachment_path(path)

    def name_for(self, stored: Stored, names: FileNames | None = None) -> str:
        """Give the name of a document's or an attachment's file, apart from the `names` that are taken."""
        relative = "/".join(stored.path.split("/")[self._folder.rstrip("/").count("/") + 1 :])
        return (names or FileNames()).name_for(f"/{relative}", is_note=stored.subject[0] == "note")

    def conflict_name(self, file: str, files: Container[str]) -> str:
        """Name the file that gives way in a conflict. It stays in its folder, and keeps its ending."""
        ending = splitext(file)[1]
        stem = conflict_path(file, timezone.now(), ending).removesuffix(ending)
        keys = {one.key for one in self._stored}
        names = (one + ending for one in numbered_names(stem))
        return next(
            one for one in names if one not in files and path_key(join(self._folder, one)) not in keys
        )

    @cached_property
    def _folders(self) -> dict[str, str]:
        """Memory's folders by their names on the disk, in which some characters are escaped."""
        one_in_each = {folder_of(one.path): one for one in self._stored}
        return {dirname(self.name_for(one)): folder for folder, one in one_in_each.items()}


def kind_of(file: str) -> Kind:
    return "note" if file.lower().endswith(NOTE_SUFFIXES) else "attachment"


def other_paths(path: str, kind: Kind) -> Iterator[str]:
    """Yield `plan (2)`, `plan (3)` and so on, for a file whose path another file has."""
    stem, ending = splitext(path)
    return numbered_paths(path) if kind == "note" else (name + ending for name in numbered_names(stem))
