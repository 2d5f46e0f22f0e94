"""Turns a file's bytes into text, in the encoding that chardet detects."""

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


def decode(data: bytes) -> Decoded:
    """Decode a whole file, or refuse it with the number of the first line that is not text."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise InvalidArgument(f"Line {line} is not valid {encoding}. Save the file as UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidArgument(f"Line {line} holds a NUL character, so it is not text.")
    return Decoded(text, UTF8 if text.encode() == data else encoding)  # ASCII is UTF-8, whatever its name.


def decode_start(data: bytes) -> str:
    """Decode the start of a file to tell its format. It may end inside a character, or be no text at all."""
    return data.decode(_encoding_of(data), "ignore").removeprefix(BOM)


def _encoding_of(data: bytes) -> str:
    import chardet  # Loading it is slow, and most commands read no file.

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1, compat_names=False)
    # chardet names none for what looks binary to it, such as a note that starts with "BM25".
    encoding = _ENCODINGS[found["encoding"] or "cp1252"]
    return UTF8 if not encoding.startswith("UTF") and _is_mostly_utf8(data) else encoding


def _is_mostly_utf8(data: bytes) -> bool:
    """Damaged UTF-8 passes for one of the older encodings, and would be stored garbled and not refused."""
    readable = data.decode(UTF8, "ignore")
    return len(data) - len(readable.encode()) <= len(readable) - len(readable.encode("ascii", "ignore"))
