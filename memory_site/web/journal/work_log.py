"""The pages of the work log: its timeline, its sessions and single entries."""

from django.http import HttpResponse

from journal.ids import path_of
from memory_site.web.frame.forms import Pager, attempt, text_in, texts_in
from memory_site.web.frame.visits import Visit, page
from operations.documents import reading
from operations.journal import log, log_reports
from operations.sessions.conversations import list_sessions

FILTERS = ("project", "task", "agent", "tags", "session", "since", "until")
_DIFF_LINES = {"+++": "file", "---": "file", "diff ": "file", "@@": "hunk", "+": "added", "-": "removed"}


@page()
def timeline(visit: Visit) -> HttpResponse:
    filters, pager = texts_in(visit, FILTERS), Pager.of(visit)
    reply, problem = attempt(visit.run, log.list_log, **filters | pager.arguments)
    return visit.render(
        "journal/timeline.html",
        status=400 if problem else 200,
        reply=reply,
        problem=problem,
        filters=filters,
        pager=pager,
    )


@page()
def day(visit: Visit, day: str) -> HttpResponse:
    return visit.render("journal/day.html", reply=visit.run(log_reports.log_summary, day=day))


@page()
def panel(visit: Visit) -> HttpResponse:
    project = text_in(visit, "project")
    entries = visit.run(log.list_log, project=project, limit=4).entries
    return visit.render("journal/panel.html", entries=entries, project=project)


@page()
def sessions(visit: Visit) -> HttpResponse:
    pager = Pager.of(visit)
    reply = visit.run(list_sessions, kind="log", **pager.arguments)
    return visit.render("journal/sessions.html", reply=reply, pager=pager)


@page()
def entry(visit: Visit, key: str) -> HttpResponse:
    read = visit.run(reading.read, path=path_of(key))
    if read.kind != "log":
        return visit.render("journal/said.html", read=read, key=key)
    reply = visit.run(log.read_log, id=key)
    diff = [(_kind_of_line(line), line) for line in reply.diff.splitlines()]
    further = [(column, text) for column, text in (reply.entry.extra or {}).items() if text]
    return visit.render(
        "journal/entry.html", further=further, read=read, reply=reply, entry=reply.entry, diff=diff
    )


def _kind_of_line(line: str) -> str:
    return next((kind for start, kind in _DIFF_LINES.items() if line.startswith(start)), "")
