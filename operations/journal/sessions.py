"""The list of sessions."""

from datetime import datetime
from typing import Annotated, Literal

from django.db.models import aggregates
from pydantic import Field

from journal.entries import NEWEST_FIRST, readable_entries
from journal.text import title_of
from operations.core.arguments import Arguments
from operations.core.fields import Count, Limit, UserId, at_most
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access


class ListSessionsArguments(Arguments):
    kind: Literal["turn", "log"] = Field("turn", description="Conversations, or sessions of the work log")
    user_id: UserId = ""
    limit: Annotated[Limit, at_most(200)] = 50
    offset: Count = 0


class SessionSummary(Part):
    id: str
    title: str = Field(description="That of its first entry")
    agent: str
    entries: int
    started_at: datetime
    ended_at: datetime


class SessionsReply(Reply):
    sessions: list[SessionSummary]
    total: int


@operation("list_sessions", example={"kind": "log"})
def list_sessions(access: Access, arguments: ListSessionsArguments) -> SessionsReply:
    """Sessions, the one that was last added to first."""
    entries = readable_entries(access, user_id=arguments.user_id).filter(kind=arguments.kind)
    groups = entries.values_list("session").annotate(
        count=aggregates.Count("*"), first=aggregates.Min("at"), last=aggregates.Max("at")
    )
    page = list(groups.order_by("-last", "session")[arguments.offset :][: arguments.limit])
    openings = entries.filter(session__in=[row[0] for row in page], at__in=[row[2] for row in page])
    firsts = {entry.session: entry for entry in openings.defer("diff").order_by(*NEWEST_FIRST)}
    sessions = []
    for session, count, _, last in page:
        if first := firsts.get(session):
            sessions.append(
                SessionSummary(
                    id=session,
                    title=title_of(first),
                    agent=first.agent,
                    entries=count,
                    started_at=first.at,
                    ended_at=last,
                )
            )
    return SessionsReply(sessions=sessions, total=entries.values("session").distinct().count())
