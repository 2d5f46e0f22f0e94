"""The page that previews and takes back what an actor did. The Undo button of a notice posts here too."""

from typing import Any

from django.http import HttpResponse

from base.errors import InvalidArgument
from base.times import format_time, parse_time
from memory_site.web.frame.forms import attempt, text_in
from memory_site.web.frame.notices import announce, counted
from memory_site.web.frame.visits import GET_AND_POST, Visit, page, redirect
from memory_site.web.login import next_address
from operations.documents import history
from operations.ledger.undo import undo as undo_operation

SHOWN_PATHS = 500


@page(methods=GET_AND_POST, writes=True)
def undo(visit: Visit) -> HttpResponse:
    if visit.request.method == "POST":
        return _undo(visit)
    actor, since = text_in(visit, "actor"), text_in(visit, "since") or "1h"
    preview, problem = attempt(_preview, visit, actor, since) if actor else (None, "")
    actors = visit.look_up(history.actors).names
    context: dict[str, Any] = {"actors": actors, "actor": actor, "since": since, "problem": problem}
    return visit.render("undo.html", **context, **preview or {})


def _preview(visit: Visit, actor: str, since: str) -> dict[str, Any]:
    try:
        # Fixed here, so that "1h" means the same when the button is pressed as it did in the preview.
        moment = format_time(parse_time(since))
    except ValueError as error:
        raise InvalidArgument(f"That is no time: {error}.") from None
    reply = visit.run(undo_operation, actor=actor, since=moment, dry_run=True)
    return {"moment": moment, "preview": reply, "shown": f":{SHOWN_PATHS}"}


def _undo(visit: Visit) -> HttpResponse:
    chosen = {name: visit.request.POST.get(name) for name in ("actor", "since", "changeIds")}
    reply = visit.run(undo_operation, merge=True, **chosen)
    reply.warnings += [f"{skipped.path} stays: {skipped.reason}" for skipped in reply.skipped]
    announce(visit, f"Took back the changes to {counted(len(reply.reverted), 'item')}.", reply=reply)
    return redirect(visit.request, next_address(visit.request, otherwise=visit.url("home")))
