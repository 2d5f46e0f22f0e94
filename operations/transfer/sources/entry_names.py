"""Reads the names in a zip archive, which Windows writes in the encoding of its language."""

import codecs
import re
import zlib
from zipfile import ZipInfo

from base.errors import InvalidArgument, InvalidPath
from operations.transfer.report import ImportReport, printable
from operations.transfer.sources.decoding import likeliest
from operations.transfer.sources.file_times import extra_fields

_UTF8_FLAG = 0x800
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_UNICODE_NAME_FIELD = 0x7075  # A version, the checksum of the other name, and the name in UTF-8.
# Western Europe's has all the letters of the format's own. With more, chardet would misread short names.
_ENCODINGS = ("cp850", "gb18030", "cp932", "cp949")
# Where Windows saves text in one of these, its Explorer writes names in the encoding that DOS had there.
_DOS_ENCODINGS = {
    "cp1250": "cp852",
    "cp1251": "cp866",
    "cp1252": "cp850",
    "cp1253": "cp737",
    "cp1254": "cp857",
}


def entry_names(entries: list[ZipInfo], named: str, report: ImportReport) -> list[str]:
    """Decode each entry's name. Those that are not UTF-8 share one encoding, so they are judged together."""
    spelled = [_spelling(entry) for entry in entries]
    if not (older := [name for name in spelled if isinstance(name, bytes)]):
        return list(map(str, spelled))
    encoding = _encoding_of(b"\n".join(older), named)
    try:
        names = [name.decode(encoding) if isinstance(name, bytes) else name for name in spelled]
    except UnicodeDecodeError:
        raise InvalidArgument(
            f"The names in the zip archive are not valid {encoding}. Name their encoding with --encoding."
        ) from None
    report.warn(
        "The zip archive",
        f"Its names were read as {encoding.upper()}, as in {older[0].decode(encoding)[:200]}. "
        "If that is wrong, name another with --encoding.",
    )
    return names


def checked_name(name: str) -> str:
    name = name.replace("\\", "/")  # Windows PowerShell separates folders with backslashes.
    segments = [segment for segment in name.split("/") if segment not in ("", ".")]
    if _ABSOLUTE.match(name) or any(segment.strip() == ".." for segment in segments):
        raise InvalidPath(f"{printable(name[:200])} leads outside its folder. Use names like notes/plan.md.")
    return "/".join(segments)


def _spelling(entry: ZipInfo) -> str | bytes:
    """Return a name as text if it is UTF-8, which macOS and many zip programs write without saying so."""
    if entry.flag_bits & _UTF8_FLAG:
        return entry.filename
    written = entry.orig_filename.encode("cp437")  # This undoes Python's own decoding.
    field = dict(extra_fields(entry.extra)).get(_UNICODE_NAME_FIELD, b"")
    if field[1:5] == zlib.crc32(written).to_bytes(4, "little"):
        written = field[5:] or written
    try:
        return written.decode()
    except UnicodeDecodeError:
        return written


def _encoding_of(names: bytes, named: str) -> str:
    if not named:
        return likeliest(names, _ENCODINGS, _ENCODINGS[0])
    dos = _DOS_ENCODINGS.get(named := codecs.lookup(named).name)
    return likeliest(names, (dos, named), dos) if dos else named
