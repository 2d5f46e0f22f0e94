"""Saves, moves, deletes, restores and purges one attachment. Callers hold `writing(access.space)`.

Each function raises its refusal before it writes anything. `expected_digest` is the digest that the live
attachment at the path must have, or an empty string if there must be none.
"""

from django.utils import timezone

from attachments.contents import drop_unused, require_size, store_content
from attachments.lookup import find_attachment, find_live_attachment, get_attachment, get_version
from attachments.models import Action, Attachment
from attachments.saving import Saved, State, clean_attachment_path, save_state, state_of
from base.errors import Conflict
from ledger.models import StoreId
from ledger.recording import record_purge
from spaces.access import Access


def save_attachment(
    access: Access, *, path: str, content: bytes, expected_digest: str | None = None
) -> Saved:
    """Create an attachment or replace its bytes. One in the trash at that path keeps its history."""
    path = clean_attachment_path(path)
    require_size(len(content), path=path)
    _require_expected(access, path, expected_digest)
    attachment = find_attachment(access, path)
    live = attachment if attachment and not attachment.trashed else None
    state = State(live.path if live else path, store_content(access, content), len(content))
    return save_state(access, attachment, state, Action.UPDATED if live else Action.CREATED)


def move_attachment(access: Access, *, path: str, to: str, expected_digest: str | None = None) -> Saved:
    _require_expected(access, path, expected_digest)
    attachment = get_attachment(access, path)
    moved = state_of(attachment)._replace(path=clean_attachment_path(to))
    return save_state(access, attachment, moved, Action.MOVED)


def delete_attachment(access: Access, *, path: str, expected_digest: str | None = None) -> Saved:
    _require_expected(access, path, expected_digest)
    attachment = get_attachment(access, path)
    return save_state(access, attachment, state_of(attachment)._replace(trashed=True), Action.DELETED)


def restore_attachment(access: Access, *, path: str, version: int | None = None) -> Saved:
    """Take an attachment out of the trash, or bring back an earlier version's bytes as a new version."""
    access.require_write(path)
    attachment = get_attachment(access, path, trashed=True)
    earlier = attachment if version is None else get_version(attachment, version)
    return save_state(
        access, attachment, State(attachment.path, earlier.digest, earlier.size), Action.RESTORED
    )


def purge_attachment(access: Access, *, path: str, expected_digest: str | None = None) -> Saved:
    _require_expected(access, path, expected_digest)
    access.require_purge()
    attachment = get_attachment(access, path, trashed=True)
    destroy(access, attachment)
    return Saved(attachment, Action.PURGED)


def destroy(access: Access, attachment: Attachment) -> None:
    """Destroy an attachment with its history, and the bytes that no other attachment has or had."""
    access.require_write(attachment.path)
    digests = list(attachment.versions.values_list("digest", flat=True))
    record_purge(access, StoreId.ATTACHMENTS, {str(attachment.pk): attachment.path}, at=timezone.now())
    Attachment.objects.filter(pk=attachment.pk).delete()  # The object keeps its id, which the reply gives.
    drop_unused(access, digests)


def _require_expected(access: Access, path: str, expected_digest: str | None) -> None:
    access.require_write(path)
    if expected_digest is None:
        return
    live = find_live_attachment(access, path)
    current = live.digest if live else ""
    if current != expected_digest:
        found = "is not there" if not live else "has other bytes" if expected_digest else "exists already"
        raise Conflict(f"{path} {found}. Look again and repeat the change.", path=path, currentDigest=current)
