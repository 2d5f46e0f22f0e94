"""The operations that make the same change to many documents, rename a folder and copy a document."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from attachments.folders import move_folder
from attachments.lookup import live_attachments
from base.errors import Conflict, InvalidArgument, NotFound
from base.paths import ROOT, clean_path, folder_of, is_inside, moved_path
from base.projects import project_at
from base.times import format_time
from documents import writing
from documents.folders import move_documents
from documents.links.redirecting import redirecting_once
from documents.lookup import get_document
from documents.models import Action
from documents.superseding.declarations import SUPERSEDES
from operations.core.arguments import Arguments
from operations.core.fields import Folder, Path, Tags
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.documents.entry_paths import refuse_entry_paths
from operations.documents.writing import EXAMPLE_PATH, WriteReply, write_reply
from spaces.access import Access


class BulkArguments(Arguments):
    paths: Annotated[list[Path], Field(max_length=200)]
    action: Literal["move", "tag", "untag", "delete", "restore", "purge"]
    folder: Folder | None = Field(default=None, description="move: where to")
    within: Folder | None = Field(default=None, description="move: keep the subfolders below this folder")
    tags: Tags = []
    created: dict[str, str] = Field(default={}, description="By path, the createdAt that the list showed")


class BulkReply(Reply):
    changed: int


@operation(
    "bulk",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"paths": [EXAMPLE_PATH], "action": "tag", "tags": ["reviewed"]},
)
def bulk(access: Access, arguments: BulkArguments) -> BulkReply:
    """Move, tag, delete, restore or purge several documents: all of them, or none."""
    if not arguments.paths:
        raise InvalidArgument("Choose some documents first.")
    with redirecting_once(access.space):
        actions = [_change(access, path, arguments) for path in dict.fromkeys(arguments.paths)]
    return BulkReply(changed=sum(action != Action.UNCHANGED for action in actions))


def require_same_document(created_at: datetime, *, shown: str, path: str) -> None:
    if format_time(created_at) != shown:
        raise Conflict(
            f"Another document is at {path} now, so nothing was done. Reload to see it.", path=path
        )


def _change(access: Access, path: str, arguments: BulkArguments) -> Action:
    if shown := arguments.created.get(path):
        require_same_document(get_document(access, path).created_at, shown=shown, path=path)
    match arguments.action:
        case "move":
            if arguments.folder is None:
                raise InvalidArgument("Say which folder to move them to.")
            within = arguments.within
            base = within if within and is_inside(path, within) else folder_of(path)
            to = clean_path(moved_path(path, folder=base, to=arguments.folder))
            return writing.move_document(access, path=path, to=to).action
        case "tag" | "untag":
            return _retag(access, path, arguments.tags, adding=arguments.action == "tag")
        case "delete":
            return writing.delete_document(access, path=path).action
        case "restore":
            return writing.restore_document(access, path=path).action
        case "purge":
            if not get_document(access, path, trashed=True).trashed:
                raise Conflict(f"{path} is no longer in the trash, so nothing was destroyed.", path=path)
            writing.purge_document(access, path=path)
            return Action.PURGED


def _retag(access: Access, path: str, tags: list[str], *, adding: bool) -> Action:
    if not tags:
        raise InvalidArgument("Name at least one tag.")
    added, removed = (tags, []) if adding else ([], tags)
    return writing.set_fields(access, path=path, add_tags=added, remove_tags=removed).action


class RenameFolderArguments(Arguments):
    folder: Folder
    to: Folder


class RenameFolderReply(Reply):
    folder: str
    documents: int
    attachments: int


@operation("rename_folder", writes=True, example={"folder": "/projects", "to": "/archive"})
def rename_folder(access: Access, arguments: RenameFolderArguments) -> RenameFolderReply:
    """Move a folder's documents and attachments, with its subfolders: all of them, or none."""
    folder, to = arguments.folder, arguments.to
    if folder == to:
        raise InvalidArgument(f"The folder is at {to} already. Give another path.")
    if folder == ROOT or project_at(folder):
        raise InvalidArgument(f"{folder} is not a folder to rename. Rename a project on its own page.")
    return move_whole_folder(access, folder=folder, to=to)


def move_whole_folder(access: Access, *, folder: str, to: str) -> RenameFolderReply:
    attachments = live_attachments(access, folder).count()
    moved = move_documents(access, folder=folder, to=to)
    if not (moved or attachments):
        raise NotFound(f"There is no folder {folder}. It may have been moved or emptied.", path=folder)
    renamed = move_folder(access, folder=folder, to=to).renamed
    warnings = [text for saved in moved for text in saved.warnings]
    warnings += [f"{taken} existed, so the other is now at {kept}." for taken, kept in renamed.items()]
    return RenameFolderReply(folder=to, documents=len(moved), attachments=attachments, warnings=warnings)


class DuplicateArguments(Arguments):
    path: Path
    to: Path


@operation(
    "duplicate",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_PATH, "to": "/drafts/copy"},
)
def duplicate(access: Access, arguments: DuplicateArguments) -> WriteReply:
    """Copy a document to a free path. The copy starts a history of its own."""
    refuse_entry_paths(access, arguments.to)
    original = get_document(access, arguments.path)
    given = {name: value for name, value in original.given.items() if name != SUPERSEDES or not value}
    try:
        saved = writing.write_document(
            access, path=arguments.to, content=original.content, given=given, expected_version=0
        )
    except Conflict as conflict:
        if "currentVersion" not in conflict.details:
            raise
        raise Conflict(f"{arguments.to} exists already. Choose another path.", path=arguments.to) from None
    return write_reply(saved)
