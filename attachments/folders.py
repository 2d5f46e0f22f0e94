"""Moves the attachments of a whole folder, as when a project is renamed. Callers hold the write lock."""

from posixpath import splitext
from typing import NamedTuple

from django.db.models.functions import Length

from attachments.lookup import find_live_attachment, free_path
from attachments.models import Action, Attachment
from attachments.saving import clean_attachment_path, save_state, state_of
from base.paths import moved_path, name_of
from spaces.access import Access
from spaces.keys import inside


class MovedFolder(NamedTuple):
    attachments: int  # With those in the trash.
    renamed: dict[str, str]  # For each path that was taken, where the moved attachment is instead.


def move_folder(access: Access, *, folder: str, to: str) -> MovedFolder:
    """Move all attachments under a folder. One whose path is taken gets a name like `a (from shop).png`."""
    attachments = list(access.query(Attachment).filter(inside(folder)).order_by(Length("key"), "key", "pk"))
    clashing: dict[str, Attachment] = {}
    for attachment in attachments:
        path = moved_path(attachment.path, folder=folder, to=to)
        if attachment.trashed or find_live_attachment(access, path) in (None, attachment):
            _move(access, attachment, path)
        else:
            clashing[path] = attachment
    # These come last, so that the names that they get cannot be in the way of another attachment.
    for path, attachment in clashing.items():
        stem, extension = splitext(path)
        _move(access, attachment, free_path(access, f"{stem} (from {name_of(folder)}){extension}"))
    return MovedFolder(len(attachments), {path: attachment.path for path, attachment in clashing.items()})


def _move(access: Access, attachment: Attachment, path: str) -> None:
    moved = state_of(attachment)._replace(path=clean_attachment_path(path))
    save_state(access, attachment, moved, Action.MOVED)
