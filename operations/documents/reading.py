"""The operation that reads one document, entry or session."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from base.errors import InvalidArgument, NotFound
from base.times import format_time
from documents.history.times import version_at
from documents.history.versions import get_version, revision_at
from documents.links.updating import linked_paths
from documents.lookup import get_document
from documents.markdown import edits
from documents.models import Document
from documents.saving import set_revision
from operations.attachments.as_document import attachment_as_document
from operations.core.arguments import REST_ONLY
from operations.core.fields import Count, Path, Until, UserId, ZonedArguments
from operations.core.operation import operation
from operations.core.replies import Omittable, Reply
from operations.documents.entry_paths import (
    entry_as_document,
    entry_id_at,
    session_as_document,
    session_id_at,
)
from operations.documents.succession import SupersededSection, succession_of
from operations.documents.writing import EXAMPLE_PATH
from search.supersessions import successions
from spaces.access import Access


class ReadArguments(ZonedArguments):
    path: Path
    version: Count | None = None
    at: Until | None = Field(default=None, description="As it was at this time")
    section: str | None = Field(default=None, description="A heading: read only that section")
    offset: Count = Field(default=0, description="Characters to skip: the last reply's nextOffset")
    turn: Count | None = Field(default=None, description="For a session: start near this turn")
    include_metadata: bool = True
    user_id: Annotated[UserId, REST_ONLY] = ""


class ReadReply(Reply):
    path: str
    kind: str
    title: str
    content: str
    tags: list[str]
    metadata: Omittable[dict[str, Any]] = None
    type: str | None
    source: str | None
    last_write_source: str
    version: int
    created_at: datetime
    updated_at: datetime
    updated_by: str
    links: list[str]
    backlinks: list[str]
    superseded_by: Omittable[str] = Field(None, description="The path of what has taken its place")
    superseded_sections: Omittable[list[SupersededSection]] = None
    supersedes: Omittable[list[str]] = None
    superseded_places: SkipJsonSchema[list[tuple[str, str]]] = Field([], exclude=True)  # As path and heading.
    next_offset: Omittable[int] = None


@operation("read", folder_aware=True, project_aware=True, example={"path": EXAMPLE_PATH})
def read(access: Access, arguments: ReadArguments) -> ReadReply:
    """Read a document, one of its sections or an earlier version, with its links. Also entry:<id>,
    session:<id> and pictures."""
    if arguments.at and arguments.version is not None:
        raise InvalidArgument("Give `at` or `version`, not both.", path=arguments.path)
    if key := entry_id_at(access, arguments.path):
        reply = _happened(access, entry_as_document(access, key, user_id=arguments.user_id), arguments.at)
    elif session := session_id_at(access, arguments.path):
        fields = session_as_document(
            access, session, turn=arguments.turn, user_id=arguments.user_id, until=arguments.at
        )
        reply = _happened(access, fields, arguments.at)
    else:
        try:
            reply = _read_document(access, arguments)
        except NotFound as absence:
            reply = ReadReply(
                **attachment_as_document(
                    access, arguments.path, absence, version=arguments.version, at=arguments.at
                )
            )
    if arguments.section:
        reply.content = edits.read_section(reply.content, arguments.section)
    reply.content = reply.content[arguments.offset :]
    reply.metadata = reply.metadata if arguments.include_metadata else None
    return reply


def _happened(access: Access, fields: dict[str, Any], at: datetime | None) -> ReadReply:
    reply = ReadReply(**fields, superseded_by=successions(access).successor_of(fields["path"]))
    if at and at < reply.created_at:
        raise NotFound(
            f"{reply.path} did not exist yet at {format_time(at)}. It is of {format_time(reply.created_at)}.",
            path=reply.path,
        )
    return reply


def _read_document(access: Access, arguments: ReadArguments) -> ReadReply:
    version, at = arguments.version, arguments.at
    document = get_document(access, arguments.path, trashed=bool(at) or version is not None)
    links, backlinks = linked_paths(access, document)
    version = version_at(document, at) if at else version
    if version is not None and version != document.version:
        _rewind(document, version)
    fields = vars(document) | {"type": document.type or None, "source": document.source or None}
    succession = succession_of(access, document, section=arguments.section)
    return ReadReply(**fields, **succession, links=links, backlinks=backlinks)


def _rewind(document: Document, number: int) -> None:
    """Make this copy of a document show an earlier version, under the path that it has now."""
    version = get_version(document, number)
    set_revision(document, replace(revision_at(document, number), path=document.path))
    document.version, document.updated_at = number, version.at
    document.updated_by = document.last_write_source = version.shown_actor
