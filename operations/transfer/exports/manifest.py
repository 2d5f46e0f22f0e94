"""Writes and reads the manifest, the file beside exported notes that holds all that Markdown cannot.

It is JSON Lines: a header, then `{"part": name, "record": {...}}` with each part's lines together.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from itertools import count, groupby
from typing import IO, Any, NamedTuple

from base.errors import InvalidArgument
from base.limits import MAX_DOCUMENT_BYTES, MIB
from operations.transfer.sources.files import MANIFEST

HEADER = {"format": "memory-export", "version": 1}
DOCUMENTS, ATTACHMENTS = "documents", "attachments"

# JSON spends up to six bytes on one of a document's.
MAX_LINE_BYTES = 6 * MAX_DOCUMENT_BYTES + 2 * MIB

_HEADER_START = re.compile(r'\s*\{\s*"format"\s*:\s*"memory-export"')


class ManifestLine(NamedTuple):
    number: int
    part: str
    record: dict[str, Any]  # Untrusted: anyone can write a manifest.

    @property
    def where(self) -> str:
        return where_in_manifest(self.number)


class ExportedNote(NamedTuple):
    file: str
    path: str
    content: str


def where_in_manifest(number: int) -> str:
    return f"{MANIFEST}, line {number}"


def is_manifest(start: str) -> bool:
    return bool(_HEADER_START.match(start))


def header_line(records: int) -> bytes:
    """Make the first line. It gives the number of records, so that a reader notices a manifest cut short."""
    return _json_line({**HEADER, "records": records})


def record_line(part: str, record: dict[str, Any]) -> bytes:
    return _json_line({"part": part, "record": record})


def read_manifest(stream: IO[bytes], refuse: Callable[[str, str], None]) -> Iterator[ManifestLine]:
    """Yield the manifest's records, and call `refuse(where, reason)` for each line that cannot be read."""
    header = _json_object(stream.readline(MIB))
    if header.get("format") != HEADER["format"]:
        raise InvalidArgument(
            f"{MANIFEST} is damaged or not UTF-8. Export again, or remove it to use the notes alone."
        )
    if header.get("version") != HEADER["version"]:
        raise InvalidArgument("This export was made by a newer Memory. Upgrade this one first.")
    for number in count(2):
        if not (text := stream.readline(MAX_LINE_BYTES)):
            if isinstance(records := header.get("records"), int) and number - 2 < records:
                refuse(where_in_manifest(number), "The manifest ends too early. Export again.")
            return
        if len(text) == MAX_LINE_BYTES:
            while text and not text.endswith(b"\n"):
                text = stream.readline(MIB)
            refuse(where_in_manifest(number), f"A line may take {MAX_LINE_BYTES // MIB} MiB.")
        elif text.strip():
            match _json_object(text):
                case {"part": str(part), "record": dict(record)}:
                    yield ManifestLine(number, part, record)
                case _:
                    refuse(where_in_manifest(number), "It is not a record in JSON. Export again.")


def with_followers(
    lines: Iterator[ManifestLine], *, known_by: str
) -> Iterator[tuple[ManifestLine, Iterator[ManifestLine]]]:
    """Yield each leading line with the lines that follow it, which are those that have a certain field."""
    leaders_seen = 0

    def leader_of(line: ManifestLine) -> int:
        nonlocal leaders_seen
        leaders_seen += known_by not in line.record
        return leaders_seen

    for _, group in groupby(lines, leader_of):
        yield next(group), group  # noqa: B031


def exported_digests(stream: IO[bytes]) -> Iterator[tuple[str, str]]:
    """Yield the name and the SHA-256 of each file that was exported with a manifest."""
    for line in read_manifest(stream, lambda where, reason: None):
        match line.part, line.record:
            case "documents", {"file": str(file), "content": str(content)}:
                yield file, hashlib.sha256(content.encode(errors="replace")).hexdigest()
            case "attachments", {"file": str(file), "versions": [{"digest": str(digest)}, *_]}:
                yield file, digest


def exported_notes(stream: IO[bytes]) -> Iterator[ExportedNote]:
    """Yield each live document of a manifest, with the file that it was written to."""
    for line in read_manifest(stream, lambda where, reason: None):
        match line.part, line.record:
            case "documents", {"file": str(file), "path": str(path), "content": str(content)}:
                yield ExportedNote(file, path, content)


def _json_line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _json_object(text: bytes) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
