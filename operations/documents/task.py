"""The operations that read and update the current task."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from documents.lookup import live_tasks
from documents.task import FIELDS, Status, Task, advance_task, current_task, task_from, task_in, update_task
from operations.core.arguments import KEEP_EMPTY, Arguments
from operations.core.fields import ProjectName
from operations.core.operation import operation
from operations.core.replies import Omittable, OwnProject, Reply
from spaces.access import Access
from spaces.locking import writing


class TaskFields(Arguments):
    active_task: str | None = None
    status: Status | None = None
    reason: Annotated[str | None, KEEP_EMPTY] = Field(default=None, description="Why it is blocked")
    next_steps: list[str] | None = None
    last_commit: str | None = None


class TaskArguments(TaskFields):
    project: ProjectName = Field(default="", description="Each project has its own task")


class ReadTaskArguments(Arguments):
    project: ProjectName = Field(default="", description="Each project has its own task")


class TaskReply(Reply):
    project: OwnProject = ""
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
    own_transactions=True,
    example={"activeTask": "Ship the login page", "status": "IN_PROGRESS"},
)
def task(access: Access, arguments: TaskArguments) -> TaskReply:
    """Record the current task for the next session. What is left out stays; give nothing to read it."""
    project = access.chosen_project(arguments.project)
    if not (changes := _changes(arguments)):
        return _reply(access, project, [])
    with writing(access.space):
        return _reply(access, project, advance_task(access, changes, project).warnings)


@operation("merge_task", writes=True, example={"activeTask": "Ship the login page"})
def merge_task(access: Access, arguments: TaskFields) -> TaskReply:
    """Merge fields into the general task and clear no others, as n2n-memory does with its context."""
    changes = _changes(arguments)
    return _reply(access, "", update_task(access, changes).warnings if changes else [])


@operation("read_task", project_aware=True)
def read_task(access: Access, arguments: ReadTaskArguments) -> TaskReply:
    """The current task of a project, or the general one."""
    return _reply(access, access.chosen_project(arguments.project), [])


class ListedTask(TaskReply):
    path: str


class TasksReply(Reply):
    tasks: list[ListedTask]


@operation("list_tasks")
def list_tasks(access: Access, arguments: ReadTaskArguments) -> TasksReply:
    """List the general task and those of the projects, the latest first, or only that of one project."""
    documents = live_tasks(access).order_by("-updated_at")
    if project := access.chosen_project(arguments.project):
        documents = documents.filter(project=project)
    return TasksReply(
        tasks=[ListedTask(path=one.path, project=one.project, **vars(task_in(one))) for one in documents]
    )


def split_task(metadata: dict[str, Any]) -> tuple[Task, dict[str, Any]]:
    """Part the metadata of a task's document, at any version, into the task's state and the other keys."""
    return task_from(metadata), {key: value for key, value in metadata.items() if key not in FIELDS}


def _changes(arguments: TaskFields) -> dict[str, Any]:
    return arguments.model_dump(by_alias=True, exclude_none=True, include=set(TaskFields.model_fields))


def _reply(access: Access, project: str, warnings: list[str]) -> TaskReply:
    reply = TaskReply.model_validate(current_task(access, project) or Task())
    return reply.model_copy(update={"project": project, "warnings": warnings})
