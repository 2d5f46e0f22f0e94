"""The operation that destroys sessions for good."""

from typing import Annotated

from pydantic import Field

from base.errors import InvalidArgument, NotFound
from base.projects import ALL_PROJECTS
from base.sessions import SESSION_PREFIX
from journal.sessions.forgetting import forget_session, is_known, sessions_in_project
from journal.sessions.seals import check_seal, is_unchanged, spared_warnings
from operations.core.arguments import COMMA_SEPARATED, CURRENT_NAME_ONLY, Arguments
from operations.core.fields import ProjectName, Seal, Session
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces.access import Access
from spaces.locking import writing


class ForgetArguments(Arguments):
    ids: Annotated[list[Session], COMMA_SEPARATED] = Field([], max_length=1000, description="Ids or paths")
    project: Annotated[ProjectName, CURRENT_NAME_ONLY] = Field(
        "", description="In place of `ids`: every session of this project"
    )
    seal: Seal = ""


class ForgetReply(Reply):
    forgotten: list[str]


@operation(
    "forget_sessions", writes=True, project_aware=True, own_transactions=True, example={"ids": ["earlier"]}
)
def forget_sessions(access: Access, arguments: ForgetArguments) -> ForgetReply:
    """Destroy sessions, so that no import or capture takes them in again. This needs a purge token."""
    access.require_purge()
    if bool(arguments.ids) == bool(arguments.project) or arguments.project == ALL_PROJECTS:
        raise InvalidArgument("Give either the sessions' ids, or the name of one project.")
    if arguments.project:
        sessions = sessions_in_project(access, access.chosen_project(arguments.project))
        missing = "" if sessions else f"in the project {arguments.project}"
    else:
        sessions = list(dict.fromkeys(one.removeprefix(SESSION_PREFIX) for one in arguments.ids))
        missing = ", ".join(one for one in sessions if not is_known(access, one))
    if missing:
        raise NotFound(
            f"There is no session {missing}, so nothing was forgotten. `memory sessions list` has them."
        )
    checked = check_seal(access, sessions, arguments.seal)
    forgotten, spared = [], []
    for session in sessions:
        with writing(access.space):
            if is_unchanged(access, session, checked):
                forget_session(access, session)
                forgotten.append(session)
            else:
                spared.append(session)
    return ForgetReply(forgotten=forgotten, warnings=spared_warnings(spared))
