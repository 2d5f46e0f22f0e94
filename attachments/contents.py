"""Stores the bytes of attachments, once for each space, under their SHA-256 digest."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Protocol

from django.db.models import QuerySet

from attachments.models import AttachmentVersion, Chunk
from base import rows
from base.batches import batches
from base.errors import NotFound, TooLarge
from base.limits import MAX_ATTACHMENT_BYTES, MIB
from spaces.access import Access

# A libSQL server allows 5,000,000 bytes a row, and a backup holds a few rows in memory at a time.
# Stored chunks have this size, so it cannot change.
CHUNK_BYTES = MIB


class Stored(Protocol):
    """An attachment, or one of its versions."""

    @property
    def path(self) -> str: ...
    @property
    def digest(self) -> str: ...
    @property
    def size(self) -> int: ...


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def require_size(size: int, *, path: str) -> None:
    if size > MAX_ATTACHMENT_BYTES:
        raise TooLarge(
            f"An attachment may have {MAX_ATTACHMENT_BYTES // MIB} MiB; this one has {size:,} bytes.",
            path=path,
        )


def store_content(access: Access, content: bytes) -> str:
    """Store bytes unless the space has them already, and return their digest."""
    digest = digest_of(content)
    if not all_chunks(access).filter(digest=digest).exists():
        for position, start in enumerate(range(0, len(content), CHUNK_BYTES)):
            place = {"space_id": access.space.pk, "digest": digest, "position": position}
            rows.insert(Chunk, [place | {"data": content[start : start + CHUNK_BYTES]}])
    return digest


def read_chunks(access: Access, stored: Stored, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """Yield the bytes from `start` up to `end`, with one query for each chunk."""
    end = stored.size if end is None else end
    chunks = all_chunks(access).filter(digest=stored.digest).values_list("data", flat=True)
    for offset in range(start - start % CHUNK_BYTES, end, CHUNK_BYTES):
        data = chunks.filter(position=offset // CHUNK_BYTES).first()
        if data is None:
            raise NotFound(f"The bytes of {stored.path} are no longer stored.", path=stored.path)
        yield bytes(data)[max(0, start - offset) : end - offset]


def read_content(access: Access, stored: Stored) -> bytes:
    return b"".join(read_chunks(access, stored))


def drop_unused(access: Access, digests: Iterable[str]) -> None:
    """Destroy the bytes of those digests that no version refers to any longer."""
    versions = access.without_folder_limit().query(AttachmentVersion)
    for batch in batches(set(digests)):
        unused = set(batch).difference(versions.filter(digest__in=batch).values_list("digest", flat=True))
        all_chunks(access).filter(digest__in=unused).delete()


def all_chunks(access: Access) -> QuerySet[Chunk]:
    """Select the space's chunks. They lie in no folder, so reach them only through an attachment."""
    return access.without_folder_limit().query(Chunk)
