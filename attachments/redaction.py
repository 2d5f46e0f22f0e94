"""Redacts a text in the paths of attachments, and in the bytes of those that are plain text.

Replacing bytes inside any other file would break it, so such a file is only reported.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from attachments.contents import drop_unused, read_content, store_content
from attachments.lookup import free_path
from attachments.models import Attachment, AttachmentVersion
from attachments.saving import path_columns
from base.errors import NotFound
from base.limits import MAX_PATH_CHARACTERS
from base.media import plain_text
from base.paths import ROOT, path_key
from base.redaction import Redaction, Redactor
from ledger.models import StoreId
from ledger.redaction import items_about
from spaces.access import Access
from spaces.locking import writing
from spaces.redaction import redact_columns, rows_holding


def redact_attachments(access: Access, redaction: Redaction) -> list[str]:
    """Redact every attachment in all of its versions, and return the paths of those that keep the text."""
    kept: set[str] = set()
    versions, in_paths = access.query(AttachmentVersion), redaction.redactor.in_paths
    found: defaultdict[int, int] = defaultdict(int)
    for row in rows_holding(versions, ["path", "attachment"], in_paths):
        found[row["attachment"]] += in_paths.occurrences(row["path"])
    for digest, content in _holding(access, redaction.redactor):
        if (text := plain_text(content)) is None:
            kept.add(digest)
            continue
        occurrences = redaction.redactor.occurrences(text)
        for pk in versions.filter(digest=digest).values_list("attachment", flat=True):
            found[pk] += occurrences
        if not redaction.dry_run:
            _replace_content(access, digest, redaction.redactor.redact(text).encode())
    claimed: set[str] = set()
    for pk, occurrences in sorted(found.items()):
        with writing(access.space):
            if attachment := access.query(Attachment).filter(pk=pk).first():
                path = _new_path(access, attachment, in_paths, claimed)
                redaction.note(path, occurrences)
                if not redaction.dry_run:
                    _rename(access, attachment, path, in_paths)
    if not redaction.dry_run:
        redact_columns(access, versions, ["label"], redaction.redactor)
        redact_columns(access, access.query(Attachment), ["updated_by"], redaction.redactor)
    paths = (versions.filter(digest=digest).values_list("attachment__path", flat=True) for digest in kept)
    return sorted({_redacted_path(path, in_paths) for own in paths for path in own})


def _holding(access: Access, redactor: Redactor) -> Iterator[tuple[str, bytes]]:
    """Yield the digest and the bytes of each stored content that has the text. It takes no lock."""
    for version in {version.digest: version for version in access.query(AttachmentVersion)}.values():
        with suppress(NotFound):  # It was purged meanwhile.
            content = read_content(access, version)
            if redactor.occurrences(content.decode(errors="surrogateescape")):
                yield version.digest, content


def _replace_content(access: Access, digest: str, content: bytes) -> None:
    with writing(access.space):
        new = store_content(access, content)
        access.query(AttachmentVersion).filter(digest=digest).update(digest=new, size=len(content))
        access.query(Attachment).filter(digest=digest).update(digest=new, size=len(content))
        drop_unused(access, [digest, new])


def _new_path(access: Access, attachment: Attachment, redactor: Redactor, claimed: set[str]) -> str:
    if not redactor.occurrences(attachment.path):
        return attachment.path
    path = free_path(access, _redacted_path(attachment.path, redactor), claimed)
    claimed.add(path_key(path))
    return path


def _rename(access: Access, attachment: Attachment, path: str, redactor: Redactor) -> None:
    for former in set(attachment.versions.values_list("path", flat=True)):
        redacted = path if former == attachment.path else _redacted_path(former, redactor)
        attachment.versions.filter(path=former).update(path=redacted)
    items_about(access, StoreId.ATTACHMENTS, str(attachment.pk)).filter(path=attachment.path).update(
        path=path
    )
    access.query(Attachment).filter(pk=attachment.pk).update(**path_columns(path))


def _redacted_path(path: str, redactor: Redactor) -> str:
    # The text may have begun with the path's first slash.
    return f"{ROOT}{redactor.redact(path).removeprefix(ROOT)}"[:MAX_PATH_CHARACTERS]
