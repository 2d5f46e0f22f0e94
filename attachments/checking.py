"""Finds damage to attachments, for `memory doctor`."""

import hashlib

from attachments.contents import Stored, read_chunks
from attachments.models import AttachmentVersion
from base.errors import NotFound
from spaces.access import Access


def damaged_attachments(access: Access) -> list[str]:
    """List the attachments of which some version's bytes are missing or changed. It reads all bytes."""
    versions = list(access.query(AttachmentVersion).select_related("attachment"))
    contents = {version.digest: version for version in versions}
    damaged = {digest for digest, version in contents.items() if not _is_whole(access, version)}
    return sorted({version.attachment.path for version in versions if version.digest in damaged})


def _is_whole(access: Access, stored: Stored) -> bool:
    digest = hashlib.sha256()
    try:
        for chunk in read_chunks(access, stored):
            digest.update(chunk)
    except NotFound:
        return False
    return digest.hexdigest() == stored.digest
