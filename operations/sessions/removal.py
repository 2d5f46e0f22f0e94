"""The operation that tells a page what deleting or forgetting would take."""

from journal.sessions.forgetting import sessions_in_project
from journal.sessions.seals import seal_of, states_of
from operations.core.arguments import Arguments
from operations.core.fields import ProjectName, Session
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces.access import Access


class RemovalArguments(Arguments):
    id: Session | None = None
    project: ProjectName = ""


class RemovalReply(Reply):
    sessions: int
    seal: str


@operation("preview_removal", example={"id": "earlier"})
def preview_removal(access: Access, arguments: RemovalArguments) -> RemovalReply:
    """Count one session or a project's, in the trash too. With the `seal`, only just these are removed."""
    if arguments.id:
        states = states_of(access, [arguments.id])
    else:
        states = states_of(access, sessions_in_project(access, arguments.project))
    return RemovalReply(sessions=len(states), seal=seal_of(states))
