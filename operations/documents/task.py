"""The operations that read and update the current task."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from documents.task import Status, Task, current_task, update_task
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.operation import operation
from operations.core.replies import Omittable, Reply
from spaces.access import Access


class TaskArguments(Arguments):
    active_task: str | None = None
    status: Status | None = None
    reason: Annotated[str | None, KEEP_EMPTY] = Field(default=None, description="Why it is blocked")
    next_steps: list[str] | None = None
    last_commit: str | None = None


class TaskReply(Reply):
    active_task: Omittable[str] = None
    status: str
    reason: Omittable[str] = None
    next_steps: list[str]
    last_commit: Omittable[str] = None
    updated_at: datetime | None = Field(description="Null until a task has been set")
    updated_by: Omittable[str] = None


@operation(
    "task",
    writes=True,
    project_aware=True,
    example={"activeTask": "Ship the login page", "status": "IN_PROGRESS"},
)
def task(access: Access, arguments: TaskArguments) -> TaskReply:
    """Record the current task for the next session. What is left out stays; give nothing to read it."""
    changes = arguments.model_dump(by_alias=True, exclude_none=True)
    warnings = update_task(access, changes).warnings if changes else []
    return _reply(access).model_copy(update={"warnings": warnings})


@operation("read_task", project_aware=True)
def read_task(access: Access, arguments: Arguments) -> TaskReply:
    """The current task."""
    return _reply(access)


def _reply(access: Access) -> TaskReply:
    return TaskReply.model_validate(current_task(access) or Task())
