"""Gives exported notes file names that Windows, macOS and Linux all accept and keep apart."""

import re

from base.paths import bounded, drop_extension, fold
from operations.transfer.sources.files import MANIFEST
from operations.transfer.sources.ignoring import is_always_ignored

SEGMENT_BYTES = 255
PATH_BYTES = 768  # macOS allows 1,024, with the export's own folder.
LONG_PATHS = "long-paths"

_NUMBER_ROOM = len(" (1000000)")
_FORBIDDEN = re.compile(r'[<>:"|?*]')
# Windows drops a final dot or space, and a folder that ends like a note could collide with one.
_FOLDER_ENDING = re.compile(r"[. ]$|\.(?=md$)", re.IGNORECASE)
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


class FileNames:
    """Gives each path a name of its own. The manifest keeps the true path."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._files: set[str] = set()

    def name_for(self, path: str) -> str:
        *segments, name = drop_extension(path).split("/")[1:]
        folder = ""
        for segment in segments:
            safe = _safe(_FOLDER_ENDING.sub(_escape, segment), SEGMENT_BYTES)
            folder = self._folders.setdefault(same_name(f"{folder}{safe}/"), f"{folder}{safe}/")
        name = _safe(f"{name}.md", SEGMENT_BYTES, ending=".md")
        if len((folder + name).encode()) > PATH_BYTES:
            folder = self._folders.setdefault(f"{LONG_PATHS}/", f"{LONG_PATHS}/")
        stem, number = _shortened(name[:-3], SEGMENT_BYTES - _NUMBER_ROOM - len(".md")), 1
        while same_name(folder + name) in self._files:
            number += 1
            name = f"{stem} ({number}).md"
        self._files.add(same_name(folder + name))
        return folder + name


def same_name(name: str) -> str:
    """Return a key that is equal for names that some file system takes for one. Windows uses upper case."""
    return fold(name.upper())


def _safe(segment: str, size: int, ending: str = "") -> str:
    segment = _FORBIDDEN.sub(_escape, segment)
    if is_always_ignored(segment) or _DEVICE.match(segment) or same_name(segment) == MANIFEST:
        segment = re.sub(r"^.", _escape, segment)
    return _shortened(segment.removesuffix(ending), size - len(ending)) + ending


def _shortened(text: str, size: int) -> str:
    return bounded(text, size).replace("\\", "-")


def _escape(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
