"""Deleting and forgetting one session, or all of a project's.

A form gives either `id` or `project`, and the `seal` of what its page showed.
"""

from django.contrib import messages
from django.http import HttpResponse

from base.errors import Changed, NotFound
from base.sessions import SESSION_PREFIX, session_path
from base.text import counted
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from operations.sessions.conversations import clear_session, clear_sessions
from operations.sessions.forgetting import forget_sessions


@page(methods=POST, writes=True)
def delete(visit: Visit) -> HttpResponse:
    project, session, seal = _chosen(visit)
    try:
        if project:
            reply = visit.run(clear_sessions, project=project, seal=seal)
            done = f"Moved {counted(reply.cleared, 'session')} to the trash."
        else:
            reply = visit.run(clear_session, id=session, seal=seal)
            done = "Moved the session to the trash."
    except Changed as refusal:
        return _show_again(visit, refusal)
    announce(visit, done if reply.cleared else "There was nothing left to delete.", reply=reply)
    return visit.redirect("sessions", project=project)


@page(methods=POST, writes=True)
def forget(visit: Visit) -> HttpResponse:
    project, session, seal = _chosen(visit)
    # The operation takes paths too, so an id that looks like one must be given as its own path.
    ids = [session_path(session) if session.startswith(SESSION_PREFIX) else session] if session else []
    try:
        reply = visit.run(forget_sessions, ids=ids, project=project, seal=seal)
    except Changed as refusal:
        return _show_again(visit, refusal)
    except NotFound:
        announce(visit, "There was nothing left to forget.")
    else:
        announce(visit, f"Forgot {counted(len(reply.forgotten), 'session')}.", reply=reply, can_undo=False)
    return visit.redirect("sessions")


def _chosen(visit: Visit) -> list[str]:
    return [visit.request.POST.get(name, "") for name in ("project", "id", "seal")]


def _show_again(visit: Visit, refusal: Changed) -> HttpResponse:
    project, session, _ = _chosen(visit)
    messages.warning(visit.request, refusal.message)
    return visit.redirect("sessions", project=project) if project else visit.redirect("session", id=session)
