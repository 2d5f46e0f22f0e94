"""Turns a file's bytes into text, in the encoding that chardet detects or the caller names."""

from collections.abc import Iterable
from typing import NamedTuple

from base.errors import InvalidArgument

UTF8 = "UTF-8"
BOM = "\ufeff"

# chardet's name for each encoding that is read, and the name that people know, which Python knows too.
# Each further one makes chardet misread short notes: with cp1251, it takes French for Russian.
_ENCODINGS = {
    "ascii": UTF8,
    "utf-8": UTF8,
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252",
    "gb18030": "GB18030",  # Includes GBK.
    "cp932": "CP932",  # Includes Shift-JIS.
    "cp949": "CP949",  # Includes EUC-KR.
}


class Decoded(NamedTuple):
    text: str  # A UTF-8 byte order mark is still there, so that a note can be given back byte for byte.
    encoding: str


def check_encoding(name: str) -> str:
    """Refuse a name that is not that of a text encoding. An empty name leaves the encoding to be detected."""
    try:
        b"\xff".decode(name or UTF8, "ignore")
    except (LookupError, ValueError):
        raise InvalidArgument(
            f"{name[:80]!r} is not a known encoding. Name one like cp1251, cp1250, gbk, big5 or shift_jis."
        ) from None
    return name


def decode(data: bytes, named: str = "") -> Decoded:
    """Decode a whole file, or refuse it with the number of the first line that is not text.

    `named` is the encoding of a file that is not Unicode, so a folder may hold both kinds.
    """
    encoding = _encoding_of(data, named)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise InvalidArgument(
            f"Line {line} is not valid {encoding}. Save the file as UTF-8, or give `import` its --encoding."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidArgument(f"Line {line} holds a NUL character, so it is not text.")
    return Decoded(text, UTF8 if text.encode() == data else encoding)  # ASCII is UTF-8, whatever its name.


def decode_start(data: bytes, named: str = "") -> str:
    """Decode the start of a file to tell its format. It may end inside a character, or be no text at all."""
    return data.decode(_encoding_of(data, named), "ignore").removeprefix(BOM)


def likeliest(data: bytes, encodings: Iterable[str], otherwise: str) -> str:
    import chardet  # Loading it is slow, and most commands read no file.

    found = chardet.detect(
        data,
        include_encodings=encodings,
        no_match_encoding=otherwise,
        max_bytes=len(data) or 1,
        compat_names=False,
    )
    # chardet names none for what looks binary to it, such as a note that starts with "BM25".
    return found["encoding"] or otherwise


def _encoding_of(data: bytes, named: str) -> str:
    encoding = _ENCODINGS[likeliest(data, _ENCODINGS, "cp1252")]
    if encoding.startswith("UTF"):
        return encoding
    # Damaged UTF-8 passes for one of the older encodings, and would be stored garbled and not refused.
    readable = data.decode(UTF8, "ignore")
    tolerated = 0 if named else len(readable) - len(readable.encode("ascii", "ignore"))
    return UTF8 if len(data) - len(readable.encode()) <= tolerated else named or encoding
