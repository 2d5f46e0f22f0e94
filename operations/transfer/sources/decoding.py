"""The one place where a file's bytes become text."""

import codecs
from typing import NamedTuple

from base.errors import InvalidArgument

UTF8 = "UTF-8"
BOM = "\ufeff"

# UTF-32's little-endian mark starts like UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: UTF8,
}
_SAMPLE_BYTES = 4096


class Decoded(NamedTuple):
    text: str  # A UTF-8 byte order mark is still there, so that a note can be given back byte for byte.
    encoding: str


def decode(data: bytes) -> Decoded:
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise InvalidArgument(f"Line {line} is not valid {encoding}. Save the file as UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidArgument(f"Line {line} holds a NUL character, so it is not text.")
    return Decoded(text, encoding)


def decode_start(data: bytes) -> str:
    """For telling formats apart: the bytes may end inside a character, or be no text at all."""
    return data.decode(_encoding_of(data), "ignore").removeprefix(BOM)


def _encoding_of(data: bytes) -> str:
    if marked := next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None):
        return marked
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(1, len(sample) // 4, 8 * min(even, odd)):
        return "UTF-16LE" if odd > even else "UTF-16BE"
    readable = data.decode(UTF8, "ignore")
    unreadable_bytes = len(data) - len(readable.encode())
    # Windows-1252 hardly ever forms a UTF-8 sequence by chance. Where most bytes do, the file is damaged
    # UTF-8, and reading it as anything else would garble every accent.
    accented = len(readable) - len(readable.encode("ascii", "ignore"))
    return UTF8 if unreadable_bytes <= accented else "Windows-1252"
