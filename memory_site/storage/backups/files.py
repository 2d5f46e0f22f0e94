"""Writes and reads the backup file, which is gzip around lines of JSON. docs/backup.md describes it."""

import gzip
import json
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from base.errors import Conflict, InvalidArgument, Refusal, Unavailable
from base.files import PRIVATE, atomic_write, remove_abandoned_drafts
from memory_site.storage.databases.schema import Migration

FORMAT = "memory-backup"
FORMAT_VERSION = 1

_COMPRESSION = 3  # Twice as fast as the default, and a tenth larger.
_LONGEST_HEADER = 1 << 20

TableRow = list[Any]


@dataclass(frozen=True)
class BackupHeader:
    release: str
    created_at: str
    migrations: frozenset[Migration]


class Table(NamedTuple):
    name: str
    columns: list[str]
    rows: Iterable[TableRow]


def write_backup(file: Path, header: BackupHeader, tables: Iterable[Table]) -> dict[str, int]:
    """Write a backup and count its rows. It appears only once it is on the disk and was read back whole."""
    remove_abandoned_drafts(file.parent, of=file.name)
    try:
        with atomic_write(file, mode=PRIVATE) as draft:
            with gzip.GzipFile("", "wb", _COMPRESSION, draft) as packed:
                for line in _lines(header, tables):
                    packed.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
            draft.flush()
            return count_rows(Path(draft.name))
    except OSError as error:
        raise Unavailable(f"The backup {file} cannot be written: {error.strerror}.") from None


def read_header(file: Path) -> BackupHeader:
    try:
        with gzip.open(file) as packed:
            first = json.loads(packed.readline(_LONGEST_HEADER))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        first = None
    except OSError as error:
        raise InvalidArgument(f"{file} cannot be read: {error.strerror}.") from None
    if not isinstance(first, dict) or first.get("format") != FORMAT:
        raise InvalidArgument(f"{file} is not a backup made by `memory backup`. For an export, use `import`.")
    if first.get("version") != FORMAT_VERSION:
        raise Conflict(f"{file} is from a newer release, {first.get('release')}. Upgrade Memory.")
    try:
        migrations = frozenset((app, name) for app, name in first["migrations"])
        return BackupHeader(first["release"], first["createdAt"], migrations)
    except (KeyError, TypeError, ValueError):
        raise damaged(file, "its first line is incomplete") from None


def is_backup(file: Path) -> bool:
    try:
        return file.is_file() and bool(read_header(file))
    except Refusal:
        return False


def read_tables(file: Path) -> Iterator[Table]:
    """Yield each table, whose rows must be read before the next one. Damage may show only at the very end."""
    with closing(_read_rows(file)) as rows:
        for (name, columns), group in groupby(rows, key=lambda each: each[0]):
            yield Table(name, columns, (row for _, row in group))


def count_rows(file: Path) -> dict[str, int]:
    """Count the rows of each table that has any. This reads the whole file, and so verifies it."""
    return {table.name: sum(1 for _ in table.rows) for table in read_tables(file)}


def damaged(file: Path, cause: str) -> Refusal:
    return InvalidArgument(f"The backup {file} is damaged: {cause}. Nothing was changed. Use another one.")


def _lines(header: BackupHeader, tables: Iterable[Table]) -> Iterator[Any]:
    yield {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "release": header.release,
        "createdAt": header.created_at,
        "migrations": sorted(header.migrations),
    }
    count = 0
    for table in tables:
        yield {"table": table.name, "columns": table.columns}
        for row in table.rows:
            count += 1
            yield row
    yield {"rows": count}


def _read_rows(file: Path) -> Generator[tuple[tuple[str, list[str]], TableRow], None, None]:
    table, count, total = None, 0, None
    try:
        with gzip.open(file) as packed:
            packed.readline()
            for line in map(json.loads, packed):
                match line:
                    case list() if table and len(line) == len(table[1]):
                        count += 1
                        yield table, line
                    case {"table": str(name), "columns": list(columns)}:
                        table = name, columns
                    case {"rows": int(rows)}:
                        table, total = None, rows
                    case _:
                        raise damaged(file, "a line is out of place")
    except EOFError:
        raise damaged(file, "its end is missing") from None
    except (OSError, zlib.error, ValueError):
        raise damaged(file, "it fails its checksum") from None
    if count != total:
        raise damaged(file, "rows are missing")
