"""Gives notes and attachments file names that Windows, macOS and Linux all accept and keep apart."""

import re
from collections.abc import Iterator
from itertools import count
from posixpath import splitext

from base.paths import bounded, drop_extension, fold
from operations.transfer.sources.files import MANIFEST, NOTE_SUFFIXES
from operations.transfer.sources.ignoring import is_always_ignored

SEGMENT_BYTES = 255
PATH_BYTES = 768  # macOS allows 1,024, with the export's own folder.
LONG_PATHS = "long-paths"

# What file managers leave in folders.
CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")

_NUMBER_ROOM = len(" (1000000)")
_LONGEST_EXTENSION = 16
_FORBIDDEN = re.compile(r'[<>:"|?*]')
# Windows drops a final dot or space, and nothing but a note may end like one.
_FOLDER_ENDING = re.compile(r"[. ]$|\.(?=md$)", re.IGNORECASE)
_ATTACHMENT_ENDING = re.compile(rf"[. ]$|(?=({'|'.join(map(re.escape, NOTE_SUFFIXES))})$)\.", re.IGNORECASE)
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


class FileNames:
    """Gives each path a name of its own. The manifest keeps the true path."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._files: set[str] = set()

    def name_for(self, path: str, *, is_note: bool = True) -> str:
        """Name the file of a note, which ends in `.md`, or that of an attachment, which keeps its ending."""
        *segments, name = path.split("/")[1:]
        folder = ""
        for segment in segments:
            folder = self._subfolder(folder, _safe(_FOLDER_ENDING.sub(_escape, segment), SEGMENT_BYTES))
        stem, ending = (drop_extension(name), ".md") if is_note else _split_attachment_name(name)
        name = _safe(stem + ending, SEGMENT_BYTES, ending=ending)
        if len((folder + name).encode()) > PATH_BYTES:
            folder = self._subfolder("", LONG_PATHS)
        name = folder + next(one for one in _numbered(name, ending) if self._is_free(folder + one))
        self._files.add(same_name(name))
        return name

    def claim(self, name: str) -> None:
        """Count a file that exists as taken. Later names spell its folders as it does."""
        self._files.add(same_name(name))
        while (name := name.rpartition("/")[0]) and same_name(name) not in self._folders:
            self._folders[same_name(name)] = name

    def _subfolder(self, parent: str, segment: str) -> str:
        """Name a folder. An attachment without an extension may have taken its name."""
        name = next(parent + one for one in _numbered(segment) if same_name(parent + one) not in self._files)
        return self._folders.setdefault(same_name(name), name) + "/"

    def _is_free(self, name: str) -> bool:
        return same_name(name) not in self._files and same_name(name) not in self._folders


def same_name(name: str) -> str:
    """Return a key that is equal for names that some file system takes for one. Windows uses upper case."""
    return fold(name.upper())


def _split_attachment_name(name: str) -> tuple[str, str]:
    name = _FORBIDDEN.sub(_escape, _ATTACHMENT_ENDING.sub(_escape, name))
    stem, ending = splitext(re.sub(r"^.", _escape, name) if name in CLUTTER else name)
    return (stem, ending) if len(ending) <= _LONGEST_EXTENSION else (stem + ending, "")


def _numbered(name: str, ending: str = "") -> Iterator[str]:
    yield name
    stem = _shortened(name.removesuffix(ending), SEGMENT_BYTES - _NUMBER_ROOM - len(ending.encode()))
    yield from (f"{stem} ({number}){ending}" for number in count(2))


def _safe(segment: str, size: int, ending: str = "") -> str:
    segment = _FORBIDDEN.sub(_escape, segment)
    if is_always_ignored(segment) or _DEVICE.match(segment) or same_name(segment) == MANIFEST:
        segment = re.sub(r"^.", _escape, segment)
    return _shortened(segment.removesuffix(ending), size - len(ending.encode())) + ending


def _shortened(text: str, size: int) -> str:
    return bounded(text, size).replace("\\", "-")


def _escape(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
