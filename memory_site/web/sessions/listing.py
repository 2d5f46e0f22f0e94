"""The list of sessions, by day in the reader's time zone and then by project."""

from collections import defaultdict
from datetime import date

from django.http import HttpResponse
from django.utils import timezone

from base.projects import ALL_PROJECTS, clean_project_choice
from memory_site.web.frame.forms import Pager, text_in
from memory_site.web.frame.visits import Visit, page
from operations.sessions.conversations import SessionSummary, list_sessions
from operations.sessions.removal import preview_removal


@page()
def sessions(visit: Visit) -> HttpResponse:
    project, pager = clean_project_choice(text_in(visit, "project")), Pager.of(visit)
    project = "" if project == ALL_PROJECTS else project
    # This comes first, so that its seal covers nothing that the list lacks.
    removal = visit.look_up(preview_removal, project=project) if project else None
    reply = visit.run(list_sessions, project=project, general=False, **pager.arguments)
    days: dict[date, dict[str, list[SessionSummary]]] = defaultdict(dict)
    for session in reply.sessions:
        days[timezone.localdate(session.ended_at)].setdefault(session.project, []).append(session)
    return visit.render(
        "sessions/list.html",
        days=[(day, list(projects.items())) for day, projects in days.items()],
        reply=reply,
        removal=removal,
        trashed=removal and max(removal.sessions - reply.total, 0),
        project=project,
        pager=pager,
    )
