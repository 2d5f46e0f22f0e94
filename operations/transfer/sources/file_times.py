"""Reads the time at which a file was last changed, and carries it through a zip archive."""

import struct
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from zipfile import ZipInfo

# Programs that have no time to give write 1970, or in a zip archive 1980.
_EARLIEST = datetime(1980, 1, 3, tzinfo=UTC).timestamp()
# An entry's own time is a local one, in steps of two seconds. These extra fields hold it in UTC.
_UNIX_FIELD, _WINDOWS_FIELD = 0x5455, 0x000A
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600


def known_time(seconds: float) -> datetime | None:
    """Convert a Unix time, to the whole second. A placeholder or a time in the future gives None."""
    return datetime.fromtimestamp(int(seconds), UTC) if _EARLIEST <= seconds <= time.time() else None


def time_of_entry(entry: ZipInfo) -> datetime | None:
    """Return an entry's time. Where the archive does not say its time zone, that is taken to be UTC."""
    with suppress(struct.error, ValueError):
        for kind, field in extra_fields(entry.extra):
            if kind == _UNIX_FIELD and len(field) >= 5 and field[0] & 1:
                return known_time(struct.unpack_from("<I", field, 1)[0])
            if kind == _WINDOWS_FIELD:
                return known_time(struct.unpack_from("<Q", field, 8)[0] // 10**7 - _SECONDS_FROM_1601_TO_1970)
        return known_time(datetime(*entry.date_time, tzinfo=UTC).timestamp())
    return None


def dated_entry(name: str, modified: datetime | None) -> ZipInfo:
    entry = ZipInfo(name)
    if modified:
        entry.date_time = modified.utctimetuple()[:6]
        entry.extra = struct.pack("<HHBI", _UNIX_FIELD, 5, 1, int(modified.timestamp()))
    return entry


def extra_fields(extra: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, position)
        position += 4 + size
        yield kind, extra[position - size : position]
