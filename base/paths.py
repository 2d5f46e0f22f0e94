"""Validates and compares the paths of documents and folders.

A *path* keeps its author's spelling. Its *key* is what the database compares, sorts and indexes.
"""

import re
import unicodedata
from datetime import datetime

from base.errors import InvalidPath
from base.limits import MAX_PATH_CHARACTERS, MAX_PATH_LEVELS

ROOT = "/"

# PostgreSQL indexes about 2,700 bytes at most, and the key of a path with 32 levels has to fit.
_SEGMENT_KEY_BYTES = 78
_FORBIDDEN = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_folder(text: str) -> str:
    """Normalise a folder's slashes and outer spaces, and refuse a path that is invalid in any other way."""
    segments = [segment for segment in text.lstrip().split("/") if segment]
    while segments and not segments[-1].strip():
        segments.pop()
    path = (ROOT + "/".join(segments)).rstrip()
    if len(path) > MAX_PATH_CHARACTERS:
        raise InvalidPath(f"A path may have {MAX_PATH_CHARACTERS:,} characters; this one has {len(path):,}.")
    if found := _FORBIDDEN.search(path):
        raise InvalidPath(f"A path may not hold {found[0]!a}. Separate folders with /, as in /notes/plan.")
    if len(segments) > MAX_PATH_LEVELS:
        raise InvalidPath(
            f"A path may have {MAX_PATH_LEVELS} levels; this one has {len(segments)}.", path=path
        )
    if any(segment.strip() in (".", "..") for segment in segments):
        raise InvalidPath("A path may not hold . or .. segments. Give it from the top, as /a/b.", path=path)
    return path


def clean_path(text: str) -> str:
    """Clean a document's path as `clean_folder` does, and require a name at its end."""
    path = clean_folder(text)
    if drop_extension(name_of(path)).strip() in ("", ".", ".."):
        raise InvalidPath("A path needs a name at its end, as in /notes/plan.", path=path)
    return path


def moved_path(path: str, *, folder: str, to: str) -> str:
    """Give the path that something at any depth below `folder` has once that folder has become `to`."""
    return join(to, path.split("/", folder_key(folder).count("/"))[-1])


def fold(text: str) -> str:
    """Fold case and normalise Unicode, which gives the form in which names are compared. Accents stay."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def bounded(text: str, size: int = _SEGMENT_KEY_BYTES) -> str:
    """Shorten text to `size` bytes for an index, so that different texts stay different."""
    encoded = text.encode()
    if len(encoded) <= size:
        return text
    # No path holds a backslash, so a shortened segment cannot be spelled out by someone else.
    import hashlib  # Only here, because a hook loads this module at every prompt.

    ending = "\\" + hashlib.sha256(encoded).hexdigest()[:24]
    return encoded[: size - len(ending)].decode(errors="ignore") + ending


def folder_key(folder: str) -> str:
    """Make a folder's key, which ends in a slash and is the start of the key of everything inside it."""
    if len(folder) <= _SEGMENT_KEY_BYTES and folder.isascii():  # The usual case, in a third of the time.
        return "/".join(["", *filter(None, folder.lower().split("/")), ""])
    return "".join(f"/{bounded(segment)}" for segment in fold(folder).split("/") if segment) + "/"


def path_key(path: str) -> str:
    """Make a document's key. Paths that differ only in case or in a final `.md` have the same key."""
    return folder_key(drop_extension(path))[:-1]


def key_range(folder: str) -> tuple[str, str]:
    """Return the range of the keys inside a folder, which includes the first value but not the second."""
    start = folder_key(folder)
    return start, start[:-1] + chr(ord("/") + 1)


def is_inside(path: str, folder: str) -> bool:
    return path_key(path).startswith(folder_key(folder))


def is_template(path: str) -> bool:
    """Say whether a note lies in a folder of templates, or is named as one."""
    return bool(re.search(r"/[\W\d_]*templates?/|[\W_]template\Z", drop_extension(path), re.IGNORECASE))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


def drop_extension(path: str) -> str:
    return path[:-3] if path[-3:].lower() == ".md" else path


def conflict_path(path: str, at: datetime, ending: str = "") -> str:
    """Name the copy that keeps the losing side of a conflict. `ending` is an attachment's, like `.png`."""
    mark = f" (conflict {at:%Y-%m-%d %H-%M-%S}){ending}"
    stem = path.removesuffix(ending) if ending else drop_extension(path)
    return stem[: MAX_PATH_CHARACTERS - len(mark)] + mark
