"""Stores attachments that arrive with a history of their own, as those of an export do."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from attachments.models import Action, Attachment, AttachmentVersion
from attachments.saving import drop_old_versions, path_columns, state_of
from base.batches import BATCH_SIZE, batches
from ledger.models import StoreId
from ledger.recording import Touched, record
from spaces.access import Access


def adopt_attachment(
    access: Access, versions: Sequence[AttachmentVersion], *, created_at: datetime
) -> Attachment:
    """Save an attachment with these versions, newest first, each of which has a label in place of an actor.

    The caller holds the write lock, has stored their bytes, and has seen that the path is free.
    """
    newest = versions[0]
    access.require_write(newest.path)
    attachment = Attachment.objects.create(
        **state_of(newest)._asdict() | path_columns(newest.path),
        space=access.space,
        version=newest.number,
        created_at=created_at,
        updated_at=newest.at,
        updated_by=newest.label,
    )
    for version in versions:
        version.space, version.attachment, version.actor = access.space, attachment, access.actor
    AttachmentVersion.objects.bulk_create(reversed(versions), batch_size=BATCH_SIZE)
    drop_old_versions(access, attachment)
    touched = Touched(
        str(attachment.pk), newest.path, Action.CREATED.value, None, newest.number, newest.trashed
    )
    record(access, StoreId.ATTACHMENTS, [touched], at=timezone.now())
    return attachment


def find_shared_version(access: Access, versions: Sequence[AttachmentVersion]) -> AttachmentVersion | None:
    """Find the newest of these versions that the space has already, at the path of the first of them."""
    marks = {(version.number, version.at, version.digest) for version in versions}
    at_path = access.query(AttachmentVersion).filter(path=versions[0].path)
    found = (
        one for digests in batches({mark[2] for mark in marks}) for one in at_path.filter(digest__in=digests)
    )
    shared = (one for one in found if (one.number, one.at, one.digest) in marks)
    return max(shared, key=lambda one: one.number, default=None)
