"""The operations that write, edit, delete and restore one document."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from attachments.lookup import attachment_named
from attachments.writing import restore_attachment
from base.errors import InvalidArgument
from base.sessions import session_path
from documents import writing
from documents.lookup import find_document
from documents.markdown import edits
from documents.models import Action
from documents.saving import Saved
from journal.entries import get_entry, purge_entry, remove_entries, restore_entry
from journal.models import PATH_PREFIX
from journal.sessions.forgetting import forget_session, is_known
from journal.sessions.turns import get_turns
from operations.attachments.as_document import hiding_warnings, refuse_attachment_path
from operations.core.arguments import COMMA_SEPARATED, KEEP_EMPTY, REST_ONLY, Arguments
from operations.core.fields import Count, Label, Metadata, Path, Tags, TypeName, UserId
from operations.core.operation import operation
from operations.core.replies import Omittable, Reply
from operations.documents.entry_paths import entry_id_at, refuse_entry_paths, session_id_at
from operations.documents.superseding import Superseded, Superseding
from operations.facts.newer import RELATED_HINT, RelatedStatement, related_statements
from operations.ledger.trash import restore_at
from search.querying.duplicates import duplicate_warnings
from spaces.access import Access

EXAMPLE_PATH = "/projects/shop/decisions"

ExpectedVersion = Annotated[
    Count | None, Field(description="Fail unless at this version (0: must not exist)")
]


class WriteReply(Reply):
    path: str
    version: int
    previous_version: int | None
    action: str
    related: list[RelatedStatement] = Field(
        [],
        exclude_if=lambda related: not related,
        description="Earlier statements that this seems to change or repeat",
    )
    hint: Omittable[str] = None


def with_related(access: Access, saved: Saved, written: str | None) -> WriteReply:
    """Make the reply to a write of new text, with the earlier statements that the text bears on."""
    reply = write_reply(saved)
    if written and saved.action != Action.UNCHANGED:
        reply.related = related_statements(access, saved.document.pk, written)
        reply.hint = RELATED_HINT if reply.related else None
    return reply


def write_reply(saved: Saved) -> WriteReply:
    return WriteReply(
        path=saved.document.path,
        version=saved.document.version,
        previous_version=saved.previous_version,
        action=str(saved.action),
        warnings=saved.warnings,
    )


class WriteArguments(Arguments):
    path: Path = Field(
        description=f"Like {EXAMPLE_PATH} for one project, /preferences/git for how the user wants you to "
        "work, /howto/docker for what is general"
    )
    content: str = Field(description="Markdown; link with [[path or title]]")
    title: Label | None = None
    tags: Tags | None = None
    metadata: Metadata | None = None
    type: TypeName | None = None
    source: Label | None = None
    supersedes: Superseded | None = Field(
        default=None, description="What this outdates: path or path#Heading"
    )
    merge_strategy: Literal["replace", "append"] = "replace"
    expected_version: ExpectedVersion = None
    derive: Annotated[
        list[Literal["title", "tags", "type", "metadata", "supersedes"]], COMMA_SEPARATED, REST_ONLY
    ] = Field(default=[], description="Fields that a call once set and that should follow the content again")


def _parse_written(access: Access, arguments: WriteArguments) -> AbstractContextManager[None]:
    if arguments.merge_strategy == "replace":
        return writing.parsed_ahead(lambda: arguments.content)
    append = partial(edits.append, addition=arguments.content)
    return writing.parsed_ahead(lambda: writing.edited_text(access, arguments.path, append))


@operation(
    "write",
    writes=True,
    prepare=_parse_written,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_PATH, "content": "Use SQLite."},
)
def write(access: Access, arguments: WriteArguments) -> WriteReply:
    """Create a document, replace its content or append to it. Earlier versions are kept. If the reply's
    `related` shows an older statement that this changes, edit it or pass `supersedes`."""
    refuse_entry_paths(access, arguments.path)
    superseding = Superseding(access, arguments.path, arguments.supersedes)
    saved = writing.write_document(
        access,
        path=arguments.path,
        content=arguments.content,
        given=_given_fields(arguments) | superseding.given,
        derive=arguments.derive,
        source=arguments.source or "",
        appending=arguments.merge_strategy == "append",
        expected_version=arguments.expected_version,
    )
    superseding.check(saved)
    if saved.action == Action.CREATED or (
        saved.action == Action.UPDATED and arguments.merge_strategy == "replace"
    ):
        saved.warnings.extend(duplicate_warnings(access, saved.document.pk))
    if saved.action == Action.CREATED:
        saved.warnings.extend(hiding_warnings(access, arguments.path))
    return with_related(access, saved, arguments.content)


class EditArguments(Arguments):
    path: Path
    operation: Literal["append", "prepend", "replace_text", "replace_section", "move", "set"]
    content: Annotated[str | None, KEEP_EMPTY] = Field(default=None, description="The new text")
    find: str | None = Field(default=None, description="replace_text: text that occurs exactly once")
    section: str | None = Field(default=None, description="replace_section: the heading")
    to: Path | None = Field(default=None, description="move: the new path")
    title: Label | None = None
    tags: Tags | None = None
    add_tags: Tags = []
    remove_tags: Tags = []
    metadata: Metadata | None = None
    type: TypeName | None = None
    supersedes: Superseded | None = Field(default=None, description="As in memory_write")
    add_supersedes: Annotated[Superseded, REST_ONLY] = Field(
        [], description="Keeps what it supersedes already"
    )
    expected_version: ExpectedVersion = None

    def needed(self, name: str) -> str:
        value: str | None = getattr(self, name)
        if value is None:
            raise InvalidArgument(f"The operation {self.operation} needs `{name}`.", path=self.path)
        return value


def _parse_edited(access: Access, arguments: EditArguments) -> AbstractContextManager[None]:
    def edit(content: str) -> str:
        return content if arguments.operation in ("set", "move") else _text_edit(arguments)(content)

    return writing.parsed_ahead(lambda: writing.edited_text(access, arguments.path, edit))


@operation(
    "edit",
    writes=True,
    prepare=_parse_edited,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_PATH, "operation": "append", "content": "Back it up nightly."},
)
def edit(access: Access, arguments: EditArguments) -> WriteReply:
    """Change part of a document, move it, or `set` its title, tags, metadata or type. Safer than rewriting
    it while other agents write."""
    refuse_entry_paths(access, arguments.path, arguments.to)
    refuse_attachment_path(access, arguments.path)
    path, expected = arguments.path, arguments.expected_version
    sets_fields = _given_fields(arguments) or arguments.add_tags or arguments.remove_tags
    declares = arguments.supersedes is not None or arguments.add_supersedes
    if (arguments.content or not (sets_fields or declares)) if arguments.operation == "set" else sets_fields:
        raise InvalidArgument(
            "The operation set needs `title`, `tags`, `addTags`, `removeTags`, `metadata` or `type`. "
            "It takes no `content`, and no other operation takes those. `supersedes` alone will do too.",
            path=path,
        )
    superseding = Superseding(access, path, arguments.supersedes, arguments.add_supersedes)
    if arguments.operation == "set":
        saved = writing.set_fields(
            access,
            path=path,
            given=_given_fields(arguments) | superseding.given,
            add_tags=arguments.add_tags,
            remove_tags=arguments.remove_tags,
            expected_version=expected,
        )
    elif arguments.operation == "move":
        saved = writing.move_document(
            access, path=path, to=arguments.needed("to"), given=superseding.given, expected_version=expected
        )
    else:
        saved = writing.edit_document(
            access, path=path, edit=_text_edit(arguments), given=superseding.given, expected_version=expected
        )
    superseding.check(saved)
    return with_related(access, saved, arguments.content)


def _given_fields(arguments: WriteArguments | EditArguments) -> dict[str, Any]:
    fields = {name: getattr(arguments, name) for name in ("title", "tags", "type", "metadata")}
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _text_edit(arguments: EditArguments) -> Callable[[str], str]:
    text = arguments.needed("content")
    if arguments.operation == "replace_text":
        return partial(edits.replace_text, find=arguments.needed("find"), replacement=text)
    if arguments.operation == "replace_section":
        return partial(edits.replace_section, name=arguments.needed("section"), replacement=text)
    writing.require_text(text, path=arguments.path)
    return partial(edits.append if arguments.operation == "append" else edits.prepend, addition=text)


class DeleteArguments(Arguments):
    path: Path
    permanent: bool = Field(default=False, description="Destroy its history too; needs a purge token")
    user_id: Annotated[UserId, REST_ONLY] = ""


class DeleteReply(Reply):
    path: str
    action: str


@operation("delete", writes=True, folder_aware=True, project_aware=True, example={"path": EXAMPLE_PATH})
def delete(access: Access, arguments: DeleteArguments) -> DeleteReply:
    """Move a document to the trash, from which it can be restored."""
    if key := entry_id_at(access, arguments.path):
        if arguments.permanent:
            purge_entry(access, key, user_id=arguments.user_id)
        else:
            remove_entries(access, [get_entry(access, key, user_id=arguments.user_id)])
        return DeleteReply(
            path=PATH_PREFIX + key, action=Action.PURGED if arguments.permanent else Action.DELETED
        )
    if session := session_id_at(access, arguments.path):
        if arguments.permanent and is_known(access, session):
            forget_session(access, session)
            return DeleteReply(path=session_path(session), action=Action.PURGED)
        remove_entries(access, get_turns(access, session, user_id=arguments.user_id))
        return DeleteReply(path=session_path(session), action=Action.DELETED)
    refuse_attachment_path(access, arguments.path)
    if arguments.permanent:
        return DeleteReply(path=writing.purge_document(access, path=arguments.path), action=Action.PURGED)
    saved = writing.delete_document(access, path=arguments.path)
    return DeleteReply(path=saved.document.path, action=saved.action.value)


class RestoreArguments(Arguments):
    path: Path
    version: Count | None = Field(default=None, description="Leave out to take it out of the trash")
    user_id: Annotated[UserId, REST_ONLY] = ""


@operation(
    "restore",
    writes=True,
    folder_aware=True,
    project_aware=True,
    example={"path": EXAMPLE_PATH, "version": 1},
)
def restore(access: Access, arguments: RestoreArguments) -> WriteReply:
    """Take a document out of the trash, or bring back an earlier version as the newest."""
    if key := entry_id_at(access, arguments.path):
        restored = restore_entry(access, key, user_id=arguments.user_id)
        action = Action.RESTORED if restored else Action.UNCHANGED
        return WriteReply(path=PATH_PREFIX + key, version=1, previous_version=1, action=action)
    name = arguments.path.removeprefix("/")
    if name.startswith(("session:", "relation:")) and not find_document(access, arguments.path):
        restore_at(access, name, user_id=arguments.user_id)
        return WriteReply(path=name, version=1, previous_version=1, action=Action.RESTORED)
    if not find_document(access, arguments.path) and (file := attachment_named(access, arguments.path)):
        restored_file, done = restore_attachment(access, path=file.path, version=arguments.version)
        return WriteReply(
            path=file.path, version=restored_file.version, previous_version=file.version, action=done
        )
    return write_reply(writing.restore_document(access, path=arguments.path, version=arguments.version))
