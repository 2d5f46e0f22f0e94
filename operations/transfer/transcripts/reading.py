"""Streams the JSON of one transcript to its reader, and counts what is damaged."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, cast

from base.errors import TooLarge
from base.limits import KIB, MAX_TRANSCRIPT_LINE_BYTES, MIB
from operations.transfer.transcripts.messages import Json

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_WIDE = re.compile(rb"\xff\xfe|\xfe\xff|\0?[\[{]\0")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# Every escape is matched, so that the `u` after an escaped backslash is not taken for one.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


class BrokenOff(Exception):
    """The rest of a file cannot be read. What came before it is good."""


@dataclass
class Reading:
    """One pass over a transcript. The stream is seekable."""

    stream: IO[bytes]
    name: PurePath
    location: Path | None = None  # On this machine. An upload has none, so no disk is looked at for it.
    session_id: str = ""  # For a file that names no session.
    start: int = 0
    most_bytes: int = sys.maxsize
    damaged: dict[int, int] = field(default_factory=dict)  # By a line's offset, its number from `start`.
    has_other_encoding: bool = False
    has_side_conversation: bool = False

    @property
    def default_id(self) -> str:
        return self.session_id or PurePath(self.name.name.removesuffix(".zst")).stem

    def lines(self, start: int) -> Iterator[tuple[int, Json]]:
        """Yield each line's offset and object."""
        self.stream.seek(offset := start)
        for number, line in enumerate(iter(partial(self.stream.readline, MAX_TRANSCRIPT_LINE_BYTES), b""), 1):
            if (record := _parsed(line)) is not None:
                yield offset, record
            elif line.removeprefix(codecs.BOM_UTF8).strip():
                self.damaged[offset] = number
                if line.endswith(b"\n"):
                    self.mended(line.decode(errors="surrogateescape"))
            while line and not line.endswith(b"\n"):  # The rest of a line that is too long.
                self.check_size(offset := offset + len(line))
                line = self.stream.readline(MIB) if len(line) >= MIB else b""
            self.check_size(offset := offset + len(line))

    def line_at(self, offset: int) -> Json:
        self.stream.seek(offset)
        return _parsed(self.stream.readline(MAX_TRANSCRIPT_LINE_BYTES)) or {}

    def values(self, path: str) -> Iterator[Any]:
        """Yield the values at a path, such as `messages.item`, of a file that is one JSON value."""
        import ijson

        self.stream.seek(0)
        try:
            yield from ijson.items(_MendedJson(self), path)
        except (ijson.JSONError, ArithmeticError, ValueError):
            raise BrokenOff from None

    def mended(self, text: str) -> str:
        """Replace the bytes that were not UTF-8, and note that there were some."""
        text, replaced = _NOT_UTF8.subn("\ufffd", text)
        self.has_other_encoding |= bool(replaced)
        return text

    def check_size(self, size: int) -> None:
        if size > self.most_bytes:
            raise TooLarge(f"It unpacks to over {self.most_bytes // MIB} MiB. Use `memory import` for it.")


class _MendedJson:
    """A file's bytes without what would end the parser's run: a BOM, bad UTF-8 and lone surrogates."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.text = codecs.getreader("utf-8-sig")(reading.stream, "surrogateescape")

    def read(self, size: int) -> bytes:
        pieces = [self.text.read(size, size)]
        while "\\" in pieces[-1][-12:] and len(pieces) < KIB:  # Never stop inside an escape.
            pieces.append(self.text.read(size, size))
        self.reading.check_size(self.reading.stream.tell())
        text = self.reading.mended("".join(pieces))
        return _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text).encode()


@contextmanager
def unpacked(stream: IO[bytes], most_bytes: int = -1) -> Iterator[IO[bytes]]:
    """Yield the stream as UTF-8. Codex compresses older files with Zstandard, and PowerShell saves UTF-16.

    Such a file is converted in memory, up to `most_bytes`.
    """
    start = stream.read(len(_ZSTANDARD))
    stream.seek(0)
    if start != _ZSTANDARD:
        if _WIDE.match(start):
            stream = io.BytesIO(
                stream.read(most_bytes).decode(json.detect_encoding(start), "replace").encode()
            )
        yield stream
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(stream) as content:
            yield cast(IO[bytes], content)
    except (zstd.ZstdError, EOFError):
        raise BrokenOff from None


def _parsed(line: bytes) -> Json | None:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
