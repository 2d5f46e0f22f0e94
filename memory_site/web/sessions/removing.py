"""Deleting and forgetting one session, or all of a project's. A form gives either `id` or `project`."""

from django.http import HttpResponse

from base.errors import NotFound
from base.sessions import SESSION_PREFIX, session_path
from base.text import counted
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from operations.sessions.conversations import clear_session, clear_sessions
from operations.sessions.forgetting import forget_sessions


@page(methods=POST, writes=True)
def delete(visit: Visit) -> HttpResponse:
    if project := visit.request.POST.get("project", ""):
        reply = visit.run(clear_sessions, project=project)
        done = f"Moved {counted(reply.cleared, 'session')} to the trash."
    else:
        reply = visit.run(clear_session, id=visit.request.POST.get("id", ""))
        done = "Moved the session to the trash."
    announce(visit, done if reply.cleared else "There was nothing left to delete.", reply=reply)
    return visit.redirect("sessions", project=project)


@page(methods=POST, writes=True)
def forget(visit: Visit) -> HttpResponse:
    project, session = (visit.request.POST.get(name, "") for name in ("project", "id"))
    # The operation takes paths too, so an id that looks like one must be given as its own path.
    ids = [session_path(session) if session.startswith(SESSION_PREFIX) else session] if session else []
    try:
        reply = visit.run(forget_sessions, ids=ids, project=project)
    except NotFound:
        announce(visit, "There was nothing left to forget.")
    else:
        announce(visit, f"Forgot {counted(len(reply.forgotten), 'session')}.", reply=reply, can_undo=False)
    return visit.redirect("sessions")
