"""The operations that add, list, delete and prune lasting memories."""

from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo

from base.secrets import secret_warnings
from base.times import parse_time, unix_time
from journal import memories
from journal.entries import (
    add_entry,
    find_entries,
    id_is_taken,
    no_such_entry,
    readable_entries,
    remove_entries,
)
from journal.models import Entry, EntryKind
from operations.core.arguments import Arguments
from operations.core.fields import (
    Content,
    Count,
    EntryId,
    Name,
    ProjectName,
    Time,
    UserId,
    ZonedArguments,
    zone_given,
)
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import OwnProject, Part, Reply
from operations.documents.writing import DeleteReply
from spaces.access import Access

_SAME_CALL = ("kind", "content", "role", "session", "user_id", "capability", "project")


def _expiry(value: object, info: ValidationInfo) -> object:
    if isinstance(value, str):
        return parse_time(value, end_of_day=True, ahead=True, zone=zone_given(info))
    return value if isinstance(value, bool) or not isinstance(value, int | float) else unix_time(value)


class RememberArguments(ZonedArguments):
    content: Content
    id: EntryId = Field("", description="An id of your own, so that sending the call again adds nothing")
    role: Name = "user"
    project: ProjectName = ""
    session_id: Name = ""
    user_id: UserId = ""
    capability: Name = Field("", description="A label of your own, such as the skill that this is for")
    expires_at: Annotated[Time, BeforeValidator(_expiry)] | None = Field(
        None, description="ISO 8601, a span from now like 7d, or a Unix time in seconds or milliseconds"
    )


class Memory(Part):
    id: str
    path: str
    content: str
    role: str
    session_id: str | None
    user_id: str | None
    capability: str | None
    project: OwnProject = ""
    agent: str
    created_at: datetime
    expires_at: datetime | None


class RememberReply(Reply, Memory):
    pass


@operation("remember", writes=True, project_aware=True, example={"content": "Prefers tabs to spaces."})
def remember(access: Access, arguments: RememberArguments) -> RememberReply:
    """Keep a fact, for good or until it expires."""
    fields = arguments.model_dump(exclude={"id", "session_id", "time_zone"})
    fields["project"] = access.chosen_project(arguments.project)
    memory = Entry(kind=EntryKind.MEMORY, key=arguments.id, session=arguments.session_id, **fields)
    memory = _stored_already(access, memory) or add_entry(access, memory)
    warnings = secret_warnings(memory.content)
    if memory.expires_at and memory.expires_at <= memory.at:
        warnings.append("`expiresAt` is in the past, so this memory will never be returned.")
    return RememberReply(**dict(_shown(memory)), warnings=warnings)


def _stored_already(access: Access, memory: Entry) -> Entry | None:
    """Find what an earlier sending of the same call stored. An expiry like `7d` is not compared."""
    stored = find_entries(access, [memory.key]).get(memory.key) if memory.key else None
    if stored and any(getattr(stored, name) != getattr(memory, name) for name in _SAME_CALL):
        raise id_is_taken(memory.key)
    return stored


class ListMemoriesArguments(Arguments):
    project: ProjectName = ""
    session_id: Name = ""
    user_id: UserId = ""
    limit: ListLimit = 50
    offset: Count = 0


class MemoriesReply(Reply):
    memories: list[Memory]
    total: int


@operation("list_memories", project_aware=True, example={"limit": 5})
def list_memories(access: Access, arguments: ListMemoriesArguments) -> MemoriesReply:
    """Lasting memories, newest first. One that has expired is never among them."""
    access = access.narrowed_to(arguments.project)
    found = memories.list_memories(access, session=arguments.session_id, user_id=arguments.user_id)
    page = found[page_slice(arguments)]
    return MemoriesReply(memories=[_shown(memory) for memory in page], total=found.count())


class ForgetArguments(Arguments):
    id: EntryId
    user_id: UserId = ""


@operation("forget", writes=True, project_aware=True, example={"id": "memory-001"})
def forget(access: Access, arguments: ForgetArguments) -> DeleteReply:
    """Delete a lasting memory. Restoring its path, or an undo, brings it back."""
    entries = readable_entries(access, user_id=arguments.user_id)
    if not (memory := entries.filter(kind=EntryKind.MEMORY, key=arguments.id).first()):
        raise no_such_entry(arguments.id)
    remove_entries(access, [memory])
    return DeleteReply(path=memory.path, action="deleted")


class PruneReply(Reply):
    pruned: int


@operation("prune", writes=True)
def prune(access: Access, arguments: Arguments) -> PruneReply:
    """Destroy the memories that have expired. A server also does this by itself."""
    return PruneReply(pruned=memories.prune_memories(access))


def _shown(memory: Entry) -> Memory:
    return Memory(
        id=memory.key,
        path=memory.path,
        content=memory.content,
        role=memory.role,
        session_id=memory.session or None,
        user_id=memory.user_id or None,
        capability=memory.capability or None,
        project=memory.project,
        agent=memory.agent,
        created_at=memory.at,
        expires_at=memory.expires_at,
    )
