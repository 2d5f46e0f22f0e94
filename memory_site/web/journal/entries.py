"""The page of one entry of any kind, and deleting an entry."""

from django.http import HttpResponse

from base.errors import NotFound
from base.times import parse_time
from journal.ids import path_of
from memory_site.web.frame.forms import number_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from operations.documents import reading, writing
from operations.journal import log

_DIFF_LINES = {"+++": "file", "---": "file", "diff ": "file", "@@": "hunk", "+": "added", "-": "removed"}


@page()
def entry(visit: Visit, key: str) -> HttpResponse:
    try:
        read = visit.run(reading.read, path=path_of(key))
    except NotFound:
        return visit.render("journal/absent.html", status=404, key=key)
    if read.kind != "log":
        expiry = (read.metadata or {}).get("expiresAt")
        return visit.render("journal/said.html", read=read, key=key, expires_at=expiry and parse_time(expiry))
    reply = visit.run(log.read_log, id=key)
    return visit.render(
        "journal/entry.html",
        read=read,
        reply=reply,
        entry=reply.entry,
        further=[(column, text) for column, text in (reply.entry.extra or {}).items() if text],
        causes=_nearer(reply.causes, reply.effects),
        effects=_nearer(reply.effects, reply.causes),
        diff=[(_kind_of_line(line), line) for line in reply.diff.splitlines()],
    )


@page(methods=POST, writes=True)
def delete(visit: Visit) -> HttpResponse:
    """Delete an entry of the work log, or with `session` a turn, and then show the turn before it."""
    form = visit.request.POST
    session, turn = form.get("session"), number_in(visit, "turn")
    move_to_trash(visit, form.get("id", ""), noun="turn" if session else "entry")
    if session:
        return visit.redirect("session", id=session, turn=turn - 1 if turn else None)
    return visit.redirect("log")


def move_to_trash(visit: Visit, key: str, *, noun: str) -> None:
    try:
        reply = visit.run(writing.delete, path=path_of(key))
    except NotFound:
        announce(visit, f"That {noun} was gone already.")
    else:
        announce(visit, f"Moved the {noun} to the trash.", reply=reply)


def _nearer(chain: list[log.Link], opposite: list[log.Link]) -> list[log.Link]:
    """Leave out what the opposite chain reaches sooner. In a cycle, both chains hold every entry."""
    distances = {link.entry.id: link.distance for link in opposite}
    return [link for link in chain if link.distance <= distances.get(link.entry.id, link.distance)]


def _kind_of_line(line: str) -> str:
    return next((kind for start, kind in _DIFF_LINES.items() if line.startswith(start)), "")
