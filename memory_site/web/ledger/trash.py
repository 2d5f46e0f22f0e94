"""The trash, which lists deleted things of every kind, and restores or destroys them."""

from django.contrib import messages
from django.http import HttpResponse

from base.errors import Conflict, InvalidArgument
from base.paths import ROOT
from base.sessions import SESSION_PREFIX
from base.text import counted
from memory_site.web.frame.forms import Pager
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page, redirect
from memory_site.web.ledger.things import Thing, unlinked_thing
from memory_site.web.login import next_address
from operations.ledger.trash import TrashedThing, list_trash, purge_from_trash, restore_from_trash

PAGE_SIZE = 40
_ACTIONS = {"restore": (restore_from_trash, "Restored"), "purge": (purge_from_trash, "Destroyed")}


@page()
def trash(visit: Visit) -> HttpResponse:
    pager = Pager.of(visit, PAGE_SIZE)
    reply = visit.run(list_trash, **pager.arguments)
    items = [(item, _thing(visit, item)) for item in reply.items]
    return visit.render("ledger/trash.html", reply=reply, items=items, pager=pager)


@page(methods=POST, writes=True)
def change_trash(visit: Visit) -> HttpResponse:
    action = visit.request.POST.get("action", "")
    if action not in _ACTIONS:
        raise InvalidArgument("`action` must be restore or purge.")
    operation, done = _ACTIONS[action]
    try:
        reply = visit.run(operation, ids=visit.request.POST.getlist("ids"))
    except Conflict as conflict:  # The page is out of date, so it is loaded again.
        messages.warning(visit.request, conflict.message)
    else:
        announce(visit, f"{done} {counted(reply.changed, 'item')}.", reply=reply, can_undo=action != "purge")
    return redirect(visit.request, next_address(visit.request, otherwise=visit.url("trash")))


def _thing(visit: Visit, item: TrashedThing) -> Thing:
    thing = unlinked_thing(item.path, item.kind, item.title)
    if item.kind == "attachment":
        return thing._replace(url=visit.url("attachment", item.path))
    has_page = item.path.startswith((ROOT, SESSION_PREFIX))
    return thing._replace(url=visit.path_url(item.path)) if has_page else thing
