"""Reads the names in a zip archive, which Windows writes in the encoding of its language."""

import re
from zipfile import ZipInfo

from base.errors import InvalidArgument, InvalidPath
from operations.transfer.report import ImportReport, printable

_UTF8_FLAG = 0x800
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# The format's own encoding comes first. Each further one would make chardet misread short names.
_ENCODINGS = ("cp437", "gb18030", "cp932", "cp949")


def entry_names(entries: list[ZipInfo], named: str, report: ImportReport) -> list[str]:
    """Decode each entry's name. Those that are not UTF-8 share one encoding, so they are judged together."""
    spelled = [_spelling(entry) for entry in entries]
    if not (older := [name for name in spelled if isinstance(name, bytes)]):
        return list(map(str, spelled))
    encoding = named or _encoding_of(b"\n".join(older))
    try:
        names = [name.decode(encoding) if isinstance(name, bytes) else name for name in spelled]
    except UnicodeDecodeError:
        raise InvalidArgument(
            f"The names in the zip archive are not valid {encoding}. Name their encoding with --encoding."
        ) from None
    if not named:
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
    try:
        return written.decode()
    except UnicodeDecodeError:
        return written


def _encoding_of(names: bytes) -> str:
    import chardet  # Loading it is slow, and few archives need it.

    found = chardet.detect(
        names,
        include_encodings=_ENCODINGS,
        no_match_encoding=_ENCODINGS[0],
        max_bytes=len(names),
        compat_names=False,
    )
    return found["encoding"] or _ENCODINGS[0]
