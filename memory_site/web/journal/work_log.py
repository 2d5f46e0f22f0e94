"""The pages of the work log: its timeline, its days, its sessions and its download."""

import re
from itertools import groupby

from django.http import FileResponse, HttpResponse
from django.utils import timezone

from memory_site.transfers import export_download
from memory_site.web.frame.forms import Pager, attempt, text_in, texts_in
from memory_site.web.frame.visits import Visit, page
from operations.journal import log, log_reports
from operations.sessions.conversations import list_sessions

FILTERS = ("project", "text", "failures", "task", "agent", "tags", "session", "since", "until")


@page()
def timeline(visit: Visit) -> HttpResponse:
    filters, pager, zone = texts_in(visit, FILTERS), Pager.of(visit), timezone.get_current_timezone_name()
    reply, problem = attempt(visit.run, log.list_log, timeZone=zone, **filters | pager.arguments)
    days = groupby(reply.entries if reply else [], lambda entry: timezone.localdate(entry.created_at))
    return visit.render(
        "journal/timeline.html",
        status=400 if problem else 200,
        reply=reply,
        days=[(day, list(entries)) for day, entries in days],
        problem=problem,
        filters=filters,
        kinds={name: _kind_of_field(filters.get(name, "")) for name in ("since", "until")},
        download=visit.url("log_download", **filters),
        pager=pager,
    )


@page()
def download(visit: Visit) -> FileResponse:
    chosen = {"format": "log-csv", "timeZone": timezone.get_current_timezone_name()}
    return export_download(visit.access, chosen | texts_in(visit, FILTERS))


@page()
def day(visit: Visit, day: str) -> HttpResponse:
    project, zone = text_in(visit, "project"), timezone.get_current_timezone_name()
    reply = visit.run(log_reports.log_summary, day=day, project=project, timeZone=zone)
    return visit.render("journal/day.html", reply=reply, project=project)


@page()
def panel(visit: Visit) -> HttpResponse:
    project = text_in(visit, "project")
    entries = visit.run(log.list_log, project=project, limit=4).entries
    return visit.render("journal/panel.html", entries=entries, project=project)


@page()
def sessions(visit: Visit) -> HttpResponse:
    filters, pager = texts_in(visit, ["project"]), Pager.of(visit)
    reply = visit.run(list_sessions, kind="log", **filters | pager.arguments)
    return visit.render("journal/sessions.html", reply=reply, filters=filters, pager=pager)


def _kind_of_field(time: str) -> str:
    """A date field would hide an age or a time from the address, and then drop it."""
    return "date" if re.fullmatch(r"(\d{4}-\d\d-\d\d)?", time) else "text"
