"""Gives an attachment its next version. Every change to an attachment ends here."""

from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from attachments.contents import drop_unused
from attachments.lookup import find_live_attachment
from attachments.models import Action, Attachment, AttachmentVersion
from base.errors import Conflict, InvalidPath
from base.paths import clean_path, drop_extension, folder_key, folder_of, name_of, path_key
from base.projects import project_of
from ledger.models import StoreId
from ledger.recording import Touched, record
from spaces.access import Access


class State(NamedTuple):
    """An attachment as one version left it."""

    path: str
    digest: str
    size: int
    trashed: bool = False


class Saved(NamedTuple):
    attachment: Attachment
    action: Action


def clean_attachment_path(text: str) -> str:
    path = clean_path(text)
    if drop_extension(path) != path:
        raise InvalidPath("A file that ends in .md is a note. Write it as a document.", path=path)
    return path


def state_of(stored: Attachment | AttachmentVersion) -> State:
    return State(stored.path, stored.digest, stored.size, stored.trashed)


def path_columns(path: str) -> dict[str, str]:
    """Give a path together with the columns that are derived from it."""
    key = path_key(path)
    return {
        "path": path,
        "key": key,
        "folder_key": folder_key(folder_of(path)),
        "ending": name_of(key),
        "project": project_of(path),
    }


def save_state(access: Access, attachment: Attachment | None, state: State, action: Action) -> Saved:
    """Store a state, whose bytes are stored already, as a new version. The present state makes none."""
    access.require_write(state.path)
    if attachment and state_of(attachment) == state:
        return Saved(attachment, Action.UNCHANGED)
    if attachment:
        access.require_write(attachment.path)
    occupant = None if state.trashed else find_live_attachment(access, state.path)
    if occupant and occupant != attachment:
        raise Conflict(f"{occupant.path} exists already. Delete or move it first.", path=state.path)

    now = timezone.now()
    attachment = attachment or Attachment(space=access.space, version=0, created_at=now)
    before = attachment.version
    vars(attachment).update(state._asdict() | path_columns(state.path))
    attachment.version, attachment.updated_at, attachment.updated_by = before + 1, now, access.actor.name
    attachment.save()
    attachment.versions.create(
        space=access.space, number=before + 1, action=action, actor=access.actor, at=now, **state._asdict()
    )
    touched = Touched(str(attachment.pk), state.path, action.value, before or None, before + 1, state.trashed)
    record(access, StoreId.ATTACHMENTS, [touched], at=now)
    drop_old_versions(access, attachment)
    return Saved(attachment, action)


def drop_old_versions(access: Access, attachment: Attachment) -> None:
    """Keep as many versions as MEMORY_MAX_VERSIONS allows, and only the bytes that are still needed."""
    if kept := settings.MEMORY.max_versions:
        dropped = attachment.versions.filter(number__lte=attachment.version - kept)
        digests = list(dropped.values_list("digest", flat=True))
        dropped.delete()
        drop_unused(access, digests)
